package dev.sarissa;

import org.jspecify.annotations.Nullable;

/** The root of Sarissa's errors. Each message gives the cause and the next step. */
public abstract class SarissaException extends RuntimeException {
    private static final long serialVersionUID = 1;

    SarissaException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
