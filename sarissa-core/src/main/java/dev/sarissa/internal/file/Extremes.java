package dev.sarissa.internal.file;

import dev.sarissa.internal.storage.object.Bounds;
import dev.sarissa.types.ColumnTypes;
import dev.sarissa.types.Layouts;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import org.apache.arrow.flatbuf.Timestamp;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** Finds the least and greatest values of a column, straight from Arrow's buffers with no object per value. */
public final class Extremes {
    private Extremes() {}

    /** The bounds of a vector's rows from {@code start} up to {@code end}, of which there is at least one. */
    public static Bounds of(FieldVector vector, int start, int end) {
        Runs present = vector instanceof NullVector ? new Runs() : present(vector, start, end);
        if (present.values() == 0) {
            return Bounds.ALL_NULL;
        }
        return ofValues(vector, present).union(present.values() < end - start ? Bounds.ALL_NULL : Bounds.NOTHING);
    }

    /** The rows of a range that are not null. */
    private static Runs present(FieldVector vector, int from, int to) {
        int base = from - from % Byte.SIZE;
        byte[] bytes = new byte[(to - base - 1) / Byte.SIZE + 1];
        vector.getValidityBuffer().getBytes(base / Byte.SIZE, bytes);
        BitSet valid = BitSet.valueOf(bytes);
        Runs runs = new Runs();
        for (int start = valid.nextSetBit(from - base); start >= 0 && start < to - base; ) {
            int end = Math.min(valid.nextClearBit(start), to - base);
            runs.add(0, base + start, end - start);
            start = valid.nextSetBit(end);
        }
        return runs;
    }

    private static Bounds ofValues(FieldVector vector, Runs runs) {
        ArrowType type = vector.getField().getType();
        if (!ColumnTypes.isComparable(vector.getField())) {
            return between(new byte[0], null);
        }
        return switch (type.getTypeID()) {
            case Int -> integers((BaseFixedWidthVector) vector, runs, !((ArrowType.Int) type).getIsSigned());
            case Date, Time, Timestamp, Duration -> integers((BaseFixedWidthVector) vector, runs, false);
            case FloatingPoint -> floats((BaseFixedWidthVector) vector, runs);
            case Bool -> booleans((BitVector) vector, runs);
            default -> wide(vector, runs, type instanceof ArrowType.Decimal);
        };
    }

    private static Bounds between(byte[] min, byte @Nullable [] max) {
        return new Bounds(false, false, true, min, max);
    }

    private static Bounds integers(BaseFixedWidthVector vector, Runs runs, boolean unsigned) {
        ArrowBuf data = vector.getDataBuffer();
        int width = vector.getTypeWidth();
        long mask = unsigned ? -1L >>> (Long.SIZE - width * Byte.SIZE) : -1L;
        // Flipping the top bit of unsigned values lets a signed comparison order them.
        long flip = unsigned ? Long.MIN_VALUE : 0;
        long min = Long.MAX_VALUE;
        long max = Long.MIN_VALUE;
        for (int run = 0; run < runs.size(); run++) {
            for (long row = runs.start(run), end = row + runs.length(run); row < end; row++) {
                long value = (Layouts.number(data, row, width) & mask) ^ flip;
                min = Math.min(min, value);
                max = Math.max(max, value);
            }
        }
        return unsigned
                ? between(SortKeys.ofUnsignedLong(min ^ flip), SortKeys.ofUnsignedLong(max ^ flip))
                : between(SortKeys.ofLong(min), SortKeys.ofLong(max));
    }

    private static Bounds floats(BaseFixedWidthVector vector, Runs runs) {
        ArrowBuf data = vector.getDataBuffer();
        int width = vector.getTypeWidth();
        double min = Double.POSITIVE_INFINITY;
        double max = Double.NEGATIVE_INFINITY;
        boolean hasNan = false;
        for (int run = 0; run < runs.size(); run++) {
            for (long row = runs.start(run), end = row + runs.length(run); row < end; row++) {
                double value = switch (width) {
                    case Double.BYTES -> data.getDouble(row * Double.BYTES);
                    case Float.BYTES -> data.getFloat(row * Float.BYTES);
                    default -> Float16.toFloat(data.getShort(row * Short.BYTES));
                };
                hasNan |= Double.isNaN(value);
                min = value < min ? value : min;
                max = value > max ? value : max;
            }
        }
        return min > max
                ? new Bounds(false, hasNan, false, new byte[0], null)
                : new Bounds(false, hasNan, true, SortKeys.ofDouble(min), SortKeys.ofDouble(max));
    }

