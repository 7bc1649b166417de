package dev.sarissa.sql.value;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads dates and times as people write them. */
public final class TimeText {
    private static final String CLOCK =
            "(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?\\h?(?<half>[ap]m)?";
    private static final String REST = "(?:(?:T|,? +)" + CLOCK + " ?(?<zone>Z|UTC|GMT|[+-]\\d\\d(?::?\\d\\d)?)?)?";
    private static final String WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?";
    private static final Pattern TIME = pattern(CLOCK);
    private static final Pattern YEAR_FIRST =
            pattern("(?<year>\\d{4})(?<mark>[-/.])(?<month>\\d\\d?)\\k<mark>(?<day>\\d\\d?)" + REST);
    private static final Pattern DAY_FIRST =
            pattern("(?<day>\\d\\d?)(?<mark>[-/.])(?<month>\\d\\d?)\\k<mark>(?<year>\\d{4}|\\d\\d)" + REST);
    private static final Pattern MONTH_FIRST =
            pattern("(?<month>\\d\\d?)(?<mark>[-/])(?<day>\\d\\d?)\\k<mark>(?<year>\\d{4}|\\d\\d)" + REST);
    private static final Pattern DAY_THEN_NAME = pattern(WEEKDAY
            + "(?<day>\\d\\d?)(?:st|nd|rd|th|\\.)?[- ](?<month>[a-z]{3,9})[.,]?[- ](?<year>\\d{4}|\\d\\d)" + REST);
    private static final Pattern NAME_THEN_DAY =
            pattern(WEEKDAY + "(?<month>[a-z]{3,9})\\.? (?<day>\\d\\d?)(?:st|nd|rd|th)?,? (?<year>\\d{4})" + REST);
    private static final List<Pattern> DMY_FORMS = List.of(YEAR_FIRST, DAY_FIRST, DAY_THEN_NAME, NAME_THEN_DAY);
    private static final List<Pattern> MDY_FORMS = List.of(YEAR_FIRST, MONTH_FIRST, DAY_THEN_NAME, NAME_THEN_DAY);
    private static final String ISO_SHAPE = "0000-00-00T00:00:00.000000000";
    private static final int LENGTH_MAX = 64;
    private static final int FIRST_SHORT_YEAR_OF_1900S = 69;

    private TimeText() {}

    private static Pattern pattern(String regex) {
        return Pattern.compile(regex, Pattern.CASE_INSENSITIVE);
    }

    /**
     * A date that was read.
     *
     * @param value a LocalDate, a LocalDateTime, or an Instant if the text gave an offset
     * @param ordered whether the reading depends on the {@link DateOrder}
     * @param shortYear whether the century was assumed, as POSIX does: 1969 to 2068
     */
    public record Reading(Temporal value, boolean ordered, boolean shortYear) {}

    /** Returns the date, with any time, that stripped {@code text} spells, or null if it spells none. */
    public static @Nullable Reading parse(String text, DateOrder order) {
        if (text.length() < 6 || text.length() > LENGTH_MAX) {
            return null;
        }
        Temporal iso = plainIso(text);
        if (iso != null) {
            return new Reading(iso, false, false);
        }
        for (Pattern form : order == DateOrder.DMY ? DMY_FORMS : MDY_FORMS) {
            Matcher match = form.matcher(text);
            if (match.matches()) {
                try {
                    boolean ordered = form.equals(DAY_FIRST) || form.equals(MONTH_FIRST);
                    return new Reading(
                            moment(match), ordered, match.group("year").length() == 2);
                } catch (DateTimeException noSuchDate) {
                    return null;
                }
            }
        }
        return null;
    }

    /** Reads the commonest spellings many times faster than a pattern can. */
    private static @Nullable Temporal plainIso(String text) {
        boolean utc = text.endsWith("Z");
        int length = text.length() - (utc ? 1 : 0);
        if ((length != 10 || utc) && (length < 19 || length == 20 || length > ISO_SHAPE.length())) {
            return null;
        }
        for (int i = 0; i < length; i++) {
            char c = text.charAt(i);
            char shape = ISO_SHAPE.charAt(i);
            if (shape == '0' ? c < '0' || c > '9' : c != shape && !(shape == 'T' && c == ' ')) {
                return null;
            }
        }
        try {
            LocalDate date = LocalDate.of(digits(text, 0, 4), digits(text, 5, 7), digits(text, 8, 10));
            if (length == 10) {
                return date;
            }
            int nanos = length == 19 ? 0 : digits(text, 20, length) * (int) Math.pow(10, ISO_SHAPE.length() - length);
            LocalDateTime time = date.atTime(digits(text, 11, 13), digits(text, 14, 16), digits(text, 17, 19), nanos);
            return utc ? time.toInstant(ZoneOffset.UTC) : time;
        } catch (DateTimeException noSuchDate) {
            return null;
        }
    }

    private static int digits(String text, int start, int end) {
        int value = 0;
        for (int i = start; i < end; i++) {
            value = 10 * value + text.charAt(i) - '0';
        }
        return value;
    }

    static @Nullable LocalTime parseTime(String text) {
        Matcher match = TIME.matcher(text);
        try {
            return match.matches() ? time(match) : null;
        } catch (DateTimeException noSuchTime) {
            return null;
        }
    }

    private static Temporal moment(Matcher match) {
        int year = Integer.parseInt(match.group("year"));
        if (match.group("year").length() == 2) {
            year += year >= FIRST_SHORT_YEAR_OF_1900S ? 1900 : 2000;
        }
        LocalDate date = LocalDate.of(year, month(match.group("month")), Integer.parseInt(match.group("day")));
        if (match.group("hour") == null) {
            return date;
        }
        LocalDateTime local = date.atTime(time(match));
        String zone = match.group("zone");
        if (zone == null) {
            return local;
        }
        return local.toInstant(Character.isLetter(zone.charAt(0)) ? ZoneOffset.UTC : ZoneOffset.of(zone));
    }

    private static int month(String text) {
        if (Character.isDigit(text.charAt(0))) {
            return Integer.parseInt(text);
        }
        for (Month month : Month.values()) {
            if (month.name().regionMatches(true, 0, text, 0, text.length())) {
                return month.getValue();
            }
        }
        throw new DateTimeException(text);
    }

    private static LocalTime time(Matcher match) {
        int hour = Integer.parseInt(match.group("hour"));
        String half = match.group("half");
        if (half != null) {
            if (hour > 12) {
                throw new DateTimeException(half);
            }
            hour = hour % 12 + (half.equalsIgnoreCase("pm") ? 12 : 0);
        }
        String second = match.group("second");
        String fraction = match.group("fraction");
        return LocalTime.of(
                hour,
                Integer.parseInt(match.group("minute")),
                second == null ? 0 : Integer.parseInt(second),
                fraction == null ? 0 : Integer.parseInt((fraction + "00000000").substring(0, 9)));
    }
}
