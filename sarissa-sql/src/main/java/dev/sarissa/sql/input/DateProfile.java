package dev.sarissa.sql.input;

import dev.sarissa.sql.value.DateOrder;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.Texts;
import dev.sarissa.sql.value.TimeText;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoField;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Reads a column's dates in both orders, to learn which one it uses and how precise they are. */
final class DateProfile {
    private final Sightings onlyMonthFirst = new Sightings();
    private final Sightings onlyDayFirst = new Sightings();
    private final Sightings twoWays = new Sightings();
    private final Sightings shortYears = new Sightings();
    private boolean times;
    private boolean zones;
    private boolean nanos;
    boolean needsOrder;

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
        if (!date.equals(dayFirst) || !date.equals(monthFirst)) {
            (dayFirst == null ? onlyMonthFirst : monthFirst == null ? onlyDayFirst : twoWays).add(text, line);
        }
        if (date.shortYear()) {
            shortYears.add(text, line);
        }
        needsOrder |= date.needsOrder();
        zones |= date.value() instanceof Instant;
        if (!(date.value() instanceof LocalDate)) {
            times = true;
            nanos |= date.value().get(ChronoField.NANO_OF_SECOND) % 1000 != 0;
        }
        return true;
    }

    ArrowType type() {
        TimeUnit unit = nanos ? TimeUnit.NANOSECOND : TimeUnit.MICROSECOND;
        return times ? new ArrowType.Timestamp(unit, zones ? Fields.UTC : null) : Fields.DATE;
    }

    DateOrder order() {
        return onlyMonthFirst.any() ? DateOrder.MDY : DateOrder.DMY;
    }

    /** The dates whose meaning the column does not settle. */
    Sightings ambiguous() {
        if (mixesOrders()) {
            return onlyDayFirst;
        }
        return shortYears.any() || !lacksOrder() ? shortYears : twoWays;
    }

    /** Why the first {@link #ambiguous} date is so, and what settles it. */
    String doubt() {
        String date = Texts.quote(ambiguous().text);
        if (mixesOrders()) {
            return "%s has the day first, but %s on line %d has the month first. Write the dates in one order"
                    .formatted(date, Texts.quote(onlyMonthFirst.text), onlyMonthFirst.line);
        } else if (!shortYears.any()) {
            return "the order of day and month in %s is not clear. Give --date-order dmy or mdy".formatted(date);
        }
        String also = lacksOrder() ? ", nor is the order of day and month" : "";
        String orders = lacksOrder() ? "dmy or mdy" : onlyMonthFirst.any() ? "mdy" : "dmy";
        return "%s has a two-digit year, so the century is not clear%s. ".formatted(date, also)
                + "Give --date-order %s to read the last part as a year from 1969 to 2068".formatted(orders);
    }

    private boolean mixesOrders() {
        return onlyDayFirst.any() && onlyMonthFirst.any();
    }

    private boolean lacksOrder() {
        return twoWays.any() && !onlyDayFirst.any() && !onlyMonthFirst.any();
    }
}
