package dev.sarissa;

import org.jspecify.annotations.Nullable;

/** A wrong call or bad input. Nothing was changed, and the same call will fail again. */
public class InvalidInputException extends SarissaException {
    private static final long serialVersionUID = 1;

    /** An error with this message. */
    public InvalidInputException(String message) {
        super(message, null);
    }

    /** An error with this message and cause. */
    public InvalidInputException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
