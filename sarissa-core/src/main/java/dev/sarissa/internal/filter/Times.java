package dev.sarissa.internal.filter;

import dev.sarissa.InvalidInputException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the text of date, timestamp and time literals. */
final class Times {
    private static final String TIME =
            "(?<hour>\\d{1,2}):(?<minute>\\d{2})(?::(?<second>\\d{2})(?:\\.(?<fraction>\\d{1,9}))?)?";
    private static final Pattern TIME_OF_DAY = Pattern.compile(TIME);
    private static final Pattern TIMESTAMP = Pattern.compile("(?<year>-?\\d{4,7})-(?<month>\\d{1,2})-(?<day>\\d{1,2})"
            + "(?:[ T]" + TIME + " ?(?:Z|UTC|(?<offset>[+-]\\d{2}(?::?\\d{2})?))?)?");

    private Times() {}

    /** As in SQL, a time of day that follows the date is dropped. */
    static Literal date(String text) {
        return read(TIMESTAMP, text, "a date such as '2024-01-31'", parts -> {
            timeOf(parts);
            return new Literal.Moment(dateOf(parts).atStartOfDay().atOffset(ZoneOffset.UTC));
        });
    }

    static Literal.Moment timestamp(String text) {
        String example = "a timestamp such as '2024-01-31 12:00:00' or '2024-01-31T12:00:00.5+01:00'";
        return read(TIMESTAMP, text, example, parts -> {
            String offset = parts.group("offset");
            return new Literal.Moment(dateOf(parts)
                    .atTime(timeOf(parts))
                    .atOffset(offset == null ? ZoneOffset.UTC : ZoneOffset.of(offset)));
        });
    }

    /** An instant, whose offset counts against any column: one with no time zone is taken to be in UTC. */
    static Literal instant(String text) {
        return new Literal.Moment(timestamp(text).value().withOffsetSameInstant(ZoneOffset.UTC));
    }

    static Literal time(String text) {
        return read(TIME_OF_DAY, text, "a time such as '12:00:00'", parts -> new Literal.Time(timeOf(parts)));
    }

    private static <T> T read(Pattern pattern, String text, String expected, Function<Matcher, T> build) {
        Matcher parts = pattern.matcher(text.strip());
        if (!parts.matches()) {
            throw new InvalidInputException("Expected " + expected + ".");
        }
        try {
            return build.apply(parts);
        } catch (DateTimeException e) {
            throw new InvalidInputException(e.getMessage() + ". Expected " + expected + ".", e);
        }
    }

    private static LocalDate dateOf(Matcher parts) {
        return LocalDate.of(number(parts, "year"), number(parts, "month"), number(parts, "day"));
    }

    private static LocalTime timeOf(Matcher parts) {
        String fraction = Objects.requireNonNullElse(parts.group("fraction"), "");
        int nanos = Integer.parseInt((fraction + "000000000").substring(0, 9));
        return LocalTime.of(number(parts, "hour"), number(parts, "minute"), number(parts, "second"), nanos);
    }

    private static int number(Matcher parts, String name) {
        return Integer.parseInt(Objects.requireNonNullElse(parts.group(name), "0"));
    }
}
