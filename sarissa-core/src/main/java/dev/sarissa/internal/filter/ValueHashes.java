package dev.sarissa.internal.filter;

import java.util.function.IntToLongFunction;
import java.util.function.LongConsumer;
import org.apache.arrow.vector.FieldVector;

/**
 * Hashes values for bloom filters, so that values which a filter takes as equal have equal hashes. The hash is XXH64 of
 * a value's {@linkplain LongKeys 64-bit key} in little-endian order or, if it has none, of its sort key. Hashes are
 * stored, so they can never change.
 */
public final class ValueHashes {
    private ValueHashes() {}

    /** Passes on the hash of each value from {@code start} up to {@code end} that is not null. Their type has an order. */
    public static void forEach(FieldVector vector, int start, int end, LongConsumer action) {
        ValueType type = ValueType.of(vector.getField().getType());
        IntToLongFunction hash;
        if (type.hasLongKeys()) {
            int base = start - start % Byte.SIZE;
            long[] keys = LongKeys.read(vector, type, base, new long[end - base]);
            hash = row -> XxHash64.of(keys[row - base]);
        } else {
            ByteKeys keys = new ByteKeys(vector, type);
            hash = row -> {
                int length = keys.load(row, Integer.MAX_VALUE);
                return XxHash64.of(keys.bytes(), length);
            };
        }
        for (int row = start; row < end; row++) {
            if (!vector.isNull(row)) {
                action.accept(hash.applyAsLong(row));
            }
        }
    }
}
