package dev.sarissa.server.internal.service;

import dev.sarissa.SarissaException;
import java.io.IOException;
import java.lang.System.Logger;
import org.apache.arrow.memory.OutOfMemoryException;

/** What a client is told of a call that has failed. */
public record CallError(ErrorKind kind, String message) {
    private static final Logger LOG = System.getLogger(CallError.class.getName());
    private static final int CAUSES_MAX = 8;

    public static CallError of(Throwable error) {
        if (error instanceof IOException && error.getCause() instanceof SarissaException cause) {
            return of(cause);
        } else if (error instanceof SarissaException known) {
            return new CallError(ErrorKind.of(known), String.valueOf(known.getMessage()));
        } else if (error instanceof DeniedException) {
            return new CallError(ErrorKind.PERMISSION_DENIED, String.valueOf(error.getMessage()));
        } else if (error instanceof OutOfMemoryError || error instanceof OutOfMemoryException) {
            return new CallError(
                    ErrorKind.BUSY,
                    "Sarissa is out of memory. Make fewer calls at once, or start it with a higher -Xmx in SARISSA_JAVA_OPTS.");
        }
        LOG.log(Logger.Level.ERROR, "A call failed unexpectedly.", withoutMessages(error, CAUSES_MAX));
        return new CallError(ErrorKind.INTERNAL, "Unexpected %s. Please report it.".formatted(error));
    }

    /** A message may quote data, so the client gets it, and the log only the classes and the stacks. */
    private static Throwable withoutMessages(Throwable error, int causes) {
        Throwable cause = error.getCause();
        Throwable bare = new Throwable(
                error.getClass().getName(), cause == null || causes == 0 ? null : withoutMessages(cause, causes - 1));
        bare.setStackTrace(error.getStackTrace());
        return bare;
    }

    public String json() {
        return Json.object().put("error", kind.word()).put("message", message).toString();
    }
}
