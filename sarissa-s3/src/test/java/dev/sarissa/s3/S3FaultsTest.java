package dev.sarissa.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.CleanupReport;
import dev.sarissa.Session;
import dev.sarissa.StorageException;
import dev.sarissa.Table;
import dev.sarissa.WriteOptions;
import dev.sarissa.s3.FaultyProxy.Fault;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.PutResult;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.Service;
import dev.sarissa.testing.TableFixture;
import dev.sarissa.testing.TestSessions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A real server behind a proxy that cuts, delays and throttles. */
class S3FaultsTest {
    private static final byte[] ONE = {1};
    private static final Duration MINUTE = Duration.ofMinutes(1);

    private static Service server;
    private static FaultyProxy proxy;
    private static PauselessS3 s3;

    private final ObjectStore store = s3.open("tables");

    @BeforeAll
    static void start() throws IOException {
        server = new Service(Service.hasMinio() ? "minio" : "s3proxy");
        proxy = new FaultyProxy(server.port());
        s3 = new PauselessS3(proxy.port());
    }

    @AfterAll
    static void stop() throws IOException {
        s3.close();
        proxy.close();
        server.close();
    }

    @BeforeEach
    void reset() {
        proxy.script();
        s3.paused();
    }

    private Session session() {
        return TestSessions.through(S3ServerContract.options(proxy.port()), any -> store);
    }

    @ParameterizedTest
    @EnumSource(names = {"CUT", "CUT_UNSIZED", "BODY_LOST"})
    void aListingWhoseBodyIsCutIsAskedForAgain(Fault fault) {
        store.put("d/a", ONE);
        store.put("d/b", ONE);
        proxy.script(fault);
        assertThat(store.list("d")).containsExactly("a", "b");
        assertThat(proxy.seen).hasSize(2);

        proxy.inject(request -> fault);
        assertThatThrownBy(() -> store.list("d").count()).isInstanceOf(StorageException.class);
        assertThat(proxy.seen).hasSize(6);
    }

