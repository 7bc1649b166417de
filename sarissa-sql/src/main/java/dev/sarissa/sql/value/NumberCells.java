package dev.sarissa.sql.value;

import dev.sarissa.types.Casts;
import java.math.BigDecimal;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float2Vector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.FloatingPointVector;

/** Writes numbers into numeric vectors, and throws ArithmeticException rather than change one. */
final class NumberCells {
    private NumberCells() {}

    /** Returns false if the value is no number. */
    static boolean write(BaseFixedWidthVector vector, int row, Object value, boolean rounds) {
        if (!(value instanceof Number || value instanceof Numeral)) {
            return false;
        }
        if (vector instanceof FloatingPointVector) {
            writeFloat(vector, row, value, rounds);
        } else if (value instanceof Long integer) {
            require(Casts.set(vector, row, integer));
        } else if (value instanceof Numeral numeral && numeral.fitsLong()) {
            require(Casts.set(vector, row, Long.parseLong(numeral.text())));
        } else {
            require(Casts.set(vector, row, exact(value)));
        }
        return true;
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
