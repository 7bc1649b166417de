package dev.sarissa.internal.filter;

import dev.sarissa.internal.file.SortKeys;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Maps values of up to 64 bits to longs that have the values' order, and are equal when the values are. */
final class LongKeys {
    /** NaN comes straight after infinity. */
    static final long NAN = Double.doubleToLongBits(Double.POSITIVE_INFINITY) + 1;

    private LongKeys() {}

    static long of(double value) {
        // Adding zero turns -0.0 into 0.0.
        return Double.isNaN(value) ? NAN : flipNegative(Double.doubleToRawLongBits(value + 0.0));
    }

    static double toDouble(long key) {
        return Double.longBitsToDouble(flipNegative(key));
    }

    private static long flipNegative(long bits) {
        return bits ^ (bits >> (Long.SIZE - 1) >>> 1);
    }

    /** The keys of edges that are given as ascending {@link Literals.Place}s, which may lie beyond the type's range. */
    static long[] edges(ValueType type, List<BigInteger> places) {
        boolean unsigned = type.layout() == ValueType.Layout.UNSIGNED_64;
        BigInteger shift = BigInteger.valueOf(unsigned ? Long.MIN_VALUE : 0);
        BigInteger min = BigInteger.valueOf(Long.MIN_VALUE);
        long highest = type.layout() == ValueType.Layout.BIT ? 1 : Long.MAX_VALUE;
        BigInteger max = BigInteger.valueOf(type.isFloat() ? NAN : highest);
        long[] edges = new long[places.size()];
        int size = 0;
        for (BigInteger place : places) {
            BigInteger key = place.add(shift).max(min);
            if (key.compareTo(max) > 0) {
                break;
            }
            if (size > 0 && edges[size - 1] == key.longValue()) {
                size--;
            } else {
                edges[size++] = key.longValue();
            }
        }
        return Arrays.copyOf(edges, size);
    }

    /** The key as bounds hold it. */
    static byte[] sortKey(ValueType type, long key) {
        return switch (type.layout()) {
            case BIT -> SortKeys.ofBoolean(key == 1);
            case SIGNED -> SortKeys.ofLong(key);
            case UNSIGNED_64 -> SortKeys.ofUnsignedLong(key - Long.MIN_VALUE);
            case FLOAT, DOUBLE -> SortKeys.ofDouble(toDouble(key));
            case WIDE_DECIMAL, BYTES, NONE -> throw new IllegalArgumentException(type + " has no 64-bit keys");
        };
    }

    /** Fills {@code keys} from the rows that begin at {@code start}, which is a multiple of 8, and returns it. Those of nulls mean nothing. */
    static long[] read(FieldVector vector, ValueType type, int start, long[] keys) {
        int rows = keys.length;
        int width = ((BaseFixedWidthVector) vector).getTypeWidth();
        int bytes = type.layout() == ValueType.Layout.BIT ? (rows + 7) / Byte.SIZE : Math.multiplyExact(rows, width);
        long offset = type.layout() == ValueType.Layout.BIT ? start / Byte.SIZE : (long) start * width;
        ByteBuffer data = vector.getDataBuffer().nioBuffer(offset, bytes).order(ByteOrder.LITTLE_ENDIAN);
        if (type.layout() == ValueType.Layout.BIT) {
            for (int row = 0; row < rows; row++) {
                keys[row] = (long) data.get(row >>> 3) >>> (row & 7) & 1;
            }
        } else if (type.isFloat()) {
            readFloats(data, width, keys);
        } else {
            readIntegers(data, width, keys);
            if (vector.getField().getType() instanceof ArrowType.Int integer && !integer.getIsSigned()) {
                long mask = -1L >>> (Long.SIZE - integer.getBitWidth());
                long shift = width == Long.BYTES ? Long.MIN_VALUE : 0;
                for (int row = 0; row < rows; row++) {
                    keys[row] = (keys[row] & mask) + shift;
                }
            }
        }
        return keys;
    }

    private static void readFloats(ByteBuffer data, int width, long[] keys) {
        for (int row = 0; row < keys.length; row++) {
            keys[row] = of(
                    switch (width) {
                        case Short.BYTES -> Float16.toFloat(data.getShort(row * Short.BYTES));
                        case Float.BYTES -> data.getFloat(row * Float.BYTES);
                        default -> data.getDouble(row * Double.BYTES);
                    });
        }
    }

    /** A decimal that fits a long is all in its lowest word. */
    private static void readIntegers(ByteBuffer data, int width, long[] keys) {
        if (width == Long.BYTES) {
            data.asLongBuffer().get(keys);
            return;
        }
        if (width == Integer.BYTES) {
            int[] values = new int[keys.length];
            data.asIntBuffer().get(values);
            for (int row = 0; row < keys.length; row++) {
                keys[row] = values[row];
            }
            return;
        }
        for (int row = 0; row < keys.length; row++) {
            keys[row] = switch (width) {
                case Byte.BYTES -> data.get(row);
                case Short.BYTES -> data.getShort(row * Short.BYTES);

                default -> data.getLong(row * width);
            };
        }
    }
}
