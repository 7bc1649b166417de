package dev.sarissa.sql.value;

import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** A value that its column cannot hold. The message is a clause, to which the caller adds the place and the remedy. */
public final class BadValueException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final @Nullable String remedy;
    private int row;

    BadValueException(String clause) {
        this(clause, null);
    }

    BadValueException(String clause, @Nullable String remedy) {
        super(clause);
        this.remedy = remedy;
    }

    /** If a setter that rounds would take the value, the advice on that, up to the option that makes it round. */
    public @Nullable String remedy() {
        return remedy;
    }

    /** The value's place among those that {@link Conversions} was to copy. */
    public int row() {
        return row;
    }

    BadValueException at(int place) {
        row = place;
        return this;
    }

    static BadValueException misfit(@Nullable String value, Field type) {
        return value == null
                ? new BadValueException("a value is missing, and the column allows no nulls")
                : new BadValueException(
                        "%s does not fit %s exactly".formatted(value, SqlTypes.name(type)),
                        Kind.of(type) == Kind.FLOAT ? "Correct the value, or allow rounding with " : null);
    }
}
