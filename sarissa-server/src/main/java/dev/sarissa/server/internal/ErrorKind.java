package dev.sarissa.server.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.CommitUnknownException;
import dev.sarissa.ConflictException;
import dev.sarissa.CorruptTableException;
import dev.sarissa.ExpiredTaskException;
import dev.sarissa.FunctionFailedException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.NotFoundException;
import dev.sarissa.SarissaException;
import dev.sarissa.StorageException;
import dev.sarissa.UnsupportedFeatureException;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.lang.System.Logger;
import java.util.Locale;
import org.apache.arrow.flight.FlightRuntimeException;
import org.apache.arrow.memory.OutOfMemoryException;

/**
 * The kinds of error that a client is told of. Flight's clients drop most of a status, so its description is a JSON
 * object with the kind and the message.
 */
enum ErrorKind {
    INVALID_INPUT(Status.INVALID_ARGUMENT),
    NOT_FOUND(Status.NOT_FOUND),
    EXPIRED_TASK(Status.FAILED_PRECONDITION),
    CONFLICT(Status.ABORTED),
    STORAGE(Status.INTERNAL),
    COMMIT_UNKNOWN(Status.UNKNOWN),
    CORRUPT_TABLE(Status.DATA_LOSS),
    UNSUPPORTED(Status.UNIMPLEMENTED),
    UNAUTHENTICATED(Status.UNAUTHENTICATED),
    BUSY(Status.RESOURCE_EXHAUSTED),
    INTERNAL(Status.INTERNAL);

    private static final Logger LOG = System.getLogger(ErrorKind.class.getName());

    /** Clients accept 8 KiB of trailers, and escaping can make a byte of text take six. */
    private static final int MESSAGE_BYTES_MAX = 1200;

    private final Status.Code code;

    ErrorKind(Status status) {
        code = status.getCode();
    }

    Status status(String message) {
        byte[] bytes = message.getBytes(UTF_8);
        int half = MESSAGE_BYTES_MAX / 2;
        // The next step is at a message's end, so it is the middle that goes.
        String shown = bytes.length <= MESSAGE_BYTES_MAX
                ? message
                : new String(bytes, 0, half, UTF_8) + "..." + new String(bytes, bytes.length - half, half, UTF_8);
        return code.toStatus()
                .withDescription(Json.object()
                        .put("error", name().toLowerCase(Locale.ROOT))
                        .put("message", shown)
                        .toString());
    }

    /** What to end a call with. */
    static RuntimeException of(Throwable error) {
        if (error instanceof StatusRuntimeException || error instanceof FlightRuntimeException) {
            return (RuntimeException) error;
        } else if (error instanceof IOException && error.getCause() instanceof SarissaException cause) {
            return of(cause);
        } else if (error instanceof SarissaException known) {
            return kind(known).status(String.valueOf(known.getMessage())).asRuntimeException();
        } else if (error instanceof OutOfMemoryError || error instanceof OutOfMemoryException) {
            return BUSY.status("The server is out of memory. Try again, or start it with more or with fewer streams.")
                    .asRuntimeException();
        }
        LOG.log(Logger.Level.ERROR, "A call failed unexpectedly.", error);
        return INTERNAL.status("Unexpected %s on the server. Please report it.".formatted(error))
                .asRuntimeException();
    }

    private static ErrorKind kind(SarissaException error) {
        if (error instanceof ExpiredTaskException) {
            return EXPIRED_TASK;
        } else if (error instanceof NotFoundException) {
            return NOT_FOUND;
        } else if (error instanceof InvalidInputException || error instanceof FunctionFailedException) {
            return INVALID_INPUT;
        } else if (error instanceof ConflictException) {
            return CONFLICT;
        } else if (error instanceof CommitUnknownException) {
            return COMMIT_UNKNOWN;
        } else if (error instanceof CorruptTableException) {
            return CORRUPT_TABLE;
        } else if (error instanceof StorageException) {
            return STORAGE;
        }
        return error instanceof UnsupportedFeatureException ? UNSUPPORTED : INTERNAL;
    }
}
