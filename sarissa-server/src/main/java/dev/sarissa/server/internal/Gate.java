package dev.sarissa.server.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import java.security.MessageDigest;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Lets a call in if it has the token, before any of its messages is read. */
public final class Gate implements ServerInterceptor {
    private static final Metadata.Key<String> AUTHORIZATION =
            Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

    /** A stream takes its next batch once less than this is unsent. */
    private static final int UNSENT_BYTES_MAX = 4 << 20;

    private final byte @Nullable [] expected;

    public Gate(@Nullable String token) {
        expected = token == null ? null : ("Bearer " + token).getBytes(UTF_8);
    }

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        String given = Objects.requireNonNullElse(headers.get(AUTHORIZATION), "");
        if (expected != null && !MessageDigest.isEqual(given.getBytes(UTF_8), expected)) {
            String message = given.isEmpty()
                    ? "This server needs a token. Give the one that it was started with."
                    : "The token is wrong. Give the one that the server was started with.";
            call.close(Failure.UNAUTHENTICATED.status(message), new Metadata());
            return new ServerCall.Listener<>() {};
        }
        call.setOnReadyThreshold(UNSENT_BYTES_MAX);
        return next.startCall(call, headers);
    }
}
