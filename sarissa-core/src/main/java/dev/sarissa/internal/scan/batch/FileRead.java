package dev.sarissa.internal.scan.batch;

import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.file.ByteBudget;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.file.Gather;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.FieldPath;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Field;
import org.roaringbitmap.RoaringBitmap;

/** One request to a data file: the same rows of one or more of its columns. */
final class FileRead implements AutoCloseable {
    private final DataFile file;
    private final RoaringBitmap rows;
    private final List<Integer> positions = new ArrayList<>();
    private final List<Field> fields = new ArrayList<>();
    private List<FieldVector> vectors = List.of();

    FileRead(DataFile file, RoaringBitmap rows) {
        this.file = file;
        this.rows = rows;
    }

    DataFile file() {
        return file;
    }

    /** Whether a column of the same file can be read by this request too. */
    boolean canAdd(int position, RoaringBitmap wanted) {
        return !positions.contains(position) && wanted.equals(rows);
    }

    /** Adds a column, and returns its index for {@link #vector}. */
    int add(int position, Field field) {
        positions.add(position);
        fields.add(field);
        return positions.size() - 1;
    }

    long measure(DataFiles files) {
        return files.measure(file, positions, fields, rows);
    }

    void run(DataFiles files, ByteBudget budget) {
        vectors = files.read(file, positions, fields, rows, budget);
        int found = vectors.get(0).getValueCount();
        if (found != rows.getCardinality()) {
            throw new CorruptTableException(("The data file %s gave %d rows where the table's metadata promises %d. "
                            + "Run verify, and restore the file from a backup.")
                    .formatted(file.path(), found, rows.getCardinality()));
        }
        vectors = new ArrayList<>(vectors);
        for (int i = 0; i < fields.size(); i++) {
            if (fields.get(i) instanceof FieldPath path) {
                try (FieldVector struct = vectors.get(i)) {
                    vectors.set(i, path.flattened().createVector(struct.getAllocator()));
                    Gather.nested(struct, path.names(), vectors.get(i));
                }
            }
        }
    }

    FieldVector vector(int index) {
        return vectors.get(index);
    }

    @Override
    public void close() {
        vectors.forEach(FieldVector::close);
    }
}
