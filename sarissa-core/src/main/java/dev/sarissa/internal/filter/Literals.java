package dev.sarissa.internal.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.InvalidInputException;
import dev.sarissa.types.Extensions;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Fits literals to the types of columns. */
final class Literals {
    static final int NANO_DIGITS = 9;

    private Literals() {}

    /**
     * Where a literal lies among the whole-number keys of a type.
     *
     * @param atLeast the lowest key that is not below it
     * @param above the lowest key that is above it; the same, if no key equals it
     */
    record Place(BigInteger atLeast, BigInteger above) {
        static Place of(long key) {
            return new Place(BigInteger.valueOf(key), BigInteger.valueOf(key).add(BigInteger.ONE));
        }
    }

    static Place place(Reference column, Literal literal) {
        ValueType type = column.type();
        if (type.isFloat()) {
            return Place.of(LongKeys.of(floatValue(column, literal)));
        }
        BigDecimal value = exactValue(type.family(), literal);
        if (value == null) {
            throw unlike(column, literal);
        }
        return new Place(
                value.divide(type.unit(), 0, RoundingMode.CEILING).toBigInteger(),
                value.divide(type.unit(), 0, RoundingMode.FLOOR).toBigInteger().add(BigInteger.ONE));
    }

    static byte[] bytes(Reference column, Literal literal) {
        boolean binary = column.type().family() == ValueType.Family.BINARY;
        if (literal instanceof Literal.Text text) {
            if (column.isUuid()) {
                return uuid(column, text.value());
            }
            return binary ? unescape(text.value()) : utf8(text.value());
        }
        if (binary && literal instanceof Literal.Binary bytes) {
            return bytes.value();
        }
        throw unlike(column, literal);
    }

    /** The sign of {@code a - b}, where neither is NULL. */
    static int compare(Literal a, Literal b) {
        if (a instanceof Literal.Text x && b instanceof Literal.Text y) {
            return Arrays.compareUnsigned(utf8(x.value()), utf8(y.value()));
        }
        if (a instanceof Literal.Binary x && b instanceof Literal.Binary y) {
            return Arrays.compareUnsigned(x.value(), y.value());
        }
        ValueType.Family family = family(a instanceof Literal.Text ? b : a);
        BigDecimal x = exactValue(family, a);
        BigDecimal y = exactValue(family, b);
        if (x == null || y == null) {
            throw new InvalidInputException("Cannot compare " + family(a).description() + " with "
                    + family(b).description() + ".");
        }
        return x.compareTo(y);
    }

    /** The nearest float or double. It goes by way of text, since {@link BigDecimal#floatValue} may round twice. */
    static double round(BigDecimal value, boolean toFloat) {
        return toFloat ? Float.parseFloat(value.toString()) : Double.parseDouble(value.toString());
    }

    static byte[] utf8(String text) {
        if (text.codePoints().anyMatch(c -> c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE)) {
            throw new InvalidInputException("The string is not valid Unicode: it has half of a surrogate pair.");
        }
        return text.getBytes(UTF_8);
    }

    private static double floatValue(Reference column, Literal literal) {
        if (literal instanceof Literal.Numeric number) {
            return round(number.value(), column.type().layout() == ValueType.Layout.FLOAT && !number.isDouble());
        }
        Literal typed =
                literal instanceof Literal.Text text ? nonFinite(text.value()).orElse(text) : literal;
        if (typed instanceof Literal.NonFinite special) {
            return special.value();
        }
        throw unlike(column, literal);
    }

