package dev.sarissa;

import org.jspecify.annotations.Nullable;

/** A file of the table is missing, damaged or truncated. The message names it. */
public final class CorruptTableException extends StorageException {
    private static final long serialVersionUID = 1;

    public CorruptTableException(String message) {
        super(message);
    }

    public CorruptTableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
