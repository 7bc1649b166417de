package dev.sarissa.internal.file.lance;

import com.github.luben.zstd.Zstd;
import dev.sarissa.types.Layouts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Steers Lance's choice of encoding for strings and binaries, by what a file's first batch holds. */
final class EncodingHints {
    private static final int SAMPLES = 16;
    private static final int SAMPLE_BYTES = 2 << 10;

    /** Compression must bring a sample below this share of its size to be worth its time. */
    private static final double WORTHWHILE = 0.9;

    private static final long DICTIONARY_BYTES_MAX = 8 << 20;
    private static final int DEFAULT_DIVISOR = 2;

    private EncodingHints() {}

    /** A stored field, with hints on each string and binary in it. */
    static Field apply(Field stored, FieldVector first) {
        if (Layouts.isPackedBytes(first)) {
            Map<String, String> hints = hints(stored.getType(), first);
            return hints.isEmpty() ? stored : StoredFields.with(stored, hints);
        }
        List<Field> children = new ArrayList<>(stored.getChildren());
        List<FieldVector> vectors = first.getChildrenFromFields();
        for (int i = 0; i < vectors.size(); i++) {
            children.set(i, apply(children.get(i), vectors.get(i)));
        }
        return children.isEmpty() ? stored : new Field(stored.getName(), stored.getFieldType(), children);
    }

    private static Map<String, String> hints(ArrowType type, FieldVector values) {
        int count = values.getValueCount();
        long start = count == 0 ? 0 : Layouts.start(values, 0);
        long bytes = count == 0 ? 0 : Layouts.start(values, count) - start;
        Map<String, String> hints = new HashMap<>();
        // Lance would run zstd over every long binary. For images and audio that saves nothing, and slows each read.
        boolean isBinary = type instanceof ArrowType.Binary || type instanceof ArrowType.LargeBinary;
        if (isBinary && !compresses(values.getDataBuffer(), start, bytes)) {
            hints.put("lance-encoding:compression", "none");
        }
        // A large batch becomes one page, which gets a dictionary if at most one in `divisor` values is distinct.
        // A read of any row then holds the whole dictionary on the heap.
        long divisor = bytes / DICTIONARY_BYTES_MAX;
        if (divisor > DEFAULT_DIVISOR) {
            hints.put("lance-encoding:dict-divisor", Long.toString(divisor));
        }
        return hints;
    }

    /** Fewer bytes than the sample has decide nothing, and leave the choice to Lance. */
    private static boolean compresses(ArrowBuf data, long start, long bytes) {
        byte[] sample = new byte[SAMPLES * SAMPLE_BYTES];
        if (bytes < sample.length) {
            return true;
        }
        for (int i = 0; i < SAMPLES; i++) {
            data.getBytes(start + bytes / SAMPLES * i, sample, i * SAMPLE_BYTES, SAMPLE_BYTES);
        }
        return Zstd.compress(sample, 1).length < WORTHWHILE * sample.length;
    }
}
