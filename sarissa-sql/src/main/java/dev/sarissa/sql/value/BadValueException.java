package dev.sarissa.sql.value;

import org.apache.arrow.vector.types.pojo.Field;

/** A value that its column cannot hold. The message is a clause, to which the caller adds the place and the remedy. */
public final class BadValueException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final boolean isIdentifier;
    private int row;

    public BadValueException(String clause) {
        this(clause, false);
    }

    BadValueException(String clause, boolean isIdentifier) {
        super(clause);
        this.isIdentifier = isIdentifier;
    }

    /** Whether the value is a number but for its leading zero or plus. */
    public boolean isIdentifier() {
        return isIdentifier;
    }

    static BadValueException missing() {
        return new BadValueException("a value is missing, and the column allows no nulls");
    }

    static BadValueException inexact(String value, Field type) {
        return new BadValueException("%s does not fit %s exactly".formatted(value, SqlTypes.name(type)));
    }

    BadValueException at(int rowInBatch) {
        row = rowInBatch;
        return this;
    }

    /** The value's row in its batch, if it was met in {@link Conversions}. */
    int row() {
        return row;
    }
}
