package dev.sarissa.server.internal.flight;

import static java.util.Objects.requireNonNull;

import dev.sarissa.server.internal.service.Request;
import dev.sarissa.server.internal.service.TableService;
import io.grpc.Context;
import io.grpc.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A call under way, whose record is filled in as its headers and its request are read. */
final class TrackedCall {
    static final Context.Key<TrackedCall> CURRENT = Context.key("tracked call");

    private final Instant start = Instant.now();
    private final long startNanos = System.nanoTime();
    private final String peer;
    private final Consumer<CallRecord> observer;
    private final AtomicBoolean ended = new AtomicBoolean();
    private volatile @Nullable TableService service;
    private volatile String call;
    private volatile String table = "";

    /** It goes by the name of its Flight method until it is given another. */
    TrackedCall(String method, String peer, Consumer<CallRecord> observer) {
        call = method;
        this.peer = peer;
        this.observer = observer;
    }

    static TrackedCall current() {
        return requireNonNull(CURRENT.get());
    }

    void authenticate(TableService tokensOwn) {
        service = tokensOwn;
    }

    /** What the call's token may do. */
    TableService service() {
        return requireNonNull(service);
    }

    void name(String known) {
        call = known;
    }

    Request about(Request request) {
        table = request.table();
        return request;
    }

    /** Only the first end counts, since a client may cancel a call while the server ends it. */
    void end(Status status) {
        if (!ended.getAndSet(true)) {
            TableService known = service;
            observer.accept(new CallRecord(
                    start,
                    known == null ? null : known.grant().name(),
                    peer,
                    call,
                    table,
                    Statuses.outcome(status),
                    Duration.ofNanos(System.nanoTime() - startNanos)));
        }
    }
}
