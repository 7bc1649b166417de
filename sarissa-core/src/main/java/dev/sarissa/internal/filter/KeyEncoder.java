package dev.sarissa.internal.filter;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.types.ColumnTypes;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntToLongFunction;
import org.apache.arrow.vector.FieldVector;

/**
 * Turns the values of some columns into keys that are equal when SQL's {@code =} holds in each column. A key is a hash and some
 * bytes. One value of up to 64 bits needs no bytes, since no two have the same hash.
 */
public final class KeyEncoder {
    private static final int NULL_LENGTH = -1;

    /** Stands for a null among keys that have no bytes. A row with this very value then counts as a match, which is the safe error. */
    private static final long NULL_VALUE = 0x9e37_79b9_7f4a_7c15L;

    private final List<Column> columns;
    private final List<Reference> references;
    private ByteBuffer key = ByteBuffer.allocate(64);

    /** Takes keys. Their bytes are valid only during the call. */
    @FunctionalInterface
    public interface Sink {
        void accept(long hash, long payload, byte[] bytes, int start, int length);
    }

    /** Refuses columns whose values cannot be compared. */
    public KeyEncoder(List<Column> columns) {
        for (Column column : columns) {
            if (!ColumnTypes.isComparable(column.field())) {
                throw new InvalidInputException("'%s' cannot be a key: values of %s cannot be compared."
                        .formatted(column.name(), ColumnTypes.describe(column.field())));
            }
        }
        this.columns = columns;
        references =
                columns.stream().map(column -> Reference.to(column, List.of())).toList();
    }

    /** Passes on the key of each row that has no null in it, in order. The vectors start with one for each column. */
    public void encode(List<FieldVector> vectors, int rows, IntToLongFunction payloadOfRow, Sink sink) {
        encode(new FilterBatch(columns, vectors, rows), rows, false, payloadOfRow, sink);
    }

    /** Passes on the key of every row, with no payload. A null equals a null, and in rare cases keys with nulls equal others. */
    public void encodeAll(List<FieldVector> vectors, int rows, Sink sink) {
        encode(new FilterBatch(columns, vectors, rows), rows, true, row -> 0, sink);
    }

    private void encode(FilterBatch batch, int rows, boolean withNulls, IntToLongFunction payloadOfRow, Sink sink) {
        BitSet[] valid = new BitSet[references.size()];
        BitSet present = new BitSet();
        present.set(0, rows);
        long[][] longs = new long[references.size()][];
        ByteKeys[] bytes = new ByteKeys[references.size()];
        for (int i = 0; i < references.size(); i++) {
            Reference column = references.get(i);
            valid[i] = batch.present(column);
            if (!withNulls) {
                present.and(valid[i]);
            }
            if (column.type().hasLongKeys()) {
                longs[i] = batch.longs(column);
            } else {
                bytes[i] = batch.bytes(column);
            }
        }
        for (int row = present.nextSetBit(0); row >= 0; row = present.nextSetBit(row + 1)) {
            if (longs.length == 1 && longs[0] != null) {
                long value = valid[0].get(row) ? longs[0][row] : NULL_VALUE;
                sink.accept(scatter(value), payloadOfRow.applyAsLong(row), key.array(), 0, 0);
            } else {
                int length = spell(valid, longs, bytes, row);
                sink.accept(XxHash64.of(key.array(), length), payloadOfRow.applyAsLong(row), key.array(), 0, length);
            }
        }
    }

    /** Each step can be undone, so different values stay different. */
    private static long scatter(long value) {
        long mixed = (value ^ value >>> 32) * 0x9e3779b97f4a7c15L;
        mixed = (mixed ^ mixed >>> 32) * 0xd6e8feb86659fd93L;
        return mixed ^ mixed >>> 32;
    }

    private int spell(BitSet[] valid, long[][] longs, ByteKeys[] bytes, int row) {
        key.clear();
        for (int i = 0; i < longs.length; i++) {
            boolean isNull = !valid[i].get(row);
            int length = longs[i] == null && !isNull ? bytes[i].load(row, Integer.MAX_VALUE) : 0;
            if (key.remaining() < Long.BYTES + length) {
                key = ByteBuffer.allocate(Math.addExact(key.capacity(), Math.max(key.capacity(), Long.BYTES + length)))
                        .put(key.flip());
            }
            if (isNull) {
                key.putInt(NULL_LENGTH);
            } else if (longs[i] == null) {
                key.putInt(length).put(bytes[i].bytes(), 0, length);
            } else {
                key.putLong(longs[i][row]);
            }
        }
        return key.position();
    }
}
