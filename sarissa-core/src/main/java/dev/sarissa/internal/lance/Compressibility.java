package dev.sarissa.internal.lance;

import com.github.luben.zstd.Zstd;
import dev.sarissa.internal.data.Layouts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Spares binaries that are compressed already, as images and audio are, a second compression. Lance would run zstd over
 * every long one, which saves nothing, and slows each write and read.
 */
final class Compressibility {
    private static final int SAMPLES = 16;
    private static final int SAMPLE_BYTES = 2 << 10;

    /** Compression must bring a sample below this share of its size to be worth its time. */
    private static final double WORTHWHILE = 0.9;

    private Compressibility() {}

    /** A stored field, with compression turned off for each binary in it whose first values do not compress. */
    static Field judge(Field stored, FieldVector first) {
        if (stored.getType() instanceof ArrowType.Binary || stored.getType() instanceof ArrowType.LargeBinary) {
            return compresses(first) ? stored : StoredFields.with(stored, Map.of("lance-encoding:compression", "none"));
        }
        List<Field> children = new ArrayList<>(stored.getChildren());
        List<FieldVector> vectors = first.getChildrenFromFields();
        for (int i = 0; i < vectors.size(); i++) {
            children.set(i, judge(children.get(i), vectors.get(i)));
        }
        return children.isEmpty() ? stored : new Field(stored.getName(), stored.getFieldType(), children);
    }

    /** Fewer bytes than the sample has decide nothing, and leave the choice to Lance. */
    private static boolean compresses(FieldVector binaries) {
        int count = binaries.getValueCount();
        long start = count == 0 ? 0 : Layouts.start(binaries, 0);
        long bytes = count == 0 ? 0 : Layouts.start(binaries, count) - start;
        byte[] sample = new byte[SAMPLES * SAMPLE_BYTES];
        if (bytes < sample.length) {
            return true;
        }
        for (int i = 0; i < SAMPLES; i++) {
            binaries.getDataBuffer().getBytes(start + bytes / SAMPLES * i, sample, i * SAMPLE_BYTES, SAMPLE_BYTES);
        }
        return Zstd.compress(sample, 1).length < WORTHWHILE * sample.length;
    }
}
