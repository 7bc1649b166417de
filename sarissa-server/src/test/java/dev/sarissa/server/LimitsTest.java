package dev.sarissa.server;

import static dev.sarissa.server.Served.assertRefused;
import static dev.sarissa.server.Served.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.InvalidInputException;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.WriteOptions;
import dev.sarissa.internal.storage.Faults;
import dev.sarissa.internal.storage.FaultyStore;
import dev.sarissa.testing.DistantStore;
import dev.sarissa.testing.Longs;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.apache.arrow.flight.AsyncPutListener;
import org.apache.arrow.flight.FlightClient.ClientStreamListener;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightRuntimeException;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.Ticket;
import org.apache.arrow.flight.auth2.BearerCredentialWriter;
import org.apache.arrow.flight.grpc.CredentialCallOption;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class LimitsTest {
    private static final String TOKEN = Served.TOKEN;
    private static final Map<String, Object> DOCS = Map.of("table", "docs");
    private static final ServerOptions DEFAULTS = ServerOptions.defaults();

    @TempDir
    Path root;

    private Served serve(ServerOptions options) {
        return new Served(root, options, UnaryOperator.identity());
    }

    /** A scan whose rows take no disk: they are their own addresses, and 8 bytes each. */
    private static FlightStream longScan(Served served, long rows) {
        served.session
                .createTable(served.root.resolve("long").toString(), Longs.schema("id"))
                .appendEmpty(rows, WriteOptions.defaults());
        return served.client.getStream(new Ticket(json(Map.of("table", "long", "columns", List.of("_rowaddr")))));
    }

    private static boolean answers(Served served) {
        try {
            return served.action("hello", Map.of()).has("protocol");
        } catch (FlightRuntimeException e) {
            return false;
        }
    }

    private static void await(Callable<Boolean> condition) throws Exception {
        while (!condition.call()) {
            Thread.sleep(10);
        }
    }

    @Test
    void anAddressBeyondLoopbackIsRefusedWithoutATokenAndTls() {
        ServerOptions open = DEFAULTS.withHost("0.0.0.0").withPort(0);
        try (Session session = Session.create()) {
            Map.of(open, "needs a token", open.withPlaintextAllowed(), "needs a token", open.withToken(TOKEN), "TLS")
                    .forEach((options, words) -> assertThatThrownBy(
                                    () -> SarissaServer.start(session, root.toString(), options))
                            .isInstanceOf(InvalidInputException.class)
                            .hasMessageContaining(words));
        }
        assertThatThrownBy(() -> DEFAULTS.withToken("short")).hasMessageContaining("16 to");
    }

    @Test
    void aTakenPortOrAMissingCertificateIsExplained() throws Exception {
        try (Served served = serve(DEFAULTS)) {
            URI uri = URI.create(served.server.uri());
            assertThat(uri.getHost()).isEqualTo("127.0.0.1");
            ServerOptions same = DEFAULTS.withPort(uri.getPort());

            assertThatThrownBy(() -> SarissaServer.start(served.session, root.toString(), same))
                    .hasMessageContaining("Choose another address or port");
            assertThatThrownBy(() -> SarissaServer.start(
                            served.session, root.toString(), same.withTls(root.resolve("c"), root.resolve("k"))))
                    .hasMessageContaining("Cannot serve TLS");
        }
    }

    @Test
    void everyKindOfCallNeedsTheToken() throws Exception {
        try (Served served = new Served(root, DEFAULTS.withToken(TOKEN), UnaryOperator.identity(), null)) {
            assertThat(served.server.tokenFile()).isEmpty();
            served.create("docs", 1, 1);
            FlightDescriptor docs = FlightDescriptor.path("docs");

            assertRefused("unauthenticated", "needs a token", () -> served.action("hello", Map.of()));
            assertRefused("unauthenticated", "needs a token", () -> served.get(DOCS));
            assertRefused("unauthenticated", "needs a token", () -> served.put(DOCS, served.batch("id", 1, 0)));
            assertRefused("unauthenticated", "wrong", () -> served.client.getInfo(docs, bearer(TOKEN + "x")));
            assertThat(served.client.getInfo(docs, bearer(TOKEN)).getRecords()).isEqualTo(1);
        }
    }

    @Test
    void aServerWithNoTokenMakesOneInAPrivateFileThatEndsWithIt(@TempDir Path home) throws Exception {
        Path tokens = home.resolve("new/tokens");
        Set<String> made = new HashSet<>();
        for (int start = 0; start < 2; start++) {
            try (Served served =
                    new Served(root, DEFAULTS.withTokenDirectory(tokens), UnaryOperator.identity(), null)) {
                served.create("docs" + start, 1, 1);
                FlightDescriptor docs = FlightDescriptor.path("docs0");
                Path file = served.server.tokenFile().orElseThrow();
                String token = Files.readString(file).strip();

                assertRefused("unauthenticated", "needs a token", () -> served.client.getInfo(docs));
                assertThat(served.client.getInfo(docs, bearer(token)).getRecords())
                        .isEqualTo(1);
                assertThat(token).isEqualTo(served.server.token()).hasSize(32);
                assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                        .isEqualTo("rw-------");
                assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(tokens)))
                        .isEqualTo("rwx------");
                made.add(token);
            }
            assertThat(tokens).isEmptyDirectory();
        }
        assertThat(made).hasSize(2);
    }

    @Test
    void aServerDoesNotStartUnlessItCanKeepItsTokenPrivate(@TempDir Path home) throws Exception {
        Path shared = Files.setPosixFilePermissions(
                Files.createDirectory(home.resolve("shared")), PosixFilePermissions.fromString("rwxrwxrwx"));
        Path belowAFile = Files.createFile(home.resolve("file")).resolve("tokens");
        try (Session session = Session.create()) {
            Map.of(shared, "rwxrwxrwx", belowAFile, "Cannot write the server's token")
                    .forEach((directory, words) -> assertThatThrownBy(() -> SarissaServer.start(
                                    session,
                                    root.toString(),
                                    DEFAULTS.withPort(0).withTokenDirectory(directory)))
                            .isInstanceOf(InvalidInputException.class)
                            .hasMessageContainingAll(words, "Set SARISSA_TOKEN_DIR"));
        }
        assertThat(shared).isEmptyDirectory();
    }

    private static CredentialCallOption bearer(String token) {
        return new CredentialCallOption(new BearerCredentialWriter(token));
    }

    @Test
    void aMessageAboveTheLimitIsRefused() throws Exception {
        try (Served served = serve(DEFAULTS.withMaxMessageBytes(64 << 10))) {
            Table table = served.create("docs", 1, 1);

            assertThatThrownBy(() -> served.put(DOCS, served.batch("id", 10_000, 0)))
                    .hasMessageContaining("exceeds maximum size 65536");

            served.put(DOCS, served.batch("id", 5000, 0));
            assertThat(table.latest().rowCount()).isEqualTo(5001);
        }
    }

    @Test
    void aStalledScanHoldsLittleAndOnePlaceUntilItIsCancelled() throws Exception {
        try (Served served = serve(DEFAULTS.withMaxStreams(1))) {
            try (FlightStream stream = longScan(served, 1L << 30)) {
                assertThat(stream.next()).isTrue();
                Thread.sleep(500);

                assertRefused("busy", "limit of 1 streams", () -> served.action("hello", Map.of()));
                assertThat(served.session.allocator().getPeakMemoryAllocation()).isLessThan(100 << 20);
            }
            await(() -> answers(served));
            await(() -> served.session.allocator().getAllocatedMemory() == 0);
        }
    }

    @Test
    void aCancelledAppendCommitsNothingAndFreesItsPlace() throws Exception {
        try (Served served = serve(DEFAULTS.withMaxStreams(1));
                VectorSchemaRoot batch = served.batch("id", 200_000, 0)) {
            Table table = served.create("docs", 1, 1);
            ClientStreamListener stream =
                    served.client.startPut(FlightDescriptor.path("docs"), batch, new AsyncPutListener());
            stream.putNext();
            await(() -> served.session.allocator().getAllocatedMemory() > 0);

            stream.error(new IllegalStateException("The client gives up."));

            await(() -> answers(served));
            assertThat(table.latest().version()).isEqualTo(1);
        }
    }

    @Test
    void closingLetsARunningCallEndAndRefusesNewOnes() throws Exception {
        try (Served served = serve(DEFAULTS.withGrace(Duration.ofMinutes(1)));
                FlightStream stream = longScan(served, 1 << 23)) {
            assertThat(stream.next()).isTrue();
            long rows = stream.getRoot().getRowCount();

            CompletableFuture<Void> closed = CompletableFuture.runAsync(served.server::close);
            await(() -> !answers(served));
            while (stream.next()) {
                rows += stream.getRoot().getRowCount();
            }

            assertThat(rows).isEqualTo(1 << 23);
            closed.get();
        }
    }

    @Test
    void closingCancelsACallThatOutlastsTheGrace() throws Exception {
        try (Served served = serve(DEFAULTS.withGrace(Duration.ZERO))) {
            FlightStream stream = longScan(served, 1L << 30);
            assertThat(stream.next()).isTrue();

            served.server.close();

            assertThatThrownBy(() -> {
                        try (stream) {
                            while (stream.next()) {
                                assertThat(stream.getRoot().getRowCount()).isPositive();
                            }
                        }
                    })
                    .isInstanceOf(FlightRuntimeException.class);
        }
    }

    @Test
    void clientsCommitsAreGrouped() throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        Faults slow = (operation, path) -> {
            LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
            return Faults.Fault.NONE;
        };
        try (Served served = new Served(root, DEFAULTS, store -> new DistantStore(new FaultyStore(store, slow)))) {
            Table table = served.create("docs", 1, 1);
            List<Callable<Object>> appends = new ArrayList<>();
            LongStream.range(1, 41).forEach(id -> appends.add(() -> served.put(DOCS, served.batch("id", 1, id))));

            for (Future<Object> append : threads.invokeAll(appends)) {
                append.get();
            }

            assertThat(Longs.values(table.latest().scan()))
                    .containsExactlyInAnyOrderElementsOf(
                            LongStream.range(0, 41).boxed().toList());
            assertThat(table.latest().version()).isLessThan(30);
        } finally {
            threads.shutdown();
        }
    }
}
