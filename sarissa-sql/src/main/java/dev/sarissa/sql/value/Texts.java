package dev.sarissa.sql.value;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.lang3.CharUtils;

/** Values as text, and text made safe for a terminal. */
public final class Texts {
    private static final int QUOTED_LENGTH_MAX = 60;

    private Texts() {}

    /** Spells a value so that reading the text back into the same type gives the same value. */
    public static String of(Object value) {
        if (value instanceof String || value instanceof Numeral) {
            return value.toString();
        } else if (value instanceof Double number) {
            return withoutNeedlessExponent(NumberOutput.toString(number, true));
        } else if (value instanceof Float number) {
            return withoutNeedlessExponent(NumberOutput.toString(number, true));
        } else if (value instanceof BigDecimal number) {
            return number.toPlainString();
        } else if (value instanceof byte[] bytes) {
            return Base64.getEncoder().encodeToString(bytes);
        } else if (value instanceof LocalDateTime time) {
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
        } else if (value instanceof LocalTime time) {
            return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
        } else if (value instanceof List || value instanceof Map) {
            return JsonValues.text(value);
        }
        return value.toString();
    }

    private static String withoutNeedlessExponent(String number) {
        int mark = number.indexOf('E');
        int exponent = mark < 0 ? 0 : Integer.parseInt(number.substring(mark + 1));
        if (mark < 0 || exponent < -6 || exponent > 14) {
            return number;
        }
        String plain = new BigDecimal(number).stripTrailingZeros().toPlainString();
        return plain.indexOf('.') < 0 ? plain + ".0" : plain;
    }

    /** A value in quotes, cut to a length that suits a message. */
    public static String quote(Object value) {
        return "'" + printable(shorten(of(value), QUOTED_LENGTH_MAX)) + "'";
    }

    /** Cuts text to at most {@code length} code points, the last of which is then an ellipsis. */
    public static String shorten(String text, int length) {
        if (text.length() <= length || text.codePointCount(0, text.length()) <= length) {
            return text;
        }
        return text.substring(0, text.offsetByCodePoints(0, length - 1)) + "…";
    }

    /** Replaces each character that could steer a terminal with an escape. */
    public static String printable(String text) {
        StringBuilder safe = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            switch (c) {
                case '\n' -> safe.append("\\n");
                case '\r' -> safe.append("\\r");
                case '\t' -> safe.append("\\t");
                default -> safe.append(isControl(c) ? CharUtils.unicodeEscaped(c) : CharUtils.toString(c));
            }
        }
        return safe.toString();
    }

    /** Whether a character is a control code, a line separator or an override of writing direction. */
    static boolean isControl(int c) {
        return Character.isISOControl(c) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    }

    /** Strips white space, also the non-breaking and zero-width kinds that {@link String#strip} leaves. */
    public static String strip(String text) {
        int start = 0;
        int end = text.length();
        while (start < end && isSpace(text.charAt(start))) {
            start++;
        }
        while (start < end && isSpace(text.charAt(end - 1))) {
            end--;
        }
        return text.substring(start, end);
    }

    private static boolean isSpace(char c) {
        return (c <= ' ' || c >= 0x80)
                && (Character.isWhitespace(c) || Character.isSpaceChar(c) || c == 0x200b || c == 0xfeff);
    }

    /** A count with its noun, such as "1 row" or "1,024 rows". */
    public static String count(long count, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
    }
}
