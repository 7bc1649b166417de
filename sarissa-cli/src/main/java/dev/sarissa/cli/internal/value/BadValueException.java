package dev.sarissa.cli.internal.value;

/** A value that its column cannot hold. The message is a clause, to which the caller adds the place and the remedy. */
public final class BadValueException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final boolean isIdentifier;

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
}
