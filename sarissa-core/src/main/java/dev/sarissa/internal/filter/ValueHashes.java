package dev.sarissa.internal.filter;

import static java.util.Objects.requireNonNull;

import java.util.function.LongConsumer;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/**
 * Hashes values for bloom filters, so that values which a filter takes as equal have equal hashes. The hash is XXH64 of
 * a value's {@linkplain LongKeys 64-bit key} in little-endian order or, if it has none, of its sort key. Hashes are
 * stored, so they can never change.
 */
public final class ValueHashes {
    private final FieldVector vector;
    private final long @Nullable [] longs;
    private final @Nullable ByteKeys bytes;

    /** Hashes the first {@code rows} values of a vector whose type has an order. */
    public ValueHashes(FieldVector vector, int rows) {
        ValueType type = ValueType.of(vector.getField().getType());
        this.vector = vector;
        longs = type.hasLongKeys() ? LongKeys.read(vector, type, rows) : null;
        bytes = type.hasLongKeys() ? null : new ByteKeys(vector, type);
    }

    /** Passes on the hash of each value from {@code start} up to {@code end} that is not null. */
    public void forEach(int start, int end, LongConsumer action) {
        for (int row = start; row < end; row++) {
            if (!vector.isNull(row)) {
                action.accept(hash(row));
            }
        }
    }

    private long hash(int row) {
        if (bytes == null) {
            return XxHash64.of(requireNonNull(longs)[row]);
        }
        int length = bytes.load(row, Integer.MAX_VALUE);
        return XxHash64.of(bytes.bytes(), length);
    }
}
