package dev.sarissa.internal.filter;

import dev.sarissa.types.ColumnTypes;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Duration;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;

/**
 * What a filter needs to know of an Arrow type.
 *
 * @param unit what a stored 1 stands for: a number, or seconds for the families of time
 */
record ValueType(Family family, Layout layout, BigDecimal unit) implements Serializable {
    private static final int LONG_DIGITS = 18;

    /** Types can be compared with each other if they are of one family. */
    enum Family {
        BOOLEAN("booleans", "TRUE"),
        NUMBER("numbers", "42"),
        TEXT("strings", "'text'"),
        BINARY("binary values", "X'00ff'"),
        DATE("dates", "DATE '2024-01-31'"),
        TIMESTAMP("timestamps", "TIMESTAMP '2024-01-31 12:00:00'"),
        ZONED_TIMESTAMP("timestamps", "TIMESTAMPTZ '2024-01-31 12:00:00+01:00'"),
        TIME("times of day", "TIME '12:00:00'"),
        DURATION("durations", "another column of durations"),
        NULL("only nulls", "NULL"),
        OTHER("values with no order", "IS NULL");

        private final String description;
        private final String example;

        Family(String description, String example) {
            this.description = description;
            this.example = example;
        }

        String description() {
            return description;
        }

        String example() {
            return example;
        }

        boolean isLike(Family other) {
            return this == other ? this != OTHER : isCalendar() && other.isCalendar();
        }

        private boolean isCalendar() {
            return this == DATE || this == TIMESTAMP || this == ZONED_TIMESTAMP;
        }
    }

    /** How values become keys. */
    enum Layout {
        BIT,
        /** Any whole number that a long holds. */
        SIGNED,
        UNSIGNED_64,
        /** 16 or 32 bits. */
        FLOAT,
        DOUBLE,
        WIDE_DECIMAL,
        BYTES,
        NONE
    }

    static ValueType of(ArrowType type) {
        if (type instanceof ArrowType.Int integer) {
            boolean beyondLong = !integer.getIsSigned() && integer.getBitWidth() == Long.SIZE;
            return plain(Family.NUMBER, beyondLong ? Layout.UNSIGNED_64 : Layout.SIGNED);
        } else if (type instanceof ArrowType.FloatingPoint real) {
            return plain(
                    Family.NUMBER, real.getPrecision() == FloatingPointPrecision.DOUBLE ? Layout.DOUBLE : Layout.FLOAT);
        } else if (type instanceof ArrowType.Decimal decimal) {
            Layout layout = decimal.getPrecision() <= LONG_DIGITS ? Layout.SIGNED : Layout.WIDE_DECIMAL;
            return new ValueType(Family.NUMBER, layout, BigDecimal.valueOf(1, decimal.getScale()));
        } else if (type instanceof ArrowType.Timestamp timestamp) {
            return timed(timestamp.getTimezone() == null ? Family.TIMESTAMP : Family.ZONED_TIMESTAMP, type);
        }
        return switch (type.getTypeID()) {
            case Date -> timed(Family.DATE, type);
            case Time -> timed(Family.TIME, type);
            case Duration -> timed(Family.DURATION, type);
            case Bool -> plain(Family.BOOLEAN, Layout.BIT);
            case Utf8, LargeUtf8 -> plain(Family.TEXT, Layout.BYTES);
            case Binary, LargeBinary, FixedSizeBinary -> plain(Family.BINARY, Layout.BYTES);
            case Null -> plain(Family.NULL, Layout.NONE);
            default -> plain(Family.OTHER, Layout.NONE);
        };
    }

    private static ValueType plain(Family family, Layout layout) {
        return new ValueType(family, layout, BigDecimal.ONE);
    }

    private static ValueType timed(Family family, ArrowType type) {
        BigDecimal seconds = BigDecimal.valueOf(ColumnTypes.tickNanos(type), Literals.NANO_DIGITS);
        return new ValueType(family, Layout.SIGNED, seconds.stripTrailingZeros());
    }

    boolean isFloat() {
        return layout == Layout.FLOAT || layout == Layout.DOUBLE;
    }

    boolean hasLongKeys() {
        return switch (layout) {
            case BIT, SIGNED, UNSIGNED_64, FLOAT, DOUBLE -> true;
            case WIDE_DECIMAL, BYTES, NONE -> false;
        };
    }
}
