package dev.sarissa.internal.file;

import dev.sarissa.internal.storage.object.Bounds;
import dev.sarissa.types.ColumnTypes;
import dev.sarissa.types.Layouts;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** The least and greatest values of one column, read straight from Arrow's buffers with no object per value. */
interface Extremes {
    /** Takes in the rows from {@code start} up to {@code end}: at least one, and none of them null. */
    void add(FieldVector vector, int start, int end);

    /** Bounds of the values taken in, which say nothing of nulls. */
    Bounds bounds();

    static Extremes of(Field field) {
        ArrowType type = field.getType();
        if (!ColumnTypes.isComparable(field)) {
            return new Unordered();
        }
        return switch (type.getTypeID()) {
            case Int -> new Integers(!((ArrowType.Int) type).getIsSigned());
            case Date, Time, Timestamp, Duration -> new Integers(false);
            case FloatingPoint -> new Floats();
            case Decimal -> new Decimals(((ArrowType.Decimal) type).getBitWidth() / Long.SIZE);
            case Bool -> new Booleans();
            default -> new Binaries();
        };
    }

    private static Bounds between(byte[] min, byte @Nullable [] max) {
        return new Bounds(false, false, true, min, max);
    }

    /** A type with no order. */
    final class Unordered implements Extremes {
        private boolean seen;

        @Override
        public void add(FieldVector vector, int start, int end) {
            seen = true;
        }

        @Override
        public Bounds bounds() {
            return seen ? between(new byte[0], null) : Bounds.NOTHING;
        }
    }

    /** Integers of up to 64 bits, and the types that count a unit. */
    final class Integers implements Extremes {
        private final boolean unsigned;

        /** Flipping the top bit of unsigned values lets a signed comparison order them. */
        private final long flip;

        private long min = Long.MAX_VALUE;
        private long max = Long.MIN_VALUE;

        Integers(boolean unsigned) {
            this.unsigned = unsigned;
            this.flip = unsigned ? Long.MIN_VALUE : 0;
        }

        @Override
        public void add(FieldVector vector, int start, int end) {
            int width = ((BaseFixedWidthVector) vector).getTypeWidth();
            long mask = unsigned ? -1L >>> (Long.SIZE - width * Byte.SIZE) : -1L;
            ArrowBuf data = vector.getDataBuffer();
            for (long row = start; row < end; row++) {
                long value = (Layouts.number(data, row, width) & mask) ^ flip;
                min = Math.min(min, value);
                max = Math.max(max, value);
            }
        }

        @Override
        public Bounds bounds() {
            return min > max ? Bounds.NOTHING : between(key(min), key(max));
        }

        private byte[] key(long value) {
            return unsigned ? SortKeys.ofUnsignedLong(value ^ flip) : SortKeys.ofLong(value);
        }
    }

    /** Floats of every width. */
    final class Floats implements Extremes {
        private double min = Double.POSITIVE_INFINITY;
        private double max = Double.NEGATIVE_INFINITY;
        private boolean hasNan;

        @Override
        public void add(FieldVector vector, int start, int end) {
            int width = ((BaseFixedWidthVector) vector).getTypeWidth();
            ArrowBuf data = vector.getDataBuffer();
            for (long row = start; row < end; row++) {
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

        @Override
        public Bounds bounds() {
            return min > max
                    ? new Bounds(false, hasNan, false, new byte[0], null)
                    : new Bounds(false, hasNan, true, SortKeys.ofDouble(min), SortKeys.ofDouble(max));
        }
    }

    /** Decimals, as 64-bit words with the most significant first and its top bit flipped, which orders them unsigned. */
    final class Decimals implements Extremes {
        private final long[] value;
        private final long[] min;
        private final long[] max;

        Decimals(int words) {
            value = new long[words];
            min = new long[words];
            max = new long[words];
            Arrays.fill(min, -1L);
        }

        @Override
        public void add(FieldVector vector, int start, int end) {
            ArrowBuf data = vector.getDataBuffer();
            int words = value.length;
            for (long row = start; row < end; row++) {
                for (int word = 0; word < words; word++) {
                    value[words - 1 - word] = data.getLong((row * words + word) * Long.BYTES);
                }
                value[0] ^= Long.MIN_VALUE;
                if (Arrays.compareUnsigned(value, min) < 0) {
                    System.arraycopy(value, 0, min, 0, words);
                }
                if (Arrays.compareUnsigned(value, max) > 0) {
                    System.arraycopy(value, 0, max, 0, words);
                }
            }
        }

        @Override
        public Bounds bounds() {
            return Arrays.compareUnsigned(min, max) > 0 ? Bounds.NOTHING : between(key(min), key(max));
        }

        private static byte[] key(long[] words) {
            ByteBuffer bytes = ByteBuffer.allocate(words.length * Long.BYTES);
            bytes.asLongBuffer().put(words).put(0, words[0] ^ Long.MIN_VALUE);
            return SortKeys.ofBigInteger(new BigInteger(bytes.array()));
        }
    }

    /** Booleans. */
    final class Booleans implements Extremes {
        private boolean hasFalse;
        private boolean hasTrue;

        @Override
        public void add(FieldVector vector, int start, int end) {
            for (int row = start; row < end && !(hasFalse && hasTrue); row++) {
                boolean value = ((BitVector) vector).get(row) != 0;
                hasTrue |= value;
                hasFalse |= !value;
            }
        }

        @Override
        public Bounds bounds() {
            return hasFalse || hasTrue
                    ? between(SortKeys.ofBoolean(!hasFalse), SortKeys.ofBoolean(hasTrue))
                    : Bounds.NOTHING;
        }
    }

    /** Strings and binaries. One byte more than a bound keeps is enough to tell whether a value must be rounded. */
    final class Binaries implements Extremes {
        private final Prefix value = new Prefix();
        private final Prefix min = new Prefix();
        private final Prefix max = new Prefix();
        private boolean seen;

        @Override
        public void add(FieldVector vector, int start, int end) {
            ArrowBuf data = vector.getDataBuffer();
            long from = Layouts.start(vector, start);
            for (int row = start; row < end; row++) {
                long to = Layouts.start(vector, row + 1L);
                value.load(data, from, to - from);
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

        @Override
        public Bounds bounds() {
            return seen ? between(SortKeys.lowerBound(min.bytes()), SortKeys.upperBound(max.bytes())) : Bounds.NOTHING;
        }
    }

    /** The first bytes of a value as big-endian words padded with zeros, so that most comparisons take one step. */
    final class Prefix {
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
