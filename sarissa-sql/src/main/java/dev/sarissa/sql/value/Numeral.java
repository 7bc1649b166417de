package dev.sarissa.sql.value;

import com.fasterxml.jackson.core.io.NumberInput;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * A finite number as it was written, so that nothing is rounded before its column's type is known.
 *
 * @param text an optional minus, digits with an optional point, and an optional exponent
 * @param point the position of the point in it, or -1
 */
public record Numeral(String text, int point, boolean hasExponent) {
    private static final int EXACT_DOUBLE_DIGITS = 15;
    private static final int PRINTED_DOUBLE_DIGITS = 17;
    private static final int SCALE_MAX = 1000;
    private static final String SPACES = " \u00a0\u202f\u2009'\u2019";
    private static final Pattern EXPONENT = Pattern.compile("[eE][-+]?\\d+");
    private static final Pattern POINT_GROUPS = groups(',', '.');
    private static final Pattern COMMA_GROUPS = groups('.', ',');

    public Numeral(String text) {
        // Whatever follows the last run of digits, which begins after the point or the first character, is an exponent.
        this(text, text.indexOf('.'), skipDigits(text, Math.max(1, text.indexOf('.') + 1)) < text.length());
    }

    /** Matches groups of three digits, and also the groups of two that India puts before the last three. */
    private static Pattern groups(char group, char decimal) {
        return Pattern.compile(
                "(?:[1-9]\\d{0,2}([%s%s])\\d{3}(?:\\1\\d{3}){0,20}|[1-9]\\d?(?:[%1$s]\\d\\d){1,9}[%1$s]\\d{3})(?:[%s]\\d+)?"
                        .formatted(group, SPACES, decimal));
    }

    /** Reads stripped text with a decimal mark, and any grouped digits or accountant's negative. Null if it is no number. */
    public static @Nullable Numeral parse(String text, char mark) {
        if (isPlain(text, text.startsWith("-") ? 1 : 0, mark)) {
            return new Numeral(text.replace(mark, '.'));
        }
        String sign = "-";
        String digits;
        if (text.startsWith("-") || text.startsWith("\u2212")) {
            digits = text.substring(1);
        } else if (text.endsWith("-") || (text.startsWith("(") && text.endsWith(")"))) {
            digits = text.substring(text.endsWith(")") ? 1 : 0, text.length() - 1);
        } else {
            sign = "";
            digits = text.startsWith("+") ? text.substring(1) : text;
        }
        // Words and dates are spared the patterns, which are slow to refuse them.
        int firstGroup = skipDigits(digits, 0);
        Pattern groups = mark == '.' ? POINT_GROUPS : COMMA_GROUPS;
        boolean grouped =
                firstGroup > 0 && firstGroup <= 3 && groups.matcher(digits).matches();
        boolean matches = grouped || isPlain(digits, 0, mark);
        // The mark becomes a point. The other characters have no replacement, so they go.
        return matches ? new Numeral(sign + StringUtils.replaceChars(digits, mark + ".," + SPACES, ".")) : null;
    }

    private static boolean isPlain(String text, int start, char mark) {
        int whole = skipDigits(text, start);
        boolean hasMark = whole < text.length() && text.charAt(whole) == mark;
        int end = hasMark ? skipDigits(text, whole + 1) : whole;
        boolean hasDigits = end - start > (hasMark ? 1 : 0);
        if (hasDigits && end < text.length() && text.charAt(end) > '9') {
            return EXPONENT.matcher(text.substring(end)).matches();
        }
        return hasDigits && end == text.length();
    }

    private static int skipDigits(String text, int start) {
        int end = start;
        while (end < text.length() && text.charAt(end) >= '0' && text.charAt(end) <= '9') {
            end++;
        }
        return end;
    }

    /** Whether stripped text is a number with either decimal mark. */
    public static boolean isNumber(String text) {
        return parse(text, '.') != null || parse(text, ',') != null;
    }

    /** Returns the value of a spelling of NaN or infinity, or null for other text. */
    public static @Nullable Double parseNonFinite(String text) {
        return switch (text.length() > 9 ? "" : text.toLowerCase(Locale.ROOT)) {
            case "nan" -> Double.NaN;
            case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
            case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
            default -> null;
        };
    }

    /** Whether the text would not survive as a number: an id with leading zeros, or a telephone number. */
    public static boolean isIdentifier(String text) {
        boolean phone = text.startsWith("+") && text.length() > 7 && !text.contains(".") && !text.contains(",");
        return (phone || text.startsWith("0")) && skipDigits(text, 1) > 1;
    }

    /** Whether it is written with neither a point nor an exponent. */
    public boolean isInteger() {
        return point < 0 && !hasExponent;
    }

    /** Whether it is an integer that a BIGINT holds. */
    public boolean fitsLong() {
        return isInteger() && (text.length() < 19 || (text.length() < 21 && new BigInteger(text).bitLength() < 64));
    }

    /** Whether it is what someone would write for a double: reading it as one loses no digit that was meant. */
    public boolean fitsDouble() {
        if ((point < 0 ? text.length() : point) <= EXACT_DOUBLE_DIGITS && text.length() < 100 && !hasExponent) {
            // Short text has few digits. In longer text, those from the first that is not 0 count.
            int first = text.length() <= PRINTED_DOUBLE_DIGITS ? -1 : StringUtils.indexOfAny(text, "123456789");
            if (first < 0 || text.length() - first - (point > first ? 1 : 0) <= PRINTED_DOUBLE_DIGITS) {
                return true;
            }
        }
        try {
            double nearest = nearestDouble();
            BigDecimal written = exact();
            int precision = written.stripTrailingZeros().precision();
            return (hasExponent && nearest != 0 && Double.isFinite(nearest) && precision <= PRINTED_DOUBLE_DIGITS)
                    || written.compareTo(new BigDecimal(nearest, new MathContext(isInteger() ? 0 : precision))) == 0;
        } catch (NumberFormatException outOfRange) {
            return false;
        }
    }

    /** Whether it is what someone would write for this finite float, which does not equal it. */
    boolean isSpellingOf(float held) {
        BigDecimal written = exact().stripTrailingZeros();
        BigDecimal rounded = new BigDecimal(held, new MathContext(written.precision(), RoundingMode.HALF_EVEN));
        return (written.scale() > 0 || hasExponent)
                && (written.compareTo(rounded) == 0 || written.compareTo(new BigDecimal(Float.toString(held))) == 0);
    }

    /** Jackson's fast parser rounds as the JDK's does. */
    double nearestDouble() {
        return NumberInput.parseDouble(text, true);
    }

    /** Throws NumberFormatException if it has so many digits, or so large an exponent, that no column could hold it. */
    BigDecimal exact() {
        BigDecimal value = text.length() <= SCALE_MAX ? new BigDecimal(text) : null;
        if (value == null || Math.abs((long) value.scale()) > SCALE_MAX) {
            throw new NumberFormatException();
        }
        return value;
    }

    @Override
    public String toString() {
        return text;
    }
}