    private static Bounds booleans(BitVector vector, Runs runs) {
        int first = vector.get(runs.start(0));
        for (int run = 0; run < runs.size(); run++) {
            for (int row = runs.start(run), end = row + runs.length(run); row < end; row++) {
                if (vector.get(row) != first) {
                    return between(SortKeys.ofBoolean(false), SortKeys.ofBoolean(true));
                }
            }
        }
        return between(SortKeys.ofBoolean(first != 0), SortKeys.ofBoolean(first != 0));
    }

    /** Decimals, strings and binaries. One byte more than a bound keeps tells whether a value must be rounded. */
    private static Bounds wide(FieldVector vector, Runs runs, boolean isDecimal) {
        ArrowBuf data = vector.getDataBuffer();
        Prefix value = new Prefix();
        Prefix min = new Prefix();
        Prefix max = new Prefix();
        boolean seen = false;
        for (int run = 0; run < runs.size(); run++) {
            long from = Layouts.start(vector, runs.start(run));
            for (long row = runs.start(run), end = row + runs.length(run); row < end; row++) {
                long to = Layouts.start(vector, row + 1);
                if (isDecimal) {
                    value.loadDecimal(data, from, (int) (to - from));
                } else {
                    value.load(data, from, to - from);
                }
                if (!seen || value.compareTo(min) < 0) {
                    min.set(value);
                }
                if (!seen || value.compareTo(max) > 0) {
                    max.set(value);
                }
                seen = true;
                from = to;
            }
        }
        return isDecimal
                ? between(min.decimalKey(), max.decimalKey())
                : between(SortKeys.lowerBound(min.bytes()), SortKeys.upperBound(max.bytes()));
    }

    /** The first bytes of a value as big-endian words padded with zeros, so that most comparisons take one step. */
    private static final class Prefix {
        private static final int LENGTH_MAX = SortKeys.BOUND_BYTES_MAX + 1;

        private final long[] words = new long[LENGTH_MAX / Long.BYTES + 1];
        private int length;

        void load(ArrowBuf data, long from, long valueLength) {
            length = (int) Math.min(valueLength, LENGTH_MAX);
            for (int i = 0; i < words.length; i++) {
                int wanted = Math.min(length - i * Long.BYTES, Long.BYTES);
                words[i] = wanted > 0 ? word(data, from + (long) i * Long.BYTES, wanted) : 0;
            }
        }

        /** With its most significant word first and its top bit flipped, a decimal is ordered as bytes are. */
        void loadDecimal(ArrowBuf data, long from, int width) {
            length = width;
            for (int i = 0; i < width / Long.BYTES; i++) {
                words[i] = data.getLong(from + width - (i + 1L) * Long.BYTES);
            }
            words[0] ^= Long.MIN_VALUE;
        }

        byte[] decimalKey() {
            byte[] bytes = bytes();
            bytes[0] ^= Byte.MIN_VALUE;
            return SortKeys.ofBigInteger(new BigInteger(bytes));
        }

        private static long word(ArrowBuf data, long at, int bytes) {
            if (at + Long.BYTES <= data.capacity()) {
                return Long.reverseBytes(data.getLong(at)) & (-1L << (Long.SIZE - bytes * Byte.SIZE));
            }
            long word = 0;
            for (int i = 0; i < bytes; i++) {
                word |= (data.getByte(at + i) & 0xffL) << (Long.SIZE - (i + 1) * Byte.SIZE);
            }
            return word;
        }

        int compareTo(Prefix other) {
            for (int i = 0; i < words.length; i++) {
                if (words[i] != other.words[i]) {
                    return Long.compareUnsigned(words[i], other.words[i]);
                }
            }
            return Integer.compare(length, other.length);
        }

        void set(Prefix other) {
            System.arraycopy(other.words, 0, words, 0, words.length);
            length = other.length;
        }

        byte[] bytes() {
            ByteBuffer bytes = ByteBuffer.allocate(words.length * Long.BYTES);
            bytes.asLongBuffer().put(words);
            return Arrays.copyOf(bytes.array(), length);
        }
    }
}
