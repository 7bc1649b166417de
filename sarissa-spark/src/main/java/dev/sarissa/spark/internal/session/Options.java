package dev.sarissa.spark.internal.session;

import dev.sarissa.InvalidInputException;
import dev.sarissa.types.NearNames;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** A user's options. Names ignore case, and a value that cannot be read is refused with its name. */
public final class Options {
    /** What Spark itself adds to the options of a read or a write. */
    private static final List<String> SPARK_OWN =
            List.of("path", "paths", "checkpointLocation", "queryName", "__partition_columns");

    private final SortedMap<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    public Options(Map<String, String> given) {
        values.putAll(given instanceof CaseInsensitiveStringMap map ? map.asCaseSensitiveMap() : given);
    }

    /** Refuses every other option. A known name that ends with a dot stands for all that start with it. */
    public Options only(String kind, List<String> known) {
        for (String name : values.keySet()) {
            if (Stream.concat(known.stream(), SPARK_OWN.stream()).noneMatch(other -> matches(name, other))) {
                throw new InvalidInputException("There is no %s '%s'.%s The known ones are %s."
                        .formatted(kind, name, NearNames.suggest(name, known), String.join(", ", known)));
            }
        }
        return this;
    }

    private static boolean matches(String name, String known) {
        return known.endsWith(".")
                ? name.regionMatches(true, 0, known, 0, known.length())
                : name.equalsIgnoreCase(known);
    }

    public Optional<String> text(String name) {
        return Optional.ofNullable(values.get(name));
    }

    /** The items of a list with commas between them. */
    public List<String> names(String name) {
        return text(name).stream()
                .flatMap(list -> Stream.of(list.split(",", -1)))
                .map(String::strip)
                .toList();
    }

    /** The rest of each name that starts with a prefix. */
    public List<String> suffixes(String prefix) {
        return values.keySet().stream()
                .filter(name -> matches(name, prefix))
                .map(name -> name.substring(prefix.length()))
                .toList();
    }

    public boolean flag(String name) {
        String value = text(name).orElse("false");
        if (!value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
            throw refused(name, "true or false");
        }
        return Boolean.parseBoolean(value);
    }

    public int count(String name, int otherwise) {
        return (int) positive(name, otherwise, "a whole number from 1 to 2147483647", Integer::parseInt);
    }

    public long bytes(String name, long otherwise) {
        return positive(name, otherwise, "a size above 0, such as 4096 or 64m", JavaUtils::byteStringAsBytes);
    }

    private long positive(String name, long otherwise, String expected, ToLongFunction<String> parse) {
        long value;
        try {
            value = text(name).map(text -> parse.applyAsLong(text.strip())).orElse(otherwise);
        } catch (IllegalArgumentException e) {
            throw refused(name, expected);
        }
        if (value < 1 && values.containsKey(name)) {
            throw refused(name, expected);
        }
        return value;
    }

    private InvalidInputException refused(String name, String expected) {
        return new InvalidInputException("'%s' must be %s, but is '%s'.".formatted(name, expected, values.get(name)));
    }
}
