package dev.sarissa.sql.value;

import static java.lang.Integer.parseInt;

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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads dates and times as people write them. */
public final class TimeText {
    private static final String CLOCK =
            "(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?\\h?(?<half>[ap]m)?";
    private static final String REST = "(?:(?:T|,? +)" + CLOCK + " ?(?<zone>Z|UTC|GMT|[+-]\\d\\d(?::?\\d\\d)?)?)?";
    private static final String WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?";
    private static final String YEAR = "(?<year>\\d{4}|\\d\\d)";
    private static final Pattern TIME = Pattern.compile(CLOCK, Pattern.CASE_INSENSITIVE);
    private static final Pattern DAY_FIRST = form("(?<day>\\d\\d?)([-/.])(?<month>\\d\\d?)\\2" + YEAR);
    private static final Pattern MONTH_FIRST = form("(?<month>\\d\\d?)([-/])(?<day>\\d\\d?)\\2" + YEAR);
    private static final List<Pattern> IN_ANY_ORDER = List.of(
            form("(?<year>\\d{4})([-/.])(?<month>\\d\\d?)\\2(?<day>\\d\\d?)"),
            form(WEEKDAY + "(?<day>\\d\\d?)(?:st|nd|rd|th|\\.)?[- ](?<month>[a-z]{3,9})[.,]?[- ]" + YEAR),
            form(WEEKDAY + "(?<month>[a-z]{3,9})\\.? (?<day>\\d\\d?)(?:st|nd|rd|th)?,? (?<year>\\d{4})"));
    private static final String ISO_SHAPE = "0000-00-00T00:00:00.000000000";
    private static final int LENGTH_MAX = 64;
    private static final int FIRST_SHORT_YEAR_OF_1900S = 69;

    private TimeText() {}

    private static Pattern form(String date) {
        return Pattern.compile(date + REST, Pattern.CASE_INSENSITIVE);
    }

    /**
     * A date that was read.
     *
     * @param value a LocalDate, a LocalDateTime, or an Instant if the text gave an offset
     * @param ordered whether the reading depends on the {@link DateOrder}
     * @param shortYear whether the century was assumed, as POSIX does: 1969 to 2068
     */
    public record Reading(Temporal value, boolean ordered, boolean shortYear) {
        /** Whether it is a guess unless the user has given the order. */
        public boolean needsOrder() {
            return ordered || shortYear;
        }
    }

    /** Returns the date, with any time, that stripped {@code text} spells, or null if it spells none. */
    public static @Nullable Reading parse(String text, DateOrder order) {
        if (text.length() < 6 || text.length() > LENGTH_MAX) {
            return null;
        }
        try {
            Temporal iso = plainIso(text);
            if (iso != null) {
                return new Reading(iso, false, false);
            }
            Matcher match = (order == DateOrder.DMY ? DAY_FIRST : MONTH_FIRST).matcher(text);
            for (int others = 0; !match.matches(); others++) {
                if (others == IN_ANY_ORDER.size()) {
                    return null;
                }
                match.usePattern(IN_ANY_ORDER.get(others));
            }
            boolean ordered = !IN_ANY_ORDER.contains(match.pattern());
            return new Reading(moment(match), ordered, match.group("year").length() == 2);
        } catch (DateTimeException noSuchDate) {
            return null;
        }
    }

    /** Reads the commonest spellings many times faster than a pattern or a DateTimeFormatter can. */
    private static @Nullable Temporal plainIso(String text) {
        boolean utc = text.endsWith("Z");
        int length = text.length() - (utc ? 1 : 0);
        boolean fits = (length == 10 && !utc) || length == 19 || (length > 20 && length <= ISO_SHAPE.length());
        for (int i = 0; fits && i < length; i++) {
            char c = text.charAt(i);
            char shape = ISO_SHAPE.charAt(i);
            fits = shape == '0' ? c >= '0' && c <= '9' : c == shape || (shape == 'T' && c == ' ');
        }
        LocalDate date = fits ? LocalDate.of(digits(text, 0, 4), digits(text, 5, 7), digits(text, 8, 10)) : null;
        if (date == null || length == 10) {
            return date;
        }
        int nanos = length == 19 ? 0 : nanos(text.substring(20, length));
        LocalDateTime time = date.atTime(digits(text, 11, 13), digits(text, 14, 16), digits(text, 17, 19), nanos);
        return utc ? time.toInstant(ZoneOffset.UTC) : time;
    }

    private static int digits(String text, int start, int end) {
        return parseInt(text, start, end, 10);
    }

    private static int nanos(@Nullable String fraction) {
        return fraction == null ? 0 : parseInt(fraction) * (int) Math.pow(10, 9 - fraction.length());
    }

    /** Returns null for text of another shape, and throws DateTimeException for a time that does not exist. */
    static @Nullable LocalTime parseTime(String text) {
        Matcher match = TIME.matcher(text);
        return match.matches() ? time(match) : null;
    }

    private static Temporal moment(Matcher match) {
        int year = parseInt(match.group("year"));
        int century = match.group("year").length() > 2 ? 0 : year >= FIRST_SHORT_YEAR_OF_1900S ? 1900 : 2000;
        LocalDate date = LocalDate.of(century + year, month(match.group("month")), parseInt(match.group("day")));
        String zone = match.group("zone");
        if (zone == null) {
            return match.group("hour") == null ? date : date.atTime(time(match));
        }
        ZoneOffset offset = Character.isLetter(zone.charAt(0)) ? ZoneOffset.UTC : ZoneOffset.of(zone);
        return date.atTime(time(match)).toInstant(offset);
    }

    private static Month month(String text) {
        return Character.isDigit(text.charAt(0))
                ? Month.of(parseInt(text))
                : Stream.of(Month.values())
                        .filter(month -> month.name().regionMatches(true, 0, text, 0, text.length()))
                        .findFirst()
                        .orElseThrow(() -> new DateTimeException(text));
    }

    private static LocalTime time(Matcher match) {
        int hour = parseInt(match.group("hour"));
        String half = match.group("half");
        if (half != null && hour > 12) {
            throw new DateTimeException(half);
        }
        hour = half == null ? hour : hour % 12 + (half.equalsIgnoreCase("pm") ? 12 : 0);
        int second = match.group("second") == null ? 0 : parseInt(match.group("second"));
        return LocalTime.of(hour, parseInt(match.group("minute")), second, nanos(match.group("fraction")));
    }
}
