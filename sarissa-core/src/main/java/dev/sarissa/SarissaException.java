package dev.sarissa;

import org.jspecify.annotations.Nullable;

/** The root of Sarissa's errors. Each message gives the cause and the next step. */
public abstract class SarissaException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** For the errors of Sarissa's other modules. */
    protected SarissaException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
