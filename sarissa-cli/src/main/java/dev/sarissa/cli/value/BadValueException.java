package dev.sarissa.cli.value;

/** A value that its column cannot hold. The message is a clause, to which the caller adds the place and the remedy. */
public final class BadValueException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public BadValueException(String clause) {
        super(clause);
    }
}
