package dev.sarissa.server.internal.monitor;

import dev.sarissa.server.internal.flight.CallRecord;
import dev.sarissa.server.internal.service.Json;
import dev.sarissa.sql.value.Texts;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/** Writes a line of JSON for each call. It has its own thread, so that a reader which stalls costs lines, and holds up no call. */
public final class CallLog implements AutoCloseable {
    private static final int WAITING_LINES_MAX = 10_000;
    private static final int TABLE_LENGTH_MAX = 255;
    private static final long DRAIN_SECONDS = 2;

    private final Consumer<String> lines;
    private final LongAdder dropped = new LongAdder();
    private final ThreadPoolExecutor writer;

    public CallLog(Consumer<String> lines, ThreadFactory threads) {
        this.lines = lines;
        writer = new ThreadPoolExecutor(
                1,
                1,
                0,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(WAITING_LINES_MAX),
                threads,
                (line, executor) -> dropped.increment());
    }

    public void add(CallRecord call) {
        String json = Json.object()
                .put("time", call.start().truncatedTo(ChronoUnit.MILLIS).toString())
                .put("token", call.token())
                .put("peer", call.peer())
                .put("call", call.call())
                .put("table", Texts.shorten(call.table(), TABLE_LENGTH_MAX))
                .put("outcome", call.outcome())
                .put("millis", call.duration().toMillis())
                .toString();
        // JSON leaves some characters that a terminal obeys. Their escapes are JSON's too.
        writer.execute(() -> lines.accept(Texts.printable(json)));
    }

    long dropped() {
        return dropped.sum();
    }

    @Override
    public void close() {
        writer.shutdown();
        try {
            writer.awaitTermination(DRAIN_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
