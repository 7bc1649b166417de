package dev.sarissa.work;

import dev.sarissa.InvalidInputException;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * The rule that no new column shares its name with the path of a struct's field, such as {@code meta.lang}. A selection would then mean
 * the column, and a predicate the field. Tables enforce it. A connector may ask first, to refuse before it does any work.
 */
public final class StructPaths {
    private StructPaths() {}

    /** The name of the column that has a field with this path, if any has. */
    public static Optional<String> structOf(List<Field> columns, String path) {
        return columns.stream()
                .filter(column -> hasField(column, path))
                .map(Field::getName)
                .findFirst();
    }

    /**
     * Checks a new or renamed column. What the others hide among themselves is let be, since a table may be created so.
     *
     * @throws InvalidInputException if it would hide a field of the others, or one of them a field of it
     */
    public static void checkBeside(List<Field> others, Field column) {
        structOf(others, column.getName()).ifPresent(struct -> {
            throw new InvalidInputException(
                    "'%s' is a field of the struct '%s', and a column of that name would hide it. Choose another name, or write all of '%2$s', in SQL with struct_update."
                            .formatted(column.getName(), struct));
        });
        for (Field other : others) {
            if (hasField(column, other.getName())) {
                throw new InvalidInputException(
                        "The column '%s' would hide a field of the struct '%s'. Give one of them another name."
                                .formatted(other.getName(), column.getName()));
            }
        }
    }

    /** Any name on the way may have dots of its own. */
    private static boolean hasField(Field struct, String path) {
        if (!(struct.getType() instanceof ArrowType.Struct) || !path.startsWith(struct.getName() + ".")) {
            return false;
        }
        String rest = path.substring(struct.getName().length() + 1);
        return struct.getChildren().stream().anyMatch(field -> rest.equals(field.getName()) || hasField(field, rest));
    }
}
