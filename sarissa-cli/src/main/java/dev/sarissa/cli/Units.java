package dev.sarissa.cli;

import dev.sarissa.sql.value.DateOrder;
import dev.sarissa.sql.value.Texts;
import dev.sarissa.sql.value.TimeText;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.Charset;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Sizes, durations, times and character sets, as options take them and as results show them. */
final class Units {
    private static final Pattern SIZE =
            Pattern.compile("(\\d+(?:\\.\\d+)?) ?(?:([kmgtp])(i?))?b?", Pattern.CASE_INSENSITIVE);
    private static final Pattern SPAN = Pattern.compile("(\\d{1,9})(ms|s|m|h|d|w)");
    private static final String PREFIXES = "KMGTP";

    private Units() {}

    static String bytes(long bytes) {
        int power = Math.min(PREFIXES.length(), Math.max(0, 63 - Long.numberOfLeadingZeros(bytes)) / 10);
        return power == 0
                ? bytes + " B"
                : String.format(Locale.ROOT, "%.1f %ciB", bytes / Math.pow(1024, power), PREFIXES.charAt(power - 1));
    }

    static String number(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    /** How long ago a time was, in the largest unit of which it has two. */
    static String ago(Instant time) {
        Duration age = Duration.between(time, Instant.now());
        if (age.toDays() > 1) {
            return age.toDays() + "d ago";
        }
        if (age.toHours() > 1) {
            return age.toHours() + "h ago";
        }
        return age.toMinutes() > 1 ? age.toMinutes() + "m ago" : Math.max(0, age.toSeconds()) + "s ago";
    }

    /** Reads sizes such as {@code 4MiB}, {@code 500MB} or {@code 1024}. */
    static final class Size implements ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            Matcher match = SIZE.matcher(text);
            if (match.matches()) {
                int power = match.group(2) == null
                        ? 0
                        : PREFIXES.indexOf(match.group(2).toUpperCase(Locale.ROOT)) + 1;
                BigDecimal unit = BigDecimal.valueOf("i".equalsIgnoreCase(match.group(3)) ? 1024 : 1000)
                        .pow(power);
                BigInteger bytes = new BigDecimal(match.group(1)).multiply(unit).toBigInteger();
                if (bytes.bitLength() < Long.SIZE) {
                    return bytes.longValue();
                }
            }
            throw new TypeConversionException(Texts.quote(text) + " is not a size such as 4MiB");
        }
    }

    /** Reads durations such as {@code 7d} or {@code 0s}. */
    static Duration span(String text) {
        Matcher match = SPAN.matcher(text);
        if (!match.matches()) {
            throw new TypeConversionException(Texts.quote(text) + " is not a duration such as 7d, 12h, 30m or 0s");
        }
        ChronoUnit unit = switch (match.group(2)) {
            case "ms" -> ChronoUnit.MILLIS;
            case "s" -> ChronoUnit.SECONDS;
            case "m" -> ChronoUnit.MINUTES;
            case "h" -> ChronoUnit.HOURS;
            case "d" -> ChronoUnit.DAYS;
            default -> ChronoUnit.WEEKS;
        };
        return unit.getDuration().multipliedBy(Long.parseLong(match.group(1)));
    }

    static Charset charset(String name) {
        try {
            return Charset.forName(name);
        } catch (IllegalArgumentException unknown) {
            throw new TypeConversionException(
                    Texts.quote(name) + " is not a character set name such as UTF-8, windows-1252 or UTF-16LE");
        }
    }

    /** Reads a date or a time, which is in UTC unless it has an offset. */
    static Instant time(String text) {
        TimeText.Reading time = TimeText.parse(text, DateOrder.DMY);
        if (time == null || time.needsOrder()) {
            throw new TypeConversionException(Texts.quote(text) + " is not a time such as 2026-01-31T12:00:00Z");
        } else if (time.value() instanceof LocalDate date) {
            return date.atStartOfDay().toInstant(ZoneOffset.UTC);
        }
        return time.value() instanceof LocalDateTime local ? local.toInstant(ZoneOffset.UTC) : (Instant) time.value();
    }
}
