package dev.sarissa.testing;

import dev.sarissa.internal.file.ByteBudget;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.metadata.model.DataFile;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.roaringbitmap.RoaringBitmap;

/** Reads data files with no table around them. */
public final class FileReads {
    private FileReads() {}

    public static VectorSchemaRoot batch(
            DataFiles files, DataFile file, List<Integer> positions, List<Field> as, RoaringBitmap rows) {
        return new VectorSchemaRoot(
                as, files.read(file, positions, as, rows, ByteBudget.unlimited()), rows.getCardinality());
    }

    /** The values in the form of {@link RandomBatches#rows}. */
    public static List<List<Object>> rows(
            DataFiles files, DataFile file, List<Integer> positions, List<Field> as, RoaringBitmap rows) {
        try (VectorSchemaRoot batch = batch(files, file, positions, as, rows)) {
            return RandomBatches.rows(batch);
        }
    }

    /** The same for a file's first columns. */
    public static List<List<Object>> rows(DataFiles files, DataFile file, List<Field> as, RoaringBitmap rows) {
        return rows(files, file, IntStream.range(0, as.size()).boxed().toList(), as, rows);
    }
}