    static Optional<Literal> nonFinite(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "nan" -> Optional.of(new Literal.NonFinite(Double.NaN));
            case "inf", "+inf", "infinity", "+infinity" -> Optional.of(new Literal.NonFinite(Double.POSITIVE_INFINITY));
            case "-inf", "-infinity" -> Optional.of(new Literal.NonFinite(Double.NEGATIVE_INFINITY));
            default -> Optional.empty();
        };
    }

    /** The literal as a number or as seconds, or null if it is not of the family. */
    private static @Nullable BigDecimal exactValue(ValueType.Family family, Literal literal) {
        Literal typed = literal instanceof Literal.Text text ? read(family, text) : literal;
        if (!family.isLike(family(typed))) {
            return null;
        } else if (typed instanceof Literal.Numeric number) {
            return number.value();
        } else if (typed instanceof Literal.Bool bool) {
            return bool.value() ? BigDecimal.ONE : BigDecimal.ZERO;
        } else if (typed instanceof Literal.Moment moment) {
            Instant instant = family == ValueType.Family.ZONED_TIMESTAMP
                    ? moment.value().toInstant()
                    : moment.value().toLocalDateTime().toInstant(ZoneOffset.UTC);
            return BigDecimal.valueOf(instant.getEpochSecond()).add(BigDecimal.valueOf(instant.getNano(), NANO_DIGITS));
        } else if (typed instanceof Literal.Time time) {
            return BigDecimal.valueOf(time.value().toNanoOfDay(), NANO_DIGITS);
        }
        return null;
    }

    private static Literal read(ValueType.Family family, Literal.Text text) {
        return switch (family) {
            case DATE -> Times.date(text.value());
            case TIMESTAMP, ZONED_TIMESTAMP -> Times.timestamp(text.value());
            case TIME -> Times.time(text.value());
            case BOOLEAN, NUMBER, TEXT, BINARY, DURATION, NULL, OTHER -> text;
        };
    }

    private static ValueType.Family family(Literal literal) {
        if (literal instanceof Literal.Numeric || literal instanceof Literal.NonFinite) {
            return ValueType.Family.NUMBER;
        } else if (literal instanceof Literal.Text) {
            return ValueType.Family.TEXT;
        } else if (literal instanceof Literal.Bool) {
            return ValueType.Family.BOOLEAN;
        } else if (literal instanceof Literal.Binary) {
            return ValueType.Family.BINARY;
        } else if (literal instanceof Literal.Moment) {
            return ValueType.Family.TIMESTAMP;
        }
        return literal instanceof Literal.Time ? ValueType.Family.TIME : ValueType.Family.NULL;
    }

    private static byte[] uuid(Reference column, String text) {
        byte[] spelled = Extensions.uuidBytes(text);
        byte[] bytes = spelled != null ? spelled : unescape(text);
        if (bytes.length != 2 * Long.BYTES) {
            throw new InvalidInputException(
                    "'%s' holds UUIDs, and this string is none. Write one like '123e4567-e89b-12d3-a456-426614174000'."
                            .formatted(column.name()));
        }
        return bytes;
    }

    /** A string as bytes, where {@code \xff} stands for one byte, as in DuckDB. */
    private static byte[] unescape(String text) {
        byte[] source = utf8(text);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(source.length);
        int at = 0;
        while (at < source.length) {
            if (source[at] != '\\') {
                bytes.write(source[at++]);
            } else if (at + 3 < source.length
                    && source[at + 1] == 'x'
                    && HexFormat.isHexDigit(source[at + 2])
                    && HexFormat.isHexDigit(source[at + 3])) {
                bytes.write(HexFormat.fromHexDigit(source[at + 2]) << 4 | HexFormat.fromHexDigit(source[at + 3]));
                at += 4;
            } else {
                throw new InvalidInputException(
                        "In a binary value a backslash starts a byte, such as \\x00. Write \\x5c for a backslash.");
            }
        }
        return bytes.toByteArray();
    }

    private static InvalidInputException unlike(Reference column, Literal literal) {
        return unlike(
                column,
                literal instanceof Literal.NonFinite
                        ? "NaN or an infinity"
                        : family(literal).description());
    }

    static InvalidInputException unlike(Reference column, String other) {
        ValueType.Family family = column.type().family();
        return new InvalidInputException("Cannot compare '%s', which holds %s, with %s. Use something like %s."
                .formatted(column.name(), family.description(), other, family.example()));
    }
}
