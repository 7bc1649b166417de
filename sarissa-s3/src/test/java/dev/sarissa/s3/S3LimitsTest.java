package dev.sarissa.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.sarissa.StorageException;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.testing.LimitsPage;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The limits of docs/limits.md on S3, against a server that always fails. */
class S3LimitsTest {
    private final S3StoreProvider provider = new S3StoreProvider();
    private final AtomicLong requests = new AtomicLong();
    private volatile int status = 500;
    private volatile String reply = "<Error><Code>InternalError</Code></Error>";
    private HttpServer server;

    @BeforeEach
    void start() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                requests.incrementAndGet();
                exchange.getRequestBody().readAllBytes();
                byte[] body = reply.getBytes(UTF_8);
                exchange.sendResponseHeaders(status, body.length);
                exchange.getResponseBody().write(body);
            }
        });
        server.start();
    }

    @AfterEach
    void stop() {
        provider.close();
        server.stop(0);
    }

    @Test
    void prefix() {
        LimitsPage.assertMax("S3 prefix", bytes -> open("é".repeat(100) + "x".repeat((int) bytes - 200)));
    }

    @Test
    void attempts() {
        assertThatThrownBy(() -> open("t").read("a"))
                .isInstanceOf(StorageException.class)
                .hasMessageContaining("InternalError");
        assertThat(requests).hasValue(LimitsPage.value("Attempts at an S3 request"));
    }

    @Test
    void throttledAttempts() {
        status = 503;
        reply = "<Error><Code>SlowDown</Code></Error>";
        try (PauselessS3 s3 = new PauselessS3(server.getAddress().getPort())) {
            ObjectStore store = s3.open("tables");
            assertThatThrownBy(() -> store.read("a")).hasMessageContaining("throttling requests (503 SlowDown)");
            assertThat(requests).hasValue(LimitsPage.value("Attempts at a throttled S3 request"));
            assertThat(s3.paused().toSeconds()).isBetween(66L, 133L);

            status = 200;
            reply = "<DeleteResult><Error><Key>t/b</Key><Code>SlowDown</Code></Error></DeleteResult>";
            assertThatThrownBy(() -> store.delete(List.of("a", "b"))).hasMessageContaining("throttling");
            assertThat(s3.paused().toSeconds()).isBetween(66L, 133L);
        }
    }

    private ObjectStore open(String prefix) {
        return provider.open(
                "s3://tables/" + prefix,
                S3ServerContract.options(server.getAddress().getPort()).properties());
    }
}
