package dev.sarissa.internal.context;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.InvalidInputException;
import dev.sarissa.Scan;
import dev.sarissa.internal.metadata.Config;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.types.ColumnTypes;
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

    public static String check(String kind, String name) {
        if (name.isEmpty() || name.length() > LENGTH_MAX || !UTF_8.newEncoder().canEncode(name)) {
            throw new InvalidInputException(
                    "The name of a %s must be valid Unicode of 1 to %d characters.".formatted(kind, LENGTH_MAX));
        }
        return name;
    }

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

    /** Checks that rows may be given new values of a column. */
    public static Column checkAssignable(Column column, Config config) {
        return checkAssignable(column, config.clusterFields());
    }

    public static Column checkAssignable(Column column, List<Integer> clusterFields) {
        if (clusterFields.contains(column.id())) {
            throw new InvalidInputException(
                    "'%s' is a cluster column, and cannot be assigned. Delete the rows and append them anew."
                            .formatted(column.name()));
        }
        return column;
    }

    public static void checkDistinct(List<String> columns) {
        Set<String> seen = new HashSet<>();
        for (String name : columns) {
            if (!seen.add(name)) {
                throw new InvalidInputException("The column '%s' is named twice.".formatted(name));
            }
        }
    }
}