    @Test
    void aReadWhoseBodyOrErrorIsCutIsAskedForAgain() {
        store.put("a", new byte[100]);
        proxy.script(Fault.CUT);
        assertThat(store.read("a")).hasValue(new byte[100]);
        proxy.script(Fault.CUT);
        assertThat(store.read("absent")).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"UNAVAILABLE", "TOO_MANY"})
    void aThrottledHeadWaitsForOverAMinuteAndSaysWhy(Fault fault) {
        proxy.inject(request -> fault);
        assertThatThrownBy(() -> store.size("a"))
                .isInstanceOf(StorageException.class)
                .hasMessageContaining("throttling")
                .hasMessageNotContaining("endpoint");
        assertThat(proxy.seen).hasSize(20).allMatch(sent -> sent.is("HEAD"));
        assertThat(s3.paused()).isBetween(MINUTE, Duration.ofSeconds(190));
    }

    @Test
    void throttlingDoesNotUseUpTheAttemptsForOtherFaults() {
        store.put("a", new byte[100]);
        proxy.inject(
                request -> proxy.seen.size() < 20 ? Fault.TOO_MANY : proxy.seen.size() < 25 ? Fault.CUT : Fault.NONE);
        assertThat(store.read("a")).isPresent();
        assertThat(proxy.seen).hasSize(25);
    }

    @Test
    void aThrottledCommitWaitsForOverAMinuteAndFailsCleanly() {
        try (Session session = session()) {
            Table table = session.createTable(store.location(), Longs.schema("x"));
            proxy.inject(request -> request.header("if-none-match").isEmpty() ? Fault.NONE : Fault.TOO_MANY);
            assertThatThrownBy(() -> table.appendEmpty(1, WriteOptions.defaults()))
                    .isInstanceOf(StorageException.class)
                    .hasMessageContaining("throttling requests (429)")
                    .hasMessageNotContaining("endpoint");
            assertThat(s3.paused()).isBetween(MINUTE, Duration.ofSeconds(133));
            assertThat(table.latest().rowCount()).isZero();

            proxy.inject(request ->
                    request.header("if-none-match").isEmpty() || proxy.seen.size() > 18 ? Fault.NONE : Fault.TOO_MANY);
            table.appendEmpty(1, WriteOptions.defaults());
            assertThat(table.latest().rowCount()).isEqualTo(1);
        }
    }

    @Test
    void aConditionalPutStaysInDoubtWhateverRefusesItLater() {
        proxy.script(Fault.PASSED_BUT_UNAVAILABLE, Fault.TOO_MANY, Fault.DENIED);
        assertThat(store.putIfAbsent("a", ONE)).isEqualTo(PutResult.UNKNOWN);
        assertThat(store.read("a")).hasValue(ONE);

        proxy.inject(request -> proxy.seen.size() == 1 ? Fault.PASSED_BUT_UNAVAILABLE : Fault.TOO_MANY);
        assertThat(store.putIfAbsent("b", ONE)).isEqualTo(PutResult.UNKNOWN);

        proxy.script(Fault.PASSED_BUT_UNAVAILABLE);
        assertThat(store.putIfAbsent("c", ONE)).isEqualTo(PutResult.EXISTS);

        proxy.script(Fault.TOO_MANY, Fault.DENIED);
        assertThatThrownBy(() -> store.putIfAbsent("d", ONE)).isInstanceOf(StorageException.class);
        assertThat(store.read("d")).isEmpty();
    }

    @Test
    void aDelayedConditionalPutIsUnknownAndMayYetLand() throws IOException {
        proxy.script(Fault.TOO_MANY, Fault.DELAYED);
        assertThat(store.putIfAbsent("a", ONE)).isEqualTo(PutResult.UNKNOWN);
        assertThat(store.read("a")).isEmpty();
        proxy.deliverDelayed();
        assertThat(store.read("a")).hasValue(ONE);
    }

    @Test
    void aConditionalPutThatIsInterruptedAfterAnUnclearReplyIsUnknown() {
        Thread caller = Thread.currentThread();
        proxy.inject(request -> {
            caller.interrupt();
            return Fault.PASSED_BUT_UNAVAILABLE;
        });
        try {
            assertThat(store.putIfAbsent("a", ONE)).isEqualTo(PutResult.UNKNOWN);
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @Test
    void aClosedPortAndAWrongKeyFailQuickly() {
        try (PauselessS3 closed = new PauselessS3(Service.closedPort());
                PauselessS3 stranger = new PauselessS3(
                        S3ServerContract.options(proxy.port()).withProperty("s3.secret-access-key", "wrong"))) {
            assertThatThrownBy(() -> closed.open("tables").putIfAbsent("a", ONE))
                    .hasMessageContaining("cannot reach");
            assertThat(closed.paused()).isLessThan(Duration.ofSeconds(2));
            assertThatThrownBy(() -> stranger.open("tables").putIfAbsent("a", ONE))
                    .hasMessageContaining("secret key");
            assertThat(proxy.seen).hasSize(1);
        }
    }

    @Test
    void everyPutCarriesItsChecksum(@TempDir Path directory) throws IOException {
        byte[] large = new byte[(int) Upload.PART_BYTES_MIN + 3];
        new Random(1).nextBytes(large);
        store.put("put", ONE);
        store.putIfAbsent("conditional", ONE);
        store.upload("small", Files.write(directory.resolve("small"), ONE));
        store.upload("large", Files.write(directory.resolve("large"), large));

        assertThat(proxy.seen)
                .filteredOn(sent -> sent.is("PUT"))
                .extracting(sent -> sent.header("content-md5"))
                .hasSize(5)
                .startsWith("VaVACK0bpYmqIQ0mKcHfQQ==", "VaVACK0bpYmqIQ0mKcHfQQ==", "VaVACK0bpYmqIQ0mKcHfQQ==")
                .contains(
                        ContentMd5.of("tables", Arrays.copyOf(large, large.length - 3)),
                        ContentMd5.of("tables", Arrays.copyOfRange(large, large.length - 3, large.length)));
        assertThat(ContentMd5.of("tables--use1-az4--x-s3", ONE)).isNull();
    }

    @Test
    void cleanupAndDropTakeSizesFromListings() {
        try (Session session = session()) {
            Table table = session.createTable(store.location(), Longs.schema("x"), TableFixture.TINY_NODES);
            for (int i = 0; i < 20; i++) {
                table.appendEmpty(10, WriteOptions.defaults().withRowsPerFragment(1));
            }
            Map<String, Long> before = sizes("");
            proxy.script();

            CleanupReport report = table.cleanup(Duration.ZERO);

            List<String> asked = proxy.seen.stream()
                    .filter(sent -> sent.is("HEAD"))
                    .map(sent -> sent.head().split(" ", -1)[1])
                    .toList();
            before.keySet().removeAll(sizes("").keySet());
            assertThat(report.versionsRemoved()).isEqualTo(20);
            assertThat(report.filesRemoved()).isGreaterThan(20).isEqualTo(before.size());
            assertThat(report.bytesFreed())
                    .isEqualTo(before.values().stream().mapToLong(size -> size).sum());
            // What remains is the look for a later version.
            assertThat(asked)
                    .hasSizeLessThan(5)
                    .noneMatch(path -> before.keySet().stream().anyMatch(path::endsWith));

            proxy.script();
            session.dropTable(store.location());
            assertThat(proxy.seen).filteredOn(sent -> sent.is("HEAD")).hasSizeLessThan(3);
        }
    }

    private Map<String, Long> sizes(String directory) {
        Map<String, Long> sizes = new HashMap<>();
        for (String name : store.list(directory).toList()) {
            if (name.endsWith("/")) {
                sizes.putAll(sizes(directory + name));
            } else {
                sizes.put(directory + name, store.size(directory + name).orElseThrow());
            }
        }
        return sizes;
    }
}
