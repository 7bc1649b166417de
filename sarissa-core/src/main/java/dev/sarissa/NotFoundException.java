package dev.sarissa;

/** The named table, version, tag or job does not exist. */
public final class NotFoundException extends InvalidInputException {
    private static final long serialVersionUID = 1;

    /** An error with this message. */
    public NotFoundException(String message) {
        super(message);
    }
}
