package dev.sarissa;

import org.jspecify.annotations.Nullable;

/** A file of the table is missing, damaged or truncated. The message names it, and a retry will not help. */
public final class CorruptTableException extends StorageException {
    private static final long serialVersionUID = 1;

    /** An error with this message. */
    public CorruptTableException(String message) {
        super(message);
    }

    /** An error with this message and cause. */
    public CorruptTableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
