package dev.sarissa.types;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.InvalidInputException;
import dev.sarissa.Scan;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.Field;

/** The rules for what users call things. */
public final class Names {
    private static final int LENGTH_MAX = 1024;

    /** Kept free for columns that later releases may add. */
    private static final String RESERVED_PREFIX = "_sarissa";

    private Names() {}

    /** Returns the name of a {@code kind} of thing, such as a tag, and refuses one that a table cannot store. */
    public static String check(String kind, String name) {
        if (name.isEmpty() || name.length() > LENGTH_MAX || !UTF_8.newEncoder().canEncode(name)) {
            throw new InvalidInputException(
                    "The name of a %s must be valid Unicode of 1 to %d characters.".formatted(kind, LENGTH_MAX));
        }
        return name;
    }

    /** Returns the name of a column, and refuses one that is reserved too. */
    public static String checkColumn(String name) {
        if (name.equals(Scan.ROW_ID) || name.equals(Scan.ROW_ADDRESS) || name.startsWith(RESERVED_PREFIX)) {
            throw new InvalidInputException("The column name '%s' is reserved. Choose another.".formatted(name));
        }
        return check("column", name);
    }

    /** Checks a column that existing rows will have as null. */
    public static void checkAdded(Field field) {
        checkColumn(field.getName());
        ColumnTypes.checkStorable(field);
        if (!field.isNullable()) {
            throw new InvalidInputException("The new column '%s' must be nullable, since rows have no value for it yet."
                    .formatted(field.getName()));
        }
    }

    /** Refuses a list that names a column twice. */
    public static void checkDistinct(List<String> columns) {
        Set<String> seen = new HashSet<>();
        for (String name : columns) {
            if (!seen.add(name)) {
                throw new InvalidInputException("The column '%s' is named twice.".formatted(name));
            }
        }
    }
}
