package dev.sarissa.server.internal.flight;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * All that is ever told of a call that has ended. It has no place for a predicate, SQL or an error's message, which may quote data.
 *
 * @param token its name, which is empty if it has none, or null if the server did not know the token
 * @param call one of a fixed set of names, as is {@code outcome}
 * @param table the client's own text, or empty
 */
public record CallRecord(
        Instant start,
        @Nullable String token,
        String peer,
        String call,
        String table,
        String outcome,
        Duration duration) {}
