package dev.sarissa.internal.storage.object;

/** Bytes that do not parse. {@link Envelope} reports it as corruption of the file that held them. */
public final class MalformedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public MalformedException(String message) {
        super(message);
    }

    public MalformedException(String message, Throwable cause) {
        super(message, cause);
    }
}
