package dev.sarissa.internal.filter;

import java.math.BigDecimal;
import java.time.LocalTime;
import java.time.OffsetDateTime;

/** A constant, before it is fitted to the type of the column that it is compared with. */
sealed interface Literal extends Operand {
    Literal NULL = new Null();

    /** SQL's NULL. */
    record Null() implements Literal {}

    /** TRUE or FALSE. */
    record Bool(boolean value) implements Literal {}

    /**
     * A finite number.
     *
     * @param isDouble whether SQL takes it for a DOUBLE, as in {@code 1e-1}. A 32-bit float column is widened to meet
     *     such a number; any other number is rounded to the column's width
     */
    record Numeric(BigDecimal value, boolean isDouble) implements Literal {}

    /** NaN or an infinity, which only floats are compared with. */
    record NonFinite(double value) implements Literal {}

    /** A string. It is read as a date, a timestamp, a time, bytes, a UUID, NaN or an infinity to suit the column. */
    record Text(String value) implements Literal {}

    /** Bytes, which are never changed. */
    @SuppressWarnings("ArrayRecordComponent") // Literals are not compared with equals.
    record Binary(byte[] value) implements Literal {}

    /** A date or a timestamp. As in SQL, its offset counts only against a column that has a time zone. */
    record Moment(OffsetDateTime value) implements Literal {}

    /** A time of day. */
    record Time(LocalTime value) implements Literal {}
}
