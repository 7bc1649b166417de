package dev.sarissa.sql.input;

import dev.sarissa.sql.value.DateOrder;
import dev.sarissa.sql.value.Fields;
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
        if (shortYears.any() || onlyMonthFirst.any()) {
            return shortYears.any() ? shortYears : onlyDayFirst;
        }
        return onlyDayFirst.any() ? new Sightings() : twoWays;
    }
}
