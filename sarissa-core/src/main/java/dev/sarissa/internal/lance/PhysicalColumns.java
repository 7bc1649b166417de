package dev.sarissa.internal.lance;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * The numbers that a Lance file gives to the parts of its fields, and by which a Lance manifest refers to them. They
 * run depth first. In 2.0 every field has one; from 2.1 on, only leaves do.
 */
public final class PhysicalColumns {
    private final List<Field> fields;

    /** For each number, the index of its top-level field, then that of each child on the way down. */
    private final List<List<Integer>> paths = new ArrayList<>();

    PhysicalColumns(List<Field> fields, boolean numbersParents) {
        this.fields = fields;
        number(fields, List.of(), numbersParents);
    }

    /** Whether a field is stored in one piece, as a scalar or a vector of scalars is. */
    public static boolean isLeaf(Field field) {
        return field.getChildren().isEmpty()
                || (field.getType() instanceof ArrowType.FixedSizeList
                        && isLeaf(field.getChildren().get(0)));
    }

    /** How many numbers a column takes in a file that Sarissa writes for a table. */
    public static int count(Field column) {
        return new PhysicalColumns(StoredFields.of(List.of(column), true), false).count();
    }

    /** The numbers of a column's leaves in such a file, counted from the column's first. Flags are left out. */
    public static List<Integer> leaves(Field column) {
        PhysicalColumns stored = new PhysicalColumns(StoredFields.of(List.of(column), true), false);
        return new PhysicalColumns(StoredFields.of(List.of(column), false), false)
                .paths.stream().map(stored.paths::indexOf).toList();
    }

    /** The type that such a file has for a table's: the same, but for a time zone that Lance cannot name. */
    public static ArrowType storedType(ArrowType type) {
        return StoredFields.type(type);
    }

    /** Whether such a file may record a null struct of this column by a flag, which other programs would not see. */
    public static boolean mayHideNulls(Field column, boolean mayBeNull) {
        return (mayBeNull && column.isNullable() && StoredFields.needsFlag(column))
                || column.getChildren().stream().anyMatch(child -> mayHideNulls(child, true));
    }

    private void number(List<Field> siblings, List<Integer> parent, boolean numbersParents) {
        for (int i = 0; i < siblings.size(); i++) {
            List<Integer> path = Stream.concat(parent.stream(), Stream.of(i)).toList();
            Field field = siblings.get(i);
            boolean isLeaf = isLeaf(field);
            if (isLeaf || numbersParents) {
                paths.add(path);
            }
            if (!isLeaf) {
                number(field.getChildren(), path, numbersParents);
            }
        }
    }

    int count() {
        return paths.size();
    }

    /** The number of a top-level field that is stored in one piece. */
    int number(int position) {
        return paths.indexOf(List.of(position));
    }

    /** The index of the top-level field that a number belongs to. */
    int position(int number) {
        return paths.get(number).get(0);
    }

    /**
     * Finds a table's column in the file.
     *
     * @param numbers one for each leaf of the column, or -1 for a leaf that the file lacks
     * @return nothing if the file has another type there
     */
    Optional<Pick> pick(Field column, List<Integer> numbers) {
        if (numbers.size() != leafCount(column) || numbers.stream().anyMatch(number -> number >= paths.size())) {
            return Optional.empty();
        }
        List<List<Integer>> leaves = numbers.stream()
                .map(number -> number < 0 ? List.<Integer>of() : paths.get(number))
                .toList();
        return pick(column, leaves, fields, 0).filter(pick -> !pick.equals(Pick.ABSENT));
    }

    private static Optional<Pick> pick(Field field, List<List<Integer>> leaves, List<Field> siblings, int depth) {
        Set<Integer> indexes = leaves.stream()
                .filter(path -> !path.isEmpty())
                .map(path -> depth < path.size() ? path.get(depth) : -1)
                .collect(Collectors.toSet());
        if (indexes.size() != 1 || indexes.contains(-1)) {
            return indexes.isEmpty() ? Optional.of(Pick.ABSENT) : Optional.empty();
        }
        int index = indexes.iterator().next();
        Field stored = siblings.get(index);
        if (isLeaf(field)) {
            return StoredFields.holds(stored, field) ? Optional.of(Pick.whole(index)) : Optional.empty();
        }
        List<Pick> children = new ArrayList<>();
        int start = 0;
        for (Field child : field.getChildren()) {
            int end = start + leafCount(child);
            pick(child, leaves.subList(start, end), stored.getChildren(), depth + 1)
                    .ifPresent(children::add);
            start = end;
        }
        boolean fits = stored.getType().equals(field.getType())
                && children.size() == field.getChildren().size();
        return fits ? Optional.of(new Pick(index, children)) : Optional.empty();
    }

    private static int leafCount(Field field) {
        return isLeaf(field)
                ? 1
                : field.getChildren().stream()
                        .mapToInt(PhysicalColumns::leafCount)
                        .sum();
    }
}
