package dev.sarissa.sql.value;

import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads numbers as people write them: with either decimal mark, grouped digits and accountants' negatives. */
public final class NumberText {
    private static final String GROUP_MARKS = " \u00a0\u202f\u2009'\u2019";
    private static final Pattern POINT_GROUPS = groups(',', '.');
    private static final Pattern COMMA_GROUPS = groups('.', ',');

    private NumberText() {}

    /** Matches groups of three digits, and also the groups of two that India puts before the last three. */
    private static Pattern groups(char group, char decimal) {
        return Pattern.compile(
                "(?:[1-9]\\d{0,2}([%s%s])\\d{3}(?:\\1\\d{3}){0,20}|[1-9]\\d?(?:[%1$s]\\d\\d){1,9}[%1$s]\\d{3})(?:[%s]\\d+)?"
                        .formatted(group, GROUP_MARKS, decimal));
    }

    /** Returns the number that stripped {@code text} spells with this decimal mark, or null if it spells none. */
    public static @Nullable Numeral parse(String text, char decimalMark) {
        if (text.isEmpty()) {
            return null;
        }
        char first = text.charAt(0);
        if (decimalMark == '.' && isPlain(text, first == '-' ? 1 : 0, '.')) {
            return new Numeral(text);
        }
        String sign = "-";
        String digits;
        if (first == '-' || first == '\u2212') {
            digits = text.substring(1);
        } else if (first == '(' && text.endsWith(")")) {
            digits = text.substring(1, text.length() - 1);
        } else if (text.endsWith("-")) {
            digits = text.substring(0, text.length() - 1);
        } else {
            sign = "";
            digits = first == '+' ? text.substring(1) : text;
        }
        if (isPlain(digits, 0, decimalMark)) {
            return new Numeral(sign + digits.replace(decimalMark, '.'));
        }
        if (!hasOnlyDigitsAndMarks(digits)
                || !(decimalMark == '.' ? POINT_GROUPS : COMMA_GROUPS)
                        .matcher(digits)
                        .matches()) {
            return null;
        }
        StringBuilder plain = new StringBuilder(sign);
        for (int i = 0; i < digits.length(); i++) {
            char c = digits.charAt(i);
            if (c == decimalMark || isDigit(c)) {
                plain.append(c == decimalMark ? '.' : c);
            }
        }
        return new Numeral(plain.toString());
    }

    /** Whether stripped text is a number with either decimal mark. */
    public static boolean isNumber(String text) {
        return parse(text, '.') != null || parse(text, ',') != null;
    }

    /** Returns the value of a spelling of NaN or infinity, or null for other text. */
    public static @Nullable Double parseNonFinite(String text) {
        if (text.length() < 3 || text.length() > 9 || isDigit(text.charAt(1))) {
            return null;
        }
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "nan" -> Double.NaN;
            case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
            case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
            default -> null;
        };
    }

    /** Whether the text would not survive as a number: an id with leading zeros, or a telephone number. */
    public static boolean isIdentifier(String text) {
        if (text.length() < 2 || !isDigit(text.charAt(1))) {
            return false;
        }
        return text.charAt(0) == '0'
                || (text.charAt(0) == '+' && text.length() > 7 && text.indexOf('.') < 0 && text.indexOf(',') < 0);
    }

    public static boolean startsWithDigit(String text) {
        return !text.isEmpty() && isDigit(text.charAt(0));
    }

    /** Spares words and dates the patterns, which are slow to refuse them. */
    private static boolean hasOnlyDigitsAndMarks(String text) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (!isDigit(c) && c != '.' && c != ',' && GROUP_MARKS.indexOf(c) < 0) {
                return false;
            }
        }
        return true;
    }

    private static boolean isPlain(String text, int start, char decimalMark) {
        int end = skipDigits(text, start);
        int digits = end - start;
        if (end < text.length() && text.charAt(end) == decimalMark) {
            int fraction = end + 1;
            end = skipDigits(text, fraction);
            digits += end - fraction;
        }
        if (digits == 0 || end == text.length()) {
            return digits > 0;
        }
        if (text.charAt(end) != 'e' && text.charAt(end) != 'E') {
            return false;
        }
        int exponent = text.startsWith("-", end + 1) || text.startsWith("+", end + 1) ? end + 2 : end + 1;
        return exponent < text.length() && skipDigits(text, exponent) == text.length();
    }

    private static int skipDigits(String text, int start) {
        int end = start;
        while (end < text.length() && isDigit(text.charAt(end))) {
            end++;
        }
        return end;
    }

    private static boolean isDigit(char c) {
        return c >= '0' && c <= '9';
    }
}
