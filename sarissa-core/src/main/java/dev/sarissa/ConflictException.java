package dev.sarissa;

/** Another change got there first. The table and all staged work are as they were. */
public final class ConflictException extends SarissaException {
    private static final long serialVersionUID = 1;

    /** An error with this message. */
    public ConflictException(String message) {
        super(message, null);
    }
}
