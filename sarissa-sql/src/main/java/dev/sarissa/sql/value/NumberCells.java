package dev.sarissa.sql.value;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.Decimal256Vector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float2Vector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Writes numbers into numeric vectors, and throws ArithmeticException rather than change one. */
final class NumberCells {
    private NumberCells() {}

    /** Returns false if the value is no number. */
    static boolean write(FieldVector vector, ArrowType type, int row, Object value, boolean rounds) {
        if (!(value instanceof Number || value instanceof Numeral)) {
            return false;
        }
        if (type instanceof ArrowType.Int integer) {
            ((BaseIntVector) vector).setWithPossibleTruncate(row, integerBits(value, integer));
        } else if (type instanceof ArrowType.Decimal decimal) {
            BigDecimal scaled = exact(value).setScale(decimal.getScale(), RoundingMode.UNNECESSARY);
            require(scaled.precision() <= decimal.getPrecision());
            if (vector instanceof DecimalVector narrow) {
                narrow.setSafe(row, scaled);
            } else {
                ((Decimal256Vector) vector).setSafe(row, scaled);
            }
        } else {
            writeFloat(vector, row, value, rounds);
        }
        return true;
    }

    private static long integerBits(Object value, ArrowType.Int type) {
        long bits;
        if (value instanceof Long integer) {
            bits = integer;
        } else if (value instanceof Numeral numeral && numeral.fitsLong()) {
            bits = Long.parseLong(numeral.text());
        } else {
            BigInteger integer = exact(value).toBigIntegerExact();
            if (integer.signum() > 0 && integer.bitLength() == 64 && type.getBitWidth() == 64 && !type.getIsSigned()) {
                return integer.longValue();
            }
            bits = integer.longValueExact();
        }
        int unused = 64 - type.getBitWidth();
        require(
                type.getIsSigned()
                        ? (bits << unused) >> unused == bits
                        : bits >= 0 && (bits << unused) >>> unused == bits);
        return bits;
    }

    /**
     * A written fraction such as 0.1 means the nearest float, as no float equals it, but that float must
     * keep every digit. Integers, and values that are already binary, must be held exactly.
     */
    private static void writeFloat(FieldVector vector, int row, Object value, boolean rounds) {
        double number;
        Numeral numeral = null;
        if (value instanceof Double || value instanceof Float) {
            number = ((Number) value).doubleValue();
        } else {
            numeral = value instanceof Numeral written ? written : new Numeral(Texts.of(value));
            number = numeral.nearestDouble();
            require(Double.isFinite(number) && (rounds || numeral.fitsDouble()));
        }
        double held;
        if (vector instanceof Float8Vector doubles) {
            doubles.setSafe(row, number);
            return;
        } else if (vector instanceof Float4Vector floats) {
            floats.setSafe(row, (float) number);
            held = (float) number;
        } else {
            short half = Float16.toFloat16((float) number);
            ((Float2Vector) vector).setSafe(row, half);
            held = Float16.toFloat(half);
        }
        if (Double.isFinite(number) && held != number) {
            require(Double.isFinite(held) && (rounds || (numeral != null && numeral.isSpellingOf((float) held))));
        }
    }

    private static BigDecimal exact(Object value) {
        if (value instanceof BigDecimal decimal) {
            return decimal;
        } else if (value instanceof Numeral numeral) {
            return numeral.exact();
        } else if (value instanceof Long integer) {
            return BigDecimal.valueOf(integer);
        }
        double number = ((Number) value).doubleValue();
        require(Double.isFinite(number));
        return number == Math.rint(number) ? new BigDecimal(number) : new BigDecimal(Texts.of(value));
    }

    private static void require(boolean exact) {
        if (!exact) {
            throw new ArithmeticException();
        }
    }
}
