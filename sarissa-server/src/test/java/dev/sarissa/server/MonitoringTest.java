package dev.sarissa.server;

import static dev.sarissa.server.Served.assertRefused;
import static dev.sarissa.server.Served.with;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.InvalidInputException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.flight.AsyncPutListener;
import org.apache.arrow.flight.FlightClient;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightRuntimeException;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class MonitoringTest {
    private static final String SECRET = "the-secret-of-the-reader";
    private static final Map<String, Object> DOCS = Map.of("table", "docs");

    @TempDir
    Path root;

    private static String fetch(Served served, String path) throws IOException {
        HttpURLConnection http =
                (HttpURLConnection) URI.create(served.server.metricsUri().orElseThrow() + path)
                        .toURL()
                        .openConnection(Proxy.NO_PROXY);
        int status = http.getResponseCode();
        try (InputStream body = status == HttpURLConnection.HTTP_OK ? http.getInputStream() : http.getErrorStream()) {
            return status + " " + new String(body.readAllBytes(), UTF_8);
        }
    }

    @Test
    void eachCallIsLoggedAndCountedWithoutValuesOrSecrets() throws Exception {
        List<String> log = new CopyOnWriteArrayList<>();
        String odd = "a\"\n\u001b[2J\u009b\u2028b";
        ServerOptions options = ServerOptions.defaults()
                .withLog(log::add)
                .withMetrics(0)
                .withMaxMessageBytes(64 << 10)
                .withNamedTokens(List.of(NamedToken.of("ann", SECRET)));
        try (Served served = new Served(root, options, UnaryOperator.identity())) {
            served.put(with(DOCS, "op", "create"), served.batch("id", 3, 0));
            served.token = SECRET;
            served.get(with(DOCS, "where", "id <> 987654321"));
            served.client.getSchema(FlightDescriptor.path("docs"));
            assertRefused("invalid_input", "private", () -> served.get(with(DOCS, "where", "id = 'private'")));
            assertRefused("permission_denied", "read-only", () -> served.action("drop", DOCS));
            assertRefused("invalid_input", "no action", () -> served.action("private", Map.of("table", odd)));
            served.token = "a-private-but-wrong-token";
            assertRefused("unauthenticated", "wrong", () -> served.get(DOCS));

            assertThat(served.server.metricsUri().orElseThrow()).startsWith("http://127.0.0.1:");
            assertThat(fetch(served, "/health")).isEqualTo("200 ok\n");
            assertThat(fetch(served, "/other")).startsWith("404");
            assertThat(fetch(served, "/metrics"))
                    .contains(
                            "sarissa_call_duration_seconds_count{call=\"drop\",outcome=\"permission_denied\"} 1",
                            "sarissa_call_duration_seconds_bucket{call=\"get.scan\",outcome=\"ok\",le=\"600.0\"} 1",
                            "sarissa_calls_running 0",
                            "sarissa_calls_limit 256",
                            "sarissa_arrow_memory_bytes",
                            "sarissa_log_dropped_lines_total 0",
                            "sarissa_metadata_requests_total{kind=\"write\"}",
                            "jvm_memory_used_bytes")
                    .doesNotContain("private", "docs", "\"ann\"");
            served.token = SECRET;
            assertThatThrownBy(() -> served.action("count", with(DOCS, "where", " ".repeat(1 << 17))))
                    .isInstanceOf(FlightRuntimeException.class);
        }
        assertThat(log)
                .hasSize(8)
                .allSatisfy(line -> assertThat(line)
                        .matches("[ -~]+")
                        .contains("\"peer\":\"127.0.0.1\"", "\"millis\":")
                        .doesNotContain("private", "987654321", SECRET, Served.TOKEN));
        assertThat(log.stream()
                        .map(line -> Served.parse(line.getBytes(UTF_8)))
                        .map(line -> Stream.of("token", "call", "table", "outcome")
                                .map(field -> line.get(field).asText())
                                .collect(Collectors.joining("|"))))
                .containsExactly(
                        "|put.create|docs|ok",
                        "ann|get.scan|docs|ok",
                        "ann|GetSchema|docs|ok",
                        "ann|get.scan|docs|invalid_input",
                        "ann|drop|docs|permission_denied",
                        "ann|DoAction|" + odd + "|invalid_input",
                        "null|DoGet||unauthenticated",
                        "ann|DoAction||cancelled");
    }

    @Test
    void aLogThatStallsHoldsUpNoCall() throws Exception {
        Semaphore reader = new Semaphore(0);
        try (Served served = new Served(
                root,
                ServerOptions.defaults().withLog(line -> reader.acquireUninterruptibly()),
                UnaryOperator.identity())) {
            served.action("hello", Map.of());
            served.action("hello", Map.of());
            reader.release(2);
            assertThat(served.server.metricsUri()).isEmpty();
        }
    }

    @Test
    @Timeout(30)
    void aServerThatIsStoppingIsNotHealthy() throws Exception {
        try (Served served = new Served(root, ServerOptions.defaults().withMetrics(0), UnaryOperator.identity());
                VectorSchemaRoot batch = served.batch("id", 1, 0)) {
            FlightClient.ClientStreamListener upload =
                    served.client.startPut(FlightDescriptor.path("docs"), batch, new AsyncPutListener());
            await(served, "/metrics", "sarissa_calls_running 1");
            CompletableFuture<Void> stopped = CompletableFuture.runAsync(served.server::close);
            await(served, "/health", "503 unavailable");
            upload.completed();
            stopped.join();
        }
    }

    @Test
    @Timeout(60)
    void clientsThatStallDoNotEndTheHealthCheck() throws Exception {
        List<Socket> stalled = new ArrayList<>();
        try (Served served = new Served(root, ServerOptions.defaults().withMetrics(0), UnaryOperator.identity())) {
            int port = URI.create(served.server.metricsUri().orElseThrow()).getPort();
            for (int i = 0; i < 4; i++) {
                stalled.add(new Socket(InetAddress.getLoopbackAddress(), port));
                stalled.get(i).getOutputStream().write('G');
            }
            for (Socket socket : stalled) {
                socket.setSoTimeout(30_000);
                assertThat(socket.getInputStream().read()).isEqualTo(-1);
            }
            assertThat(fetch(served, "/health")).contains("200 ok");
        } finally {
            for (Socket socket : stalled) {
                socket.close();
            }
        }
    }

    private static void await(Served served, String path, String words) throws Exception {
        while (!fetch(served, path).contains(words)) {
            Thread.sleep(10);
        }
    }

    @Test
    void aPortThatIsTakenIsAnError() throws Exception {
        try (Served served = new Served(root, ServerOptions.defaults().withMetrics(0), UnaryOperator.identity())) {
            ServerOptions same = ServerOptions.defaults()
                    .withPort(0)
                    .withToken(SECRET)
                    .withMetrics(
                            URI.create(served.server.metricsUri().orElseThrow()).getPort());
            assertThatThrownBy(() -> SarissaServer.start(served.session, root.toString(), same))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining("Cannot listen on 127.0.0.1:");
        }
    }
}
