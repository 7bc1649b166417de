package dev.sarissa.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.sarissa.UnsupportedFeatureException;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.PutResult;
import dev.sarissa.testing.Service;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The replies that a healthy server does not give, from a scripted one. */
class S3RepliesTest {
    private final Queue<Reply> script = new ConcurrentLinkedQueue<>();
    private final Queue<String> bodies = new ConcurrentLinkedQueue<>();
    private final Queue<String> requests = new ConcurrentLinkedQueue<>();
    private final S3StoreProvider provider = new S3StoreProvider();
    private HttpServer server;
    private ObjectStore store;

    /** Parts go up side by side, so their replies are not in the script. */
    private volatile int partStatus = 200;

    /** A status of 0 drops the connection. */
    private record Reply(int status, String body) {}

    @BeforeEach
    void start() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                bodies.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
                String request = exchange.getRequestMethod() + " " + exchange.getRequestURI();
                requests.add(request);
                Reply reply = request.contains("partNumber") ? new Reply(partStatus, "") : script.remove();
                if (request.startsWith("HEAD")) {
                    exchange.getResponseHeaders()
                            .add("Content-Length", String.valueOf(reply.body().length()));
                    exchange.sendResponseHeaders(reply.status(), -1);
                } else if (reply.status() != 0) {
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
        "429 500, UNKNOWN",
        "503 501, UNKNOWN",
        "503 403, UNKNOWN"
    })
    void aConditionalPutKnowsWhatEachReplyMeans(String statuses, PutResult expected) {
        Stream.of(statuses.split(" ")).forEach(status -> script.add(new Reply(Integer.parseInt(status), "")));
        assertThat(store.putIfAbsent("a", new byte[1])).isEqualTo(expected);
    }

    @Test
    void aRefusalIsAFailureAndShowsNoSecret() {
        script.add(error(400, "Odd"));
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

    private static Reply error(int status, String code) {
        return new Reply(
                status, "<Error><Code>%s</Code><Message>got %s</Message></Error>".formatted(code, Service.SECRET));
    }

    /** Uploads a file of two parts. These replies follow the parts'. */
    private void upload(Path directory, Reply... replies) throws IOException {
        script.add(new Reply(
                200, "<InitiateMultipartUploadResult><UploadId>u</UploadId></InitiateMultipartUploadResult>"));
        script.addAll(List.of(replies));
        Path file = Files.write(directory.resolve("file"), new byte[(int) Upload.PART_BYTES_MIN + 1]);
        store.upload("a", file);
    }

    @Test
    void anUploadThatLosesAPartIsAborted(@TempDir Path directory) {
        partStatus = 403;
        assertThatThrownBy(() -> upload(directory, new Reply(204, ""))).hasMessageContaining("Cannot write");
        assertThat(requests).last().isEqualTo("DELETE /tables/t/a?uploadId=u");
        assertThat(requests).doesNotContain("POST /tables/t/a?uploadId=u");
    }

    @Test
    void anUploadWhoseLastReplyIsLostCountsOnlyIfTheObjectIsWhole(@TempDir Path directory) throws IOException {
        Reply lost = new Reply(0, "");
        Reply ended = error(404, "NoSuchUpload");
        upload(directory, lost, ended, new Reply(200, " ".repeat((int) Upload.PART_BYTES_MIN + 1)));
        assertThat(requests).last().isEqualTo("HEAD /tables/t/a");

        assertThatThrownBy(() -> upload(directory, lost, ended, new Reply(200, "short"), ended))
                .hasMessageContaining("NoSuchUpload");
    }

    @Test
    void tidyAbortsOnlyOldUploadsThatAreNotNeeded() {
        String upload =
                "<Upload><Key>t/data/%s</Key><UploadId>u</UploadId><Initiated>%d-01-01T00:00:00Z</Initiated></Upload>";
        script.add(new Reply(
                200,
                "<ListMultipartUploadsResult>%s%s%s</ListMultipartUploadsResult>"
                        .formatted(
                                upload.formatted("needed", 2020),
                                upload.formatted("abandoned", 2020),
                                upload.formatted("recent", 2022))));
        script.add(new Reply(204, ""));

        store.tidy("data", Instant.parse("2021-01-01T00:00:00Z").toEpochMilli(), "data/needed"::equals);

        assertThat(requests)
                .filteredOn(request -> request.startsWith("DELETE"))
                .containsExactly("DELETE /tables/t/data/abandoned?uploadId=u");
    }

    @Test
    void aSecretThatTheServerEchoesReachesNoLog() throws IOException {
        script.add(error(500, "Unclear"));
        assertThat(store.putIfAbsent("a", new byte[1])).isEqualTo(PutResult.UNKNOWN);
        script.add(error(400, "Unlisted"));
        store.tidy("data", 0, path -> false);
        assertThat(Files.readString(Path.of("target/test.log")))
                .contains("Unclear (got ***)", "Unlisted (got ***)")
                .doesNotContain(Service.SECRET);
    }

    @Test
    void anEndpointThatAcceptsAndStaysSilentIsTriedOnce() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());
                S3Service service = new S3Service(
                        S3Settings.of(
                                S3ServerContract.options(silent.getLocalPort()).properties(), Map.of()),
                        Duration.ofSeconds(1),
                        new S3Retries(pause -> pause))) {
            assertThatThrownBy(() -> new S3Store(service, "s3://tables/t", "tables", "t/").size("a"))
                    .hasMessageContaining("did not answer (it was silent for 1 s")
                    .hasMessageContaining("AWS_ENDPOINT_URL");
            silent.setSoTimeout(50);
            silent.accept().close();
            assertThatThrownBy(silent::accept).isInstanceOf(SocketTimeoutException.class);
        }
    }

    @Test
    void aListingThatIsTruncatedAndDoesNotSayWhereIsAskedForAgain() {
        String page =
                "<ListBucketResult><IsTruncated>%s</IsTruncated><Contents><Key>t/%s</Key></Contents></ListBucketResult>";
        script.add(new Reply(200, page.formatted(true, "a")));
        script.add(new Reply(200, page.formatted(false, "b")));
        assertThat(store.list("")).containsExactly("b");
    }

    @Test
    void aPutThatWasDamagedOnItsWayIsSentAgain() {
        script.add(new Reply(400, "<Error><Code>BadDigest</Code></Error>"));
        script.add(new Reply(200, ""));
        assertThat(store.putIfAbsent("a", new byte[1])).isEqualTo(PutResult.CREATED);
    }
}
