package dev.sarissa.server.internal.monitor;

import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_OK;
import static java.net.HttpURLConnection.HTTP_UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.sarissa.IoStats;
import dev.sarissa.Session;
import dev.sarissa.server.internal.flight.CallRecord;
import dev.sarissa.server.internal.flight.FlightCalls;
import dev.sarissa.server.internal.flight.Limits;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;

/**
 * Serves Prometheus metrics and a health check over HTTP. They take no token, so they name no table and no caller, which also
 * bounds their labels. This is the one class that loads Micrometer.
 */
public final class MetricsEndpoint implements AutoCloseable {
    private static final int THREADS = 4;
    private static final int EXCHANGE_SECONDS = 5;
    private static final Duration[] BUCKETS = LongStream.of(5, 25, 100, 500, 2_500, 10_000, 60_000, 600_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final HttpServer http;
    private final ExecutorService threads;
    private volatile boolean healthy;

    /** It reports ill health until it is told otherwise. */
    public MetricsEndpoint(InetSocketAddress address, ThreadFactory factory) throws IOException {
        http = HttpServer.create(address, 0);
        threads = Executors.newFixedThreadPool(THREADS, factory);
        http.setExecutor(exchange -> threads.execute(() -> runBriefly(exchange)));
        http.createContext("/", this::answer);
        http.start();
    }

    /** The JDK would wait for ever for the rest of a request, so a few stalled clients would fail every health check. An interrupt hangs up. */
    private static void runBriefly(Runnable exchange) {
        FutureTask<Boolean> task = new FutureTask<>(exchange, true);
        CompletableFuture.delayedExecutor(EXCHANGE_SECONDS, TimeUnit.SECONDS, Runnable::run)
                .execute(() -> task.cancel(true));
        task.run();
    }

    public void watch(Session session, FlightCalls calls, Limits limits, CallLog log) {
        gauge("sarissa.calls.running", "Calls under way.", calls::running);
        gauge("sarissa.calls.limit", "The most calls at once.", limits::streams);
        gauge("sarissa.arrow.memory.bytes", "The memory of batches.", session.allocator()::getAllocatedMemory);
        FunctionCounter.builder("sarissa.log.dropped.lines", log, CallLog::dropped)
                .description("Lines that the log's reader was too slow for.")
                .register(registry);
        Map.<String, ToLongFunction<IoStats>>of(
                        "read",
                        IoStats::reads,
                        "list",
                        IoStats::lists,
                        "write",
                        IoStats::writes,
                        "delete",
                        IoStats::deletes)
                .forEach((kind, count) -> FunctionCounter.builder(
                                "sarissa.metadata.requests", session, own -> (double) count.applyAsLong(own.io()))
                        .description("Requests to the store, those for data files aside.")
                        .tag("kind", kind)
                        .register(registry));
        new JvmMemoryMetrics().bindTo(registry);
    }

    private void gauge(String name, String description, Supplier<Number> value) {
        Gauge.builder(name, value).description(description).register(registry);
    }

    public void add(CallRecord call) {
        Timer.builder("sarissa.call.duration")
                .description("Calls that have ended.")
                .tags("call", call.call(), "outcome", call.outcome())
                .serviceLevelObjectives(BUCKETS)
                .register(registry)
                .record(call.duration());
    }

    public void setHealthy(boolean takesCalls) {
        healthy = takesCalls;
    }

    public int port() {
        return http.getAddress().getPort();
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            boolean takesCalls = healthy;
            switch (Objects.toString(exchange.getRequestURI().getPath(), "")) {
                case "/metrics" -> reply(exchange, HTTP_OK, registry.scrape());
                case "/health" ->
                    reply(exchange, takesCalls ? HTTP_OK : HTTP_UNAVAILABLE, takesCalls ? "ok\n" : "unavailable\n");
                default -> reply(exchange, HTTP_NOT_FOUND, "Ask for /metrics or /health.\n");
            }
        }
    }

    private static void reply(HttpExchange exchange, int status, String text) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
        if (exchange.getRequestMethod().equals("HEAD")) {
            exchange.sendResponseHeaders(status, -1);
            return;
        }
        byte[] body = text.getBytes(UTF_8);
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
    }

    @Override
    public void close() {
        http.stop(0);
        threads.shutdownNow();
        registry.close();
    }
}
