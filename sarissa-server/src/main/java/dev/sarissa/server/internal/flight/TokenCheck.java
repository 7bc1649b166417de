package dev.sarissa.server.internal.flight;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.server.internal.service.ErrorKind;
import dev.sarissa.server.internal.service.TableService;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import java.security.MessageDigest;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Lets a call in if it has a known token, before any of its messages is read. */
public final class TokenCheck implements ServerInterceptor {
    private static final Metadata.Key<String> AUTHORIZATION =
            Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

    /** A stream takes its next batch once less than this is unsent. */
    private static final int UNSENT_BYTES_MAX = 4 << 20;

    private static final String ADVICE =
            "Give one that the server was started with. If it had none, it named a file with its own, which only its user can read.";

    private final List<Known> tokens;

    private record Known(String header, TableService service) {}

    /** Takes each token's service, by its secret. */
    public TokenCheck(Map<String, TableService> services) {
        tokens = services.entrySet().stream()
                .map(entry -> new Known("Bearer " + entry.getKey(), entry.getValue()))
                .toList();
    }

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        String given = Objects.requireNonNullElse(headers.get(AUTHORIZATION), "");
        // A look-up by hash would take a time that depends on the secrets.
        Optional<Known> known = tokens.stream()
                .filter(token -> MessageDigest.isEqual(
                        given.getBytes(UTF_8), token.header().getBytes(UTF_8)))
                .findFirst();
        if (known.isEmpty()) {
            String message = given.isEmpty() ? "This server needs a token. " + ADVICE : "The token is wrong. " + ADVICE;
            call.close(Statuses.of(ErrorKind.UNAUTHENTICATED, message), new Metadata());
            return new ServerCall.Listener<>() {};
        }
        TrackedCall.current().authenticate(known.get().service());
        call.setOnReadyThreshold(UNSENT_BYTES_MAX);
        return next.startCall(call, headers);
    }
}
