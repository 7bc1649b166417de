package dev.sarissa.types;

import dev.sarissa.InvalidInputException;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** A value that a cast would change. A front end with its own names for types can word it anew from its parts. */
public final class MisfitException extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int CAUSES_MAX = 8;

    private final String path;
    private final transient Field target;
    private final @Nullable String value;
    private int slot;

    MisfitException(String path, Field target, @Nullable String value, int slot) {
        super(path + " cannot hold " + value);
        this.path = path;
        this.target = target;
        this.value = value;
        this.slot = slot;
    }

    /** Notes the slot of the enclosing vector, so that the outermost one leaves the row. */
    MisfitException within(int outerSlot) {
        slot = outerSlot;
        return this;
    }

    /** The column, or the part of it, that cannot hold the value. */
    public Field target() {
        return target;
    }

    /** The value in a few words, or null if it is a null. */
    public @Nullable String value() {
        return value;
    }

    /** The value's row in its batch. */
    public int row() {
        return slot;
    }

    /** The misfit that caused a failure, if one did. */
    public static Optional<MisfitException> behind(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(CAUSES_MAX)
                .filter(MisfitException.class::isInstance)
                .map(MisfitException.class::cast)
                .findFirst();
    }

    /** Names the value's row in a write in which this batch begins at {@code firstRow}. */
    public String place(long firstRow) {
        return "row %d (counting from 0)".formatted(firstRow + slot);
    }

    /** The refusal of a write in which this batch begins at {@code firstRow}. */
    public InvalidInputException refusal(long firstRow) {
        String row = place(firstRow);
        return new InvalidInputException(
                value == null
                        ? "Column '%s' is NOT NULL, but the data has a null in it, in %s. Fill or drop those rows."
                                .formatted(path, row)
                        : "Column '%s' is %s, and cannot hold %s exactly, in %s. Correct the value, or cast it first."
                                .formatted(path, ColumnTypes.describe(target), value, row));
    }
}
