package dev.sarissa.internal.file.lance.json;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.sarissa.internal.file.lance.decode.Slice;
import dev.sarissa.internal.file.lance.decode.UnknownEncodingException;
import dev.sarissa.internal.file.lance.decode.Words;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Set;

/** The numbers of JSONB: a byte with the kind, and then the value, big-endian. */
final class JsonbNumbers {
    private static final int ZERO = 0x00;
    private static final int NAN = 0x10;
    private static final int INFINITY = 0x20;
    private static final int NEGATIVE_INFINITY = 0x30;
    private static final int SIGNED = 0x40;
    private static final int UNSIGNED = 0x50;
    private static final int FLOAT = 0x60;
    private static final int DECIMAL = 0x70;

    /** A float is written without an exponent if its first digit stands for a power of ten in this range. */
    private static final int PLAIN_EXPONENT_MIN = -5;

    private static final int PLAIN_EXPONENT_MAX = 15;

    private JsonbNumbers() {}

    /** Text with exactly the number's value. JSON has none for NaN and the infinities, which Lance too reads as null. */
    static String text(Slice number) {
        int kind = (int) number.word(0, Byte.BYTES);
        Slice value = number.from(1);
        boolean fits = switch (kind) {
            case ZERO, NAN, INFINITY, NEGATIVE_INFINITY -> value.length() == 0;
            case SIGNED, UNSIGNED -> Words.isWidth(value.length());
            case FLOAT -> value.length() == Double.BYTES;
            case DECIMAL -> Set.of(9, 17, 18, 33, 34).contains(value.length());
            default -> throw new UnknownEncodingException("JSONB numbers of the kind " + kind);
        };
        if (!fits) {
            throw Jsonb.malformed();
        }
        int spare = Long.SIZE - value.length() * Byte.SIZE;
        return switch (kind) {
            case ZERO -> "0";
            case SIGNED -> Long.toString(raised(value) >> spare);
            case UNSIGNED -> Long.toUnsignedString(raised(value) >>> spare);
            case FLOAT -> text(Double.longBitsToDouble(raised(value)));
            case DECIMAL -> decimal(value);
            default -> "null";
        };
    }

    /** A word, in the highest bytes of a long. */
    private static long raised(Slice value) {
        return Long.reverseBytes(value.word(0, value.length()));
    }

    /** An integer of 8, 16 or 32 bytes; from early writers a byte with the precision; and a byte with the scale. */
    private static String decimal(Slice value) {
        BigInteger unscaled = new BigInteger(value.bytes(), value.start(), value.length() & -Long.BYTES);
        return new BigDecimal(unscaled, (int) value.word(value.length() - 1, Byte.BYTES)).toPlainString();
    }

    private static String text(double value) {
        if (!Double.isFinite(value)) {
            return "null";
        }
        // Java 17's own conversion sometimes gives more digits than it takes to tell the value from its neighbours.
        String shortest = NumberOutput.toString(value, true);
        if (shortest.indexOf('E') < 0) {
            return shortest;
        }
        BigDecimal digits = new BigDecimal(shortest).stripTrailingZeros();
        int exponent = digits.precision() - digits.scale() - 1;
        return exponent < PLAIN_EXPONENT_MIN || exponent > PLAIN_EXPONENT_MAX
                ? digits.scaleByPowerOfTen(-exponent).toPlainString() + (exponent < 0 ? "e" : "e+") + exponent
                : digits.setScale(Math.max(1, digits.scale())).toPlainString();
    }
}
