package dev.sarissa.internal.file;

import dev.sarissa.internal.storage.object.Bounds;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;

/** Gathers the bounds of a file's columns as its batches pass. */
public final class BoundsCollector {
    private final List<Bounds> bounds;

    public BoundsCollector(List<Field> fields) {
        bounds = new ArrayList<>(Collections.nCopies(fields.size(), Bounds.NOTHING));
    }

    /** Takes in a batch, whose columns are the fields by position. */
    public void add(VectorSchemaRoot batch) {
        add(batch, 0, batch.getRowCount());
    }

    /** Takes in its rows from {@code start} up to {@code end}. */
    public void add(VectorSchemaRoot batch, int start, int end) {
        for (int i = 0; start < end && i < bounds.size(); i++) {
            bounds.set(i, bounds.get(i).union(Extremes.of(batch.getVector(i), start, end)));
        }
    }

    /** The bounds of each column so far. */
    public List<Bounds> bounds() {
        return List.copyOf(bounds);
    }
}
