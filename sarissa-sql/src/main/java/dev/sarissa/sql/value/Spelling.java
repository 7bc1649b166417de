package dev.sarissa.sql.value;

import dev.sarissa.types.Extensions;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Base64;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How text stands for values of other types.
 *
 * @param zone the zone of times that name none, or null if it is not known
 */
public record Spelling(
        char decimalMark,
        @Nullable DateOrder dateOrder,
        @Nullable ZoneId zone) {
    /** Returns the value of {@code kind} that the text spells, or null if it spells none. */
    @Nullable
    Object parse(String raw, Kind kind) {
        String text = Texts.strip(raw);
        return switch (kind) {
            case BOOLEAN -> parseBoolean(text);
            case INTEGER, DECIMAL, FLOAT -> {
                Numeral number = NumberText.parse(text, decimalMark);
                yield number != null ? number : NumberText.parseNonFinite(text);
            }
            case DATE, TIMESTAMP -> parseDate(text);
            case TIME -> TimeText.parseTime(text);
            case DURATION -> parseDuration(text);
            case BINARY -> parseBase64(text);
            case UUID -> {
                byte[] bytes = Extensions.uuidBytes(text);
                yield bytes != null ? bytes : parseBase64(text);
            }
            case LIST, MAP, STRUCT -> JsonValues.parse(text);
            case TEXT -> raw;
            case NULL, OTHER -> null;
        };
    }

    private @Nullable Object parseDate(String text) {
        TimeText.Reading date = TimeText.parse(text, dateOrder == null ? DateOrder.DMY : dateOrder);
        return date == null || (dateOrder == null && (date.ordered() || date.shortYear())) ? null : date.value();
    }

    private static @Nullable Boolean parseBoolean(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "t", "yes", "y", "1" -> true;
            case "false", "f", "no", "n", "0" -> false;
            default -> null;
        };
    }

    private static @Nullable Duration parseDuration(String text) {
        try {
            return Duration.parse(text);
        } catch (DateTimeException malformed) {
            return null;
        }
    }

    private static @Nullable Object parseBase64(String text) {
        try {
            return Base64.getDecoder().decode(text);
        } catch (IllegalArgumentException malformed) {
            return null;
        }
    }
}
