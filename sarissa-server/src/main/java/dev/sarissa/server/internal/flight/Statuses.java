package dev.sarissa.server.internal.flight;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.server.internal.service.CallError;
import dev.sarissa.server.internal.service.ErrorKind;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.arrow.flight.FlightRuntimeException;

/** Errors as gRPC statuses. Flight's clients drop most of a status, so its description holds the kind too. */
final class Statuses {
    /** Clients accept 8 KiB of trailers, and escaping can make a byte of text take six. */
    private static final int MESSAGE_BYTES_MAX = 1200;

    private Statuses() {}

    static Status of(ErrorKind kind, String message) {
        byte[] bytes = message.getBytes(UTF_8);
        int half = MESSAGE_BYTES_MAX / 2;
        // The next step is at a message's end, so it is the middle that goes.
        String shown = bytes.length <= MESSAGE_BYTES_MAX
                ? message
                : new String(bytes, 0, half, UTF_8) + "..." + new String(bytes, bytes.length - half, half, UTF_8);
        return plain(kind).withDescription(new CallError(kind, shown).json());
    }

    /** What to end a call with. */
    static RuntimeException of(Throwable failure) {
        if (failure instanceof StatusRuntimeException || failure instanceof FlightRuntimeException) {
            return (RuntimeException) failure;
        }
        CallError error = CallError.of(failure);
        return of(error.kind(), error.message()).asRuntimeException();
    }

    /** How a call ended, in one of a fixed set of words: an error's kind, or else gRPC's code, such as {@code ok}. */
    static String outcome(Status status) {
        String description = Objects.toString(status.getDescription(), "");
        return Stream.of(ErrorKind.values())
                .map(ErrorKind::word)
                .filter(word -> description.startsWith("{\"error\":\"" + word + '"'))
                .findFirst()
                .orElseGet(() -> status.getCode().name().toLowerCase(Locale.ROOT));
    }

    private static Status plain(ErrorKind kind) {
        return switch (kind) {
            case INVALID_INPUT -> Status.INVALID_ARGUMENT;
            case NOT_FOUND -> Status.NOT_FOUND;
            case EXPIRED_TASK -> Status.FAILED_PRECONDITION;
            case CONFLICT -> Status.ABORTED;
            case STORAGE, INTERNAL -> Status.INTERNAL;
            case COMMIT_UNKNOWN -> Status.UNKNOWN;
            case CORRUPT_TABLE -> Status.DATA_LOSS;
            case UNSUPPORTED -> Status.UNIMPLEMENTED;
            case UNAUTHENTICATED -> Status.UNAUTHENTICATED;
            case PERMISSION_DENIED -> Status.PERMISSION_DENIED;
            case BUSY -> Status.RESOURCE_EXHAUSTED;
        };
    }
}
