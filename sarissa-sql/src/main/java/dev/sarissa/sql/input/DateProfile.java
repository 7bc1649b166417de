package dev.sarissa.sql.input;

import dev.sarissa.sql.value.DateOrder;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.TimeText;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoField;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** Reads a column's dates in both orders, to learn which one it uses and how precise they are. */
final class DateProfile {
    private final @Nullable DateOrder given;
    private @Nullable ExampleField notDayFirst;
    private @Nullable ExampleField notMonthFirst;
    private @Nullable ExampleField twoWays;
    private @Nullable ExampleField shortYear;
    private boolean ordered;
    private boolean times;
    private boolean zones;
    private boolean nanos;

    DateProfile(@Nullable DateOrder given) {
        this.given = given;
    }

    /** Returns false if the text is no date. */
    boolean observe(String text, long line) {
        TimeText.Reading dayFirst = TimeText.parse(text, DateOrder.DMY);
        TimeText.Reading monthFirst =
                dayFirst == null || dayFirst.ordered() ? TimeText.parse(text, DateOrder.MDY) : dayFirst;
        TimeText.Reading date = dayFirst != null ? dayFirst : monthFirst;
        // 1.2.10 is a version.
        if (date == null || (date.shortYear() && text.length() < 8 && text.contains("."))) {
            return false;
        }
        if (dayFirst == null) {
            notDayFirst = ExampleField.first(notDayFirst, text, line);
        } else if (monthFirst == null) {
            notMonthFirst = ExampleField.first(notMonthFirst, text, line);
        } else if (!dayFirst.equals(monthFirst)) {
            twoWays = ExampleField.first(twoWays, text, line);
        }
        if (date.shortYear()) {
            shortYear = ExampleField.first(shortYear, text, line);
        }
        ordered |= date.ordered() || date.shortYear();
        zones |= date.value() instanceof Instant;
        if (!(date.value() instanceof LocalDate)) {
            times = true;
            nanos |= date.value().get(ChronoField.NANO_OF_SECOND) % 1000 != 0;
        }
        return true;
    }

    ArrowType type() {
        return times
                ? new ArrowType.Timestamp(nanos ? TimeUnit.NANOSECOND : TimeUnit.MICROSECOND, zones ? Fields.UTC : null)
                : Fields.DATE;
    }

    /** Whether reading the dates takes an order that the user did not give. */
    boolean needsOrder() {
        return ordered && given == null;
    }

    DateOrder order() {
        return given != null ? given : notDayFirst != null ? DateOrder.MDY : DateOrder.DMY;
    }

    /** A date whose meaning the column does not settle. */
    @Nullable
    ExampleField ambiguity() {
        if (given != null) {
            return null;
        } else if (shortYear != null) {
            return shortYear;
        } else if (notDayFirst != null) {
            return notMonthFirst;
        }
        return notMonthFirst == null ? twoWays : null;
    }
}
