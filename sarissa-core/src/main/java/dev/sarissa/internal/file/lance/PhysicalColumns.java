package dev.sarissa.internal.file.lance;

import dev.sarissa.internal.file.lance.decode.StoredPart;
import dev.sarissa.internal.storage.object.Bounds;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * The numbers that a Lance 2.1 file gives to the leaves of its fields, and by which a Lance manifest refers to them. They
 * run depth first.
 */
public final class PhysicalColumns {
    private PhysicalColumns() {}

    /** A column as an exported file holds it. */
    public static Field stored(Field column) {
        return StoredFields.of(List.of(column), false).get(0);
    }

    /** How many numbers a column takes in a file that Sarissa writes for a table. */
    public static int count(Field column) {
        return ownLeaves(column).size();
    }

    /** The numbers of a column's leaves in such a file, counted from the column's first. Flags are left out. */
    public static List<Integer> leaves(Field column) {
        List<Field> all = ownLeaves(column);
        return IntStream.range(0, all.size())
                .filter(leaf -> !all.get(leaf).getName().equals(StoredPart.FLAG))
                .boxed()
                .toList();
    }

    private static List<Field> ownLeaves(Field column) {
        return StoredPart.leaves(StoredFields.of(List.of(column), true).get(0)).toList();
    }

    /** Whether only a file itself tells how it has a column, so that {@link #count} and {@link #leaves} may be wrong. */
    public static boolean variesByFile(Field column) {
        return StoredFields.variesByFile(column);
    }

    /**
     * Whether other programs read a column of such a file as they do that of an exported one. They would not see a null
     * struct that is recorded by a flag. Vectors that they {@linkplain StockReaders#misreadVectors misread} have unknown bounds.
     */
    public static boolean isAsExported(Field column, Bounds bounds) {
        Field stored = stored(column);
        return !variesByFile(column)
                && !mayHideNulls(column, stored, bounds.mayHaveNull())
                && !(StoredFields.hasVectors(stored) && bounds.equals(Bounds.UNKNOWN));
    }

    private static boolean mayHideNulls(Field field, Field stored, boolean mayBeNull) {
        return (mayBeNull && field.isNullable() && StoredFields.needsFlag(stored))
                || IntStream.range(0, field.getChildren().size())
                        .anyMatch(i -> mayHideNulls(
                                field.getChildren().get(i), stored.getChildren().get(i), true));
    }
}
