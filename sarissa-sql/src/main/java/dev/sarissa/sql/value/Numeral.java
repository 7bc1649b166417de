package dev.sarissa.sql.value;

import com.fasterxml.jackson.core.io.NumberInput;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/** A finite number as it was written, so that nothing is rounded before its column's type is known. */
public final class Numeral {
    private static final int EXACT_DOUBLE_DIGITS = 15;
    private static final int PRINTED_DOUBLE_DIGITS = 17;
    private static final int SCALE_MAX = 1000;

    private final String text;
    private final int point;
    private final boolean hasExponent;

    /** The digits before any exponent, from the first that is not zero. */
    private final int digits;

    /** Takes an optional minus, digits with an optional point, and an optional exponent. */
    public Numeral(String text) {
        int pointAt = -1;
        int count = 0;
        int end = 0;
        for (; end < text.length() && text.charAt(end) <= '9'; end++) {
            char c = text.charAt(end);
            if (c > '0' || (c == '0' && count > 0)) {
                count++;
            } else if (c == '.') {
                pointAt = end;
            }
        }
        this.text = text;
        point = pointAt;
        hasExponent = end < text.length();
        digits = count;
    }

    public String text() {
        return text;
    }

    /** The position of the point in its text, or -1. */
    public int point() {
        return point;
    }

    /** Whether it is written with neither a point nor an exponent. */
    public boolean isInteger() {
        return point < 0 && !hasExponent;
    }

    public boolean hasExponent() {
        return hasExponent;
    }

    /** Whether it is an integer that a BIGINT holds. */
    public boolean fitsLong() {
        return isInteger() && (text.length() < 19 || (text.length() < 21 && new BigInteger(text).bitLength() < 64));
    }

    /** Whether it is what someone would write for a double: reading it as one loses no digit that was meant. */
    public boolean fitsDouble() {
        boolean modest = (point < 0 ? text.length() : point) <= EXACT_DOUBLE_DIGITS && text.length() < 100;
        if (modest && !hasExponent() && digits <= PRINTED_DOUBLE_DIGITS) {
            return true;
        }
        double nearest = nearestDouble();
        if (!Double.isFinite(nearest)) {
            return false;
        }

        try {
            BigDecimal written = exact();
            int precision = written.stripTrailingZeros().precision();
            if (hasExponent() && nearest != 0 && precision <= PRINTED_DOUBLE_DIGITS) {
                return true;
            }
            BigDecimal held = new BigDecimal(nearest);
            return written.compareTo(isInteger() ? held : held.round(new MathContext(precision))) == 0;
        } catch (BadValueException outOfRange) {
            return false;
        }
    }

    /** Whether it is what someone would write for this finite float, which does not equal it. */
    boolean isSpellingOf(float held) {
        if (isInteger()) {
            return false;
        }
        BigDecimal written = exact().stripTrailingZeros();
        if (written.scale() <= 0 && !hasExponent()) {
            return false;
        }
        BigDecimal rounded = new BigDecimal(held).round(new MathContext(written.precision(), RoundingMode.HALF_EVEN));
        return written.compareTo(rounded) == 0 || written.compareTo(new BigDecimal(Float.toString(held))) == 0;
    }

    /** Jackson's fast parser rounds as the JDK's does. */
    double nearestDouble() {
        return NumberInput.parseDouble(text, true);
    }

    BigDecimal exact() {
        try {
            if (text.length() <= SCALE_MAX) {
                BigDecimal value = new BigDecimal(text);
                if (Math.abs((long) value.scale()) <= SCALE_MAX) {
                    return value;
                }
            }
        } catch (NumberFormatException hugeExponent) {
            // Reported below, like any other number beyond the limit.
        }
        throw new BadValueException(Texts.quote(text) + " is out of range");
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Numeral numeral && text.equals(numeral.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    @Override
    public String toString() {
        return text;
    }
}
