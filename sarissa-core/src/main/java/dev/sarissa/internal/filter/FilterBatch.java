package dev.sarissa.internal.filter;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.file.Gather;
import dev.sarissa.internal.file.Runs;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.types.Casts;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;

/** The batch that a filter is evaluated on. What is worked out for a column is kept for its other uses. */
final class FilterBatch {
    private static final int BLOCK_ROWS = 2048;

    private final Map<Integer, FieldVector> vectors = new HashMap<>();
    private final Map<Reference, BitSet> present = new HashMap<>();
    private final Map<Reference, long[]> longs = new HashMap<>();
    private final int rows;

    FilterBatch(List<Column> columns, List<FieldVector> vectors, int rows) {
        this.rows = rows;
        for (int i = 0; i < columns.size(); i++) {
            this.vectors.put(columns.get(i).id(), vectors.get(i));
        }
    }

    /** Clears the rows that fail a test. They are tested in ascending order. */
    static void retain(BitSet rows, IntPredicate test) {
        long[] words = rows.toLongArray();
        for (int word = 0; word < words.length; word++) {
            for (long left = words[word]; left != 0; left &= left - 1) {
                if (!test.test(word * Long.SIZE + Long.numberOfTrailingZeros(left))) {
                    words[word] ^= Long.lowestOneBit(left);
                }
            }
        }
        rows.and(BitSet.valueOf(words));
    }

    /** The rows where neither the value nor a struct around it is null. Callers must not change it. */
    BitSet present(Reference column) {
        return present.computeIfAbsent(column, key -> {
            FieldVector vector = top(column);
            BitSet valid = validity(vector);
            for (int position : column.path()) {
                vector = child(vector, position);
                valid.and(validity(vector));
            }
            return valid;
        });
    }

    /** Some rows of some top-level columns, as a batch that the caller closes. */
    VectorSchemaRoot copy(List<Reference> columns, BitSet kept) {
        Runs runs = new Runs();
        for (int start = kept.nextSetBit(0); start >= 0; ) {
            int end = kept.nextClearBit(start);
            runs.add(0, start, end - start);
            start = kept.nextSetBit(end);
        }
        List<Field> fields =
                columns.stream().map(column -> top(column).getField()).toList();
        List<FieldVector> copies = new ArrayList<>();
        try {
            for (Reference column : columns) {
                FieldVector source = top(column);
                FieldVector copy = source.getField().createVector(source.getAllocator());
                copies.add(copy);
                if (runs.values() == rows) {
                    Casts.share(source, copy);
                } else {
                    Gather.copy(List.of(source), runs, copy);
                }
            }
            return new VectorSchemaRoot(fields, copies, runs.values());
        } catch (RuntimeException | Error e) {
            copies.forEach(FieldVector::close);
            throw e;
        }
    }

    long[] longs(Reference column) {
        return longs.computeIfAbsent(column, key -> LongKeys.read(leaf(column), column.type(), 0, new long[rows]));
    }

    /**
     * The rows whose keys are from {@code low} to {@code high}, tested with no branch to mispredict. Further bits mean
     * nothing.
     */
    BitSet between(Reference column, long low, long high) {
        FieldVector vector = leaf(column);
        long[] words = new long[(rows + Long.SIZE - 1) / Long.SIZE];
        if (vector instanceof IntVector || vector instanceof DateDayVector) {
            intsBetween(vector, low, high, words);
        } else {
            // A block at a time, the keys stay in the processor's cache.
            long[] keys = new long[Math.min(rows, BLOCK_ROWS)];
            for (int start = 0; start < rows; start += keys.length) {
                keys = rows - start < keys.length ? new long[rows - start] : keys;
                keysBetween(
                        LongKeys.read(vector, column.type(), start, keys), low, high - low, words, start / Long.SIZE);
            }
        }
        return BitSet.valueOf(words);
    }

    /**
     * A key is inside if {@code key - low <= width} as unsigned numbers, which is so unless {@code width - (key - low)}
     * borrows.
     */
    private static void keysBetween(long[] keys, long low, long width, long[] words, int firstWord) {
        for (int start = 0; start < keys.length; start += Long.SIZE) {
            long outside = 0;
            int end = Math.min(keys.length, start + Long.SIZE);
            for (int row = start; row < end; row++) {
                long distance = keys[row] - low;
                long borrow = (~width & distance) | (~(width ^ distance) & (width - distance));
                outside |= borrow >>> (Long.SIZE - 1) << row;
            }
            words[firstWord + start / Long.SIZE] = ~outside;
        }
    }

    /** Signed values of 32 bits are their own keys, and are tested where they lie. */
    private void intsBetween(FieldVector vector, long low, long high, long[] words) {
        // Cut to just beyond the values' range, the differences below cannot overflow.
        long first = Math.max(Integer.MIN_VALUE, Math.min(low, Integer.MAX_VALUE + 1L));
        long last = Math.min(Integer.MAX_VALUE, Math.max(high, Integer.MIN_VALUE - 1L));
        IntBuffer values = vector.getDataBuffer()
                .nioBuffer(0, Math.multiplyExact(rows, Integer.BYTES))
                .order(ByteOrder.LITTLE_ENDIAN)
                .asIntBuffer();
        int[] block = new int[Long.SIZE];
        for (int word = 0; word < words.length; word++) {
            values.get(block, 0, Math.min(Long.SIZE, values.remaining()));
            long outside = 0;
            for (int value : block) {
                outside = outside >>> 1 | (((value - first) | (last - value)) & Long.MIN_VALUE);
            }
            words[word] = ~outside;
        }
    }

    ByteKeys bytes(Reference column) {
        return new ByteKeys(leaf(column), column.type());
    }

    /** Exact values, at an object each, for the rare pairs of columns that have no common key. */
    IntFunction<BigDecimal> decimals(Reference column) {
        ValueType type = column.type();
        if (type.layout() == ValueType.Layout.WIDE_DECIMAL) {
            FieldVector vector = leaf(column);
            return row -> (BigDecimal) vector.getObject(row);
        }
        long[] keys = longs(column);
        BigInteger shift = BigInteger.valueOf(type.layout() == ValueType.Layout.UNSIGNED_64 ? Long.MIN_VALUE : 0);
        return row -> new BigDecimal(BigInteger.valueOf(keys[row]).subtract(shift)).multiply(type.unit());
    }

    private BitSet validity(FieldVector vector) {
        return vector instanceof NullVector
                ? new BitSet()
                : BitSet.valueOf(vector.getValidityBuffer().nioBuffer(0, (rows + 7) / Byte.SIZE));
    }

    private FieldVector leaf(Reference column) {
        FieldVector vector = top(column);
        for (int position : column.path()) {
            vector = child(vector, position);
        }
        return vector;
    }

    private FieldVector top(Reference column) {
        return requireNonNull(vectors.get(column.fieldId()));
    }

    private static FieldVector child(FieldVector struct, int position) {
        return struct.getChildrenFromFields().get(position);
    }
}
