package dev.sarissa;

import org.jspecify.annotations.Nullable;

/** The store failed or refused a request. The call may succeed once the cause is gone. */
public class StorageException extends SarissaException {
    private static final long serialVersionUID = 1;

    /** An error with this message. */
    public StorageException(String message) {
        super(message, null);
    }

    /** An error with this message and cause. */
    public StorageException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
