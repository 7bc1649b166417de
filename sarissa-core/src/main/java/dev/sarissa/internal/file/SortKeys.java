package dev.sarissa.internal.file;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Encodes values so that comparing keys as unsigned bytes, with a prefix before any longer key, orders the values.
 *
 * <dl>
 *   <dt>Integers of any width, signed or not; dates, times, timestamps and durations, as counts of the column's unit;
 *       decimals, as unscaled values at the column's scale
 *   <dd>Let {@code n} be the fewest bytes for which {@code -256^n <= value < 256^n}. The key is the byte {@code 0x80 +
 *       n}, or {@code 0x7f - n} if the value is negative, and then the low {@code n} bytes of the value's two's
 *       complement, most significant first. So -257 is {@code 7d fe ff}, -1 is {@code 7f}, 0 is {@code 80}, and 256 is
 *       {@code 82 01 00}.
 *   <dt>Floats of any width
 *   <dd>Widen the value to 64 bits, and take -0.0 as 0.0. If the sign bit is set, invert every bit; otherwise set the
 *       sign bit. The key is those bytes, most significant first, less any trailing zero bytes. So 1.0 is {@code bf
 *       f0}. NaN has no key: bounds have a flag for it.
 *   <dt>Booleans
 *   <dd>{@code 00} for false and {@code 01} for true.
 *   <dt>Strings, as UTF-8, and binaries
 *   <dd>The bytes themselves. A bound keeps at most 32 of them. A longer lower bound is cut. A longer upper bound is
 *       cut, loses any trailing {@code ff} bytes, and has its last byte raised by one; if no byte is left, there is no
 *       upper bound.
 * </dl>
 */
public final class SortKeys {
    /** The most bytes of a string or binary value that a bound keeps. */
    public static final int BOUND_BYTES_MAX = 32;

    private static final int ZERO = 0x80;
    private static final int MINUS_ONE = 0x7f;

    private SortKeys() {}

    public static byte[] ofLong(long value) {
        return integer(value, value < 0);
    }

    public static byte[] ofUnsignedLong(long value) {
        return integer(value, false);
    }

    /** The key of any integer of up to 1,016 bits, such as an unscaled decimal. It agrees with {@link #ofLong}. */
    public static byte[] ofBigInteger(BigInteger value) {
        int length = (value.bitLength() + 7) / Byte.SIZE;
        if (length > MINUS_ONE) {
            throw new IllegalArgumentException("An integer of " + value.bitLength() + " bits has no sort key");
        }
        byte[] complement = value.toByteArray();
        byte[] key = new byte[1 + length];
        key[0] = header(length, value.signum() < 0);
        System.arraycopy(complement, complement.length - length, key, 1, length);
        return key;
    }

    /** The key of a float of any width, which must not be NaN. */
    public static byte[] ofDouble(double value) {
        if (Double.isNaN(value)) {
            throw new IllegalArgumentException("NaN has no sort key");
        }
        long bits = value == 0 ? 0 : Double.doubleToLongBits(value);
        long ordered = bits < 0 ? ~bits : bits | Long.MIN_VALUE;
        byte[] key = ByteBuffer.allocate(Long.BYTES).putLong(ordered).array();
        return Arrays.copyOf(key, Long.BYTES - Long.numberOfTrailingZeros(ordered) / Byte.SIZE);
    }

    public static byte[] ofBoolean(boolean value) {
        return new byte[] {(byte) (value ? 1 : 0)};
    }

    /** A short key that is not above a string or binary value. */
    public static byte[] lowerBound(byte[] value) {
        return Arrays.copyOf(value, Math.min(value.length, BOUND_BYTES_MAX));
    }

    /** A short key that is not below a string or binary value, or null if there is none. */
    public static byte @Nullable [] upperBound(byte[] value) {
        return value.length <= BOUND_BYTES_MAX ? value.clone() : afterPrefix(value, BOUND_BYTES_MAX);
    }

    /** The lowest key above all that start with a value's first bytes, or null if there is none. */
    public static byte @Nullable [] afterPrefix(byte[] value, int length) {
        for (int last = length - 1; last >= 0; last--) {
            if (value[last] != (byte) 0xff) {
                byte[] key = Arrays.copyOf(value, last + 1);
                key[last]++;
                return key;
            }
        }
        return null;
    }

    private static byte[] integer(long bits, boolean negative) {
        int length = Long.BYTES - Long.numberOfLeadingZeros(negative ? ~bits : bits) / Byte.SIZE;
        byte[] key = new byte[1 + length];
        key[0] = header(length, negative);
        for (int i = 0; i < length; i++) {
            key[length - i] = (byte) (bits >>> (i * Byte.SIZE));
        }
        return key;
    }

    private static byte header(int length, boolean negative) {
        return (byte) (negative ? MINUS_ONE - length : ZERO + length);
    }
}
