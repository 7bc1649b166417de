package dev.sarissa.internal.filter;

import java.io.Serializable;
import java.math.BigDecimal;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;

/**
 * What a filter needs to know of an Arrow type.
 *
 * @param unit what a stored 1 stands for: a number, or seconds for the families of time
 */
record ValueType(Family family, Layout layout, BigDecimal unit) implements Serializable {
    private static final int LONG_DIGITS = 18;
    private static final BigDecimal SECONDS_PER_DAY = BigDecimal.valueOf(86_400);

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
        } else if (type instanceof ArrowType.Date date) {
            return date.getUnit() == DateUnit.DAY
                    ? new ValueType(Family.DATE, Layout.SIGNED, SECONDS_PER_DAY)
                    : timed(Family.DATE, TimeUnit.MILLISECOND);
        } else if (type instanceof ArrowType.Timestamp timestamp) {
            return timed(
                    timestamp.getTimezone() == null ? Family.TIMESTAMP : Family.ZONED_TIMESTAMP, timestamp.getUnit());
        } else if (type instanceof ArrowType.Time time) {
            return timed(Family.TIME, time.getUnit());
        } else if (type instanceof ArrowType.Duration duration) {
            return timed(Family.DURATION, duration.getUnit());
        }
        return switch (type.getTypeID()) {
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

    private static ValueType timed(Family family, TimeUnit unit) {
        int digits = switch (unit) {
            case SECOND -> 0;
            case MILLISECOND -> 3;
            case MICROSECOND -> 6;
            case NANOSECOND -> 9;
        };
        return new ValueType(family, Layout.SIGNED, BigDecimal.valueOf(1, digits));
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
