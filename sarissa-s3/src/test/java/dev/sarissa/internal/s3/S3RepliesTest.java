package dev.sarissa.internal.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.sarissa.UnsupportedFeatureException;
import dev.sarissa.internal.store.ObjectStore;
import dev.sarissa.internal.store.PutResult;
import dev.sarissa.testing.Service;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The replies that a healthy server does not give, from a scripted one. */
class S3RepliesTest {
    private final Queue<Reply> script = new ConcurrentLinkedQueue<>();
    private final Queue<String> bodies = new ConcurrentLinkedQueue<>();
    private final S3StoreProvider provider = new S3StoreProvider();
    private HttpServer server;
    private ObjectStore store;

    /** A status of 0 drops the connection. */
    private record Reply(int status, String body) {}

    @BeforeEach
    void start() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                bodies.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
                Reply reply = script.remove();
                if (reply.status() != 0) {
                    byte[] body = reply.body().getBytes(UTF_8);
                    exchange.sendResponseHeaders(reply.status(), body.length == 0 ? -1 : body.length);
                    exchange.getResponseBody().write(body);
                }
            }
        });
        server.start();
        store = provider.open(
                "s3://tables/t",
                S3ServerContract.options(server.getAddress().getPort()).properties());
    }

    @AfterEach
    void stop() {
        provider.close();
        server.stop(0);
        assertThat(script).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "409 409 200, CREATED",
        "503 200, CREATED",
        "409 412, EXISTS",
        "500, UNKNOWN",
        "0, UNKNOWN",
        "503 403, UNKNOWN"
    })
    void aConditionalPutKnowsWhatEachReplyMeans(String statuses, PutResult expected) {
        Stream.of(statuses.split(" ")).forEach(status -> script.add(new Reply(Integer.parseInt(status), "")));
        assertThat(store.putIfAbsent("a", new byte[1])).isEqualTo(expected);
    }

    @Test
    void aRefusalIsAFailureAndShowsNoSecret() {
        script.add(new Reply(400, "<Error><Code>Odd</Code><Message>got " + Service.SECRET + "</Message></Error>"));
        assertThatThrownBy(() -> store.putIfAbsent("a", new byte[1]))
                .hasMessageContaining("Odd (got ***)")
                .hasNoCause();
        script.add(new Reply(501, ""));
        assertThatThrownBy(() -> store.putIfAbsent("a", new byte[1])).isInstanceOf(UnsupportedFeatureException.class);
    }

    @Test
    void aListingFollowsPagesInAnyOrderThroughThrottling() {
        String page = "<ListBucketResult>%s<Contents><Key>t/d/%s</Key></Contents></ListBucketResult>";
        script.add(new Reply(
                200,
                page.formatted(
                        "<IsTruncated>true</IsTruncated><NextContinuationToken>n</NextContinuationToken>", "z")));
        script.add(new Reply(503, "<Error><Code>SlowDown</Code></Error>"));
        script.add(new Reply(200, page.formatted("<IsTruncated>false</IsTruncated>", "a")));
        assertThat(store.list("d")).containsExactly("z", "a");
    }

    @Test
    void aBulkDeleteResendsWhatMayPassAndReportsTheRest() {
        String result = "<DeleteResult><Error><Key>t/b</Key><Code>%s</Code></Error></DeleteResult>";
        script.add(new Reply(200, result.formatted("InternalError")));
        script.add(new Reply(200, result.formatted("AccessDenied")));
        assertThatThrownBy(() -> store.delete(List.of("a", "b")))
                .hasMessageContaining("1 of 2")
                .hasMessageContaining("t/b");
        assertThat(List.copyOf(bodies).get(1)).contains("t/b").doesNotContain("t/a");
    }
}
