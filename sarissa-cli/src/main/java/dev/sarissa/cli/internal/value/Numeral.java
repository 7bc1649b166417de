package dev.sarissa.cli.internal.value;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;

/**
 * A finite number as it was written, so that nothing is rounded before its column's type is known.
 *
 * @param text an optional minus, digits with an optional point, and an optional exponent
 */
public record Numeral(String text) {
    private static final int EXACT_DOUBLE_DIGITS = 15;
    private static final int PRINTED_DOUBLE_DIGITS = 17;
    private static final int SCALE_MAX = 1000;

    /** Whether it is written with neither a point nor an exponent. */
    public boolean isInteger() {
        return text.indexOf('.') < 0 && !hasExponent();
    }

    public boolean hasExponent() {
        return text.indexOf('e') >= 0 || text.indexOf('E') >= 0;
    }

    /** Whether it is an integer that a BIGINT holds. */
    public boolean fitsLong() {
        return isInteger() && (text.length() < 19 || (text.length() < 21 && new BigInteger(text).bitLength() < 64));
    }

    /** Whether it is what someone would write for a double: reading it as one loses no digit that was meant. */
    public boolean fitsDouble() {
        int point = text.indexOf('.');
        boolean modest = (point < 0 ? text.length() : point) <= EXACT_DOUBLE_DIGITS && text.length() < 100;
        if (modest && !hasExponent() && digits() <= PRINTED_DOUBLE_DIGITS) {
            return true;
        }
        double nearest = Double.parseDouble(text);
        if (!Double.isFinite(nearest)) {
            return false;
        }

        try {
            BigDecimal written = exact();
            int digits = written.stripTrailingZeros().precision();
            if (hasExponent() && nearest != 0 && digits <= PRINTED_DOUBLE_DIGITS) {
                return true;
            }
            BigDecimal held = new BigDecimal(nearest);
            return written.compareTo(isInteger() ? held : held.round(new MathContext(digits))) == 0;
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

    /** Counts the digits from the first that is not zero. */
    private int digits() {
        int digits = 0;
        for (int i = 0; i < text.length() && text.charAt(i) != 'e' && text.charAt(i) != 'E'; i++) {
            char c = text.charAt(i);
            if (c > '0' || (c == '0' && digits > 0)) {
                digits++;
            }
        }
        return digits;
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
    public String toString() {
        return text;
    }
}
