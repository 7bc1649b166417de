package dev.sarissa.server.internal.service;

import dev.sarissa.SarissaException;
import java.io.IOException;
import java.lang.System.Logger;
import java.util.Locale;
import org.apache.arrow.memory.OutOfMemoryException;

/** What a client is told of a call that has failed. */
public record CallError(ErrorKind kind, String message) {
    private static final Logger LOG = System.getLogger(CallError.class.getName());

    public static CallError of(Throwable error) {
        if (error instanceof IOException && error.getCause() instanceof SarissaException cause) {
            return of(cause);
        } else if (error instanceof SarissaException known) {
            return new CallError(ErrorKind.of(known), String.valueOf(known.getMessage()));
        } else if (error instanceof OutOfMemoryError || error instanceof OutOfMemoryException) {
            return new CallError(
                    ErrorKind.BUSY,
                    "Sarissa is out of memory. Make fewer calls at once, or start it with a higher -Xmx in SARISSA_JAVA_OPTS.");
        }
        LOG.log(Logger.Level.ERROR, "A call failed unexpectedly.", error);
        return new CallError(ErrorKind.INTERNAL, "Unexpected %s. Please report it.".formatted(error));
    }

    public String json() {
        return Json.object()
                .put("error", kind.name().toLowerCase(Locale.ROOT))
                .put("message", message)
                .toString();
    }
}
