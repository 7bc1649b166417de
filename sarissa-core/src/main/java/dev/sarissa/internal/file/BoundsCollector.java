package dev.sarissa.internal.file;

import dev.sarissa.internal.storage.object.Bounds;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;

/** Gathers the bounds of a file's columns as its batches pass. */
public final class BoundsCollector {
    private final List<Extremes> columns;
    private final boolean[] hasNull;

    public BoundsCollector(List<Field> fields) {
        columns = fields.stream().map(Extremes::of).toList();
        hasNull = new boolean[fields.size()];
    }

    /** Takes in a batch, whose columns are the fields by position. */
    public void add(VectorSchemaRoot batch) {
        add(batch, 0, batch.getRowCount());
    }

    /** Takes in its rows from {@code start} up to {@code end}. */
    public void add(VectorSchemaRoot batch, int start, int end) {
        for (int i = 0; start < end && i < hasNull.length; i++) {
            FieldVector vector = batch.getVector(i);
            int nulls = vector.getNullCount();
            if (nulls == 0) {
                columns.get(i).add(vector, start, end);
            } else {
                hasNull[i] |= nulls >= batch.getRowCount() || addRuns(columns.get(i), vector, start, end) < end - start;
            }
        }
    }

    /** The bounds of each column so far. */
    public List<Bounds> bounds() {
        return IntStream.range(0, hasNull.length)
                .mapToObj(i -> columns.get(i).bounds().union(hasNull[i] ? Bounds.ALL_NULL : Bounds.NOTHING))
                .toList();
    }

    /** The bounds of a vector's rows from {@code start} up to {@code end}, of which there is at least one. */
    public static Bounds of(FieldVector vector, int start, int end) {
        Extremes extremes = Extremes.of(vector.getField());
        int values = addRuns(extremes, vector, start, end);
        return extremes.bounds().union(values < end - start ? Bounds.ALL_NULL : Bounds.NOTHING);
    }

    /** Takes in the rows of a range that are not null, and counts them. */
    private static int addRuns(Extremes extremes, FieldVector vector, int from, int to) {
        int base = from - from % Byte.SIZE;
        byte[] bytes = new byte[(to - base - 1) / Byte.SIZE + 1];
        vector.getValidityBuffer().getBytes(base / Byte.SIZE, bytes);
        BitSet valid = BitSet.valueOf(bytes);
        int values = 0;
        int start = valid.nextSetBit(from - base);
        while (start >= 0 && start < to - base) {
            int end = Math.min(valid.nextClearBit(start), to - base);
            extremes.add(vector, base + start, base + end);
            values += end - start;
            start = valid.nextSetBit(end);
        }
        return values;
    }
}
