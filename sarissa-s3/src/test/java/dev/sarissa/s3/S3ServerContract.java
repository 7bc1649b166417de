package dev.sarissa.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.ExportOptions;
import dev.sarissa.ExportReport;
import dev.sarissa.ImportOptions;
import dev.sarissa.Job;
import dev.sarissa.OnConflict;
import dev.sarissa.PurgeOptions;
import dev.sarissa.SarissaException;
import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.WriteOptions;
import dev.sarissa.internal.storage.CountingStore;
import dev.sarissa.internal.storage.IoCounters;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.ObjectStoreContract;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.Service;
import dev.sarissa.testing.TableFixture;
import dev.sarissa.testing.TestSessions;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.lance.Dataset;
import org.lance.ReadOptions;
import org.lance.ipc.LanceScanner;

/** The store's contract, and whole tables, on a real server. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class S3ServerContract extends ObjectStoreContract {
    private static final int LARGE_ROWS = 2_200_000;

    private final S3StoreProvider provider = new S3StoreProvider();
    Service server;

    abstract String kind();

    @BeforeAll
    void start() {
        server = new Service(kind());
    }

    @AfterAll
    void stop() throws IOException {
        provider.close();
        server.close();
    }

    static SessionOptions options(int port) {
        return SessionOptions.defaults()
                .withProperty("s3.endpoint", "http://127.0.0.1:" + port)
                .withProperty("s3.region", "us-east-1")
                .withProperty("s3.access-key-id", Service.USER)
                .withProperty("s3.secret-access-key", Service.SECRET);
    }

    static String location() {
        return "s3://tables/" + UUID.randomUUID();
    }

    @Override
    protected ObjectStore newStore() {
        return provider.open(location(), options(server.port()).properties());
    }

    private static ArrowReader rows(Session session, int count, IntFunction<Long> value) {
        return Longs.reader(Longs.batch(session.allocator(), count, value, "id", "x"), session.allocator());
    }

    @Test
    void aTableLivesAndDies() throws IOException {
        String location = location();
        try (Session session = Session.create(options(server.port()));
                ArrowReader rows = rows(session, 12, row -> (long) row)) {
            Table table = session.createTable(location, rows, TableFixture.TINY_NODES, TableFixture.SMALL_FRAGMENTS);
            assertThat(table.coordinator()).isEqualTo("storage");
            Job job = table.job("y").reads("x").writes(Longs.field("y")).begin();
            job.run(input -> Longs.batch(
                    session.allocator(),
                    input.getRowCount(),
                    row -> 10 * (Long) input.getVector(0).getObject(row),
                    "y"));
            table.publish(List.of(job), OnConflict.FAIL);
            table.delete(table.latest().scan().where("id = 3"));
            TableFixture.compact(table, 100);
            assertThat(table.cleanup(Duration.ZERO).versionsRemoved()).isPositive();
            assertThat(table.verify().problems()).isEmpty();
            assertThat(Longs.byId(table.latest(), "y")).isEqualTo(Longs.expected(12, id -> 10 * id, 3));
            assertThat(table.purge(PurgeOptions.defaults().withOlderThan(Duration.ZERO))
                            .heldBy())
                    .isEmpty();
            session.dropTable(location);
            assertThat(session.exists(location)).isFalse();
        }
    }

    @Test
    void anExportCanBeImported() throws IOException {
        String dataset = location();
        try (Session session = Session.create(options(server.port()));
                ArrowReader rows = rows(session, 12, row -> (long) row)) {
            Table table = session.createTable(location(), rows, TableOptions.defaults(), TableFixture.SMALL_FRAGMENTS);
            table.export(dataset, ExportOptions.defaults());
            table.delete("id = 3");
            table.update(
                    table.latest().scan().where("id = 5"),
                    List.of("x"),
                    input -> Longs.batch(session.allocator(), 1, row -> -5L, "x"));

            ExportReport second = table.export(dataset, ExportOptions.defaults());
            Table back = session.importTable(location(), dataset, ImportOptions.defaults())
                    .table();

            assertThat(second.lanceVersion()).isEqualTo(2);
            assertThat(second.filesWritten()).isEqualTo(1);
            assertThat(Longs.byId(back.latest(), "x")).isEqualTo(Longs.expected(12, id -> id == 5 ? -5 : id, 3));
            assertThat(back.verify().problems()).isEmpty();
        }
    }

    @Test
    void stockLanceReadsAnExportAndWritesADatasetThatIsImported() throws Exception {
        String export = location();
        String dataset = location();
        Map<String, String> storage = Map.of(
                "aws_endpoint",
                "http://127.0.0.1:" + server.port(),
                "aws_region",
                "us-east-1",
                "aws_access_key_id",
                Service.USER,
                "aws_secret_access_key",
                Service.SECRET,
                "aws_virtual_hosted_style_request",
                "false",
                "allow_http",
                "true");
        try (Session session = Session.create(options(server.port()));
                ArrowReader rows = rows(session, 12, row -> (long) row)) {
            Table table = session.createTable(location(), rows, TableOptions.defaults(), TableFixture.SMALL_FRAGMENTS);
            table.delete("id = 3");
            table.export(export, ExportOptions.defaults());

            try (Dataset exported = Dataset.open()
                            .allocator(session.allocator())
                            .uri(export)
                            .readOptions(new ReadOptions.Builder()
                                    .setStorageOptions(storage)
                                    .build())
                            .build();
                    LanceScanner scanner = exported.newScan()) {
                Dataset.write()
                        .allocator(session.allocator())
                        .reader(scanner.scanBatches())
                        .uri(dataset)
                        .storageOptions(storage)
                        .execute()
                        .close();
            }

            Table back = session.importTable(location(), dataset, ImportOptions.defaults())
                    .table();
            assertThat(Longs.byId(back.latest(), "x")).isEqualTo(Longs.expected(12, id -> id, 3));
            assertThat(back.verify().problems()).isEmpty();
        }
    }

    @Test
    void aLargeFileGoesUpInPartsAndIsReadByRanges() throws IOException {
        String location = location();
        AtomicLong fetched = new AtomicLong();
        try (Session session = Session.create(options(server.port()));
                ArrowReader rows = Longs.reader(
                        Longs.batch(session.allocator(), LARGE_ROWS, S3ServerContract::noise, "x"),
                        session.allocator())) {
            session.createTable(
                    location,
                    rows,
                    TableOptions.defaults(),
                    WriteOptions.defaults().withRowsPerFragment(LARGE_ROWS));
        }
        IoCounters counters = new IoCounters();
        SessionOptions options = options(server.port());
        try (Session session = TestSessions.through(options, store -> new CountingStore(store, counters));
                ArrowReader reader = session.open(location).latest().scan().read()) {
            while (reader.loadNextBatch()) {
                BigIntVector values =
                        (BigIntVector) reader.getVectorSchemaRoot().getVector(0);
                for (int row = 0; row < values.getValueCount(); row++) {
                    if (values.get(row) != noise((int) fetched.getAndIncrement())) {
                        throw new AssertionError("Row " + fetched + " is wrong");
                    }
                }
            }
        }
        assertThat(fetched).hasValue(LARGE_ROWS);
        assertThat(counters.snapshot().bytesRead()).isBetween(8L * LARGE_ROWS, 8L * LARGE_ROWS * 21 / 20);
    }

    static long noise(int row) {
        return new SplittableRandom(row).nextLong();
    }

    @Test
    void aWrongBucketEndpointOrKeyNamesItsCause() {
        SessionOptions right = options(server.port());
        assertRefused(right, "s3://absent/table", "bucket does not exist");
        assertRefused(options(Service.closedPort()), location(), "cannot reach");
        assertRefused(right.withProperty("s3.access-key-id", "nobody"), location(), "access key");
        assertRefused(right.withProperty("s3.secret-access-key", "wrong-secret"), location(), "secret key");
        assertRefused(right, "s3://me:wrong-secret@tables/table", "s3://bucket/prefix");
        assertRefused(right.withProperty("s3.endpoint", "http://me:wrong-secret@127.0.0.1:1"), location(), "endpoint");
    }

    private static void assertRefused(SessionOptions options, String location, String cause) {
        try (Session session = Session.create(options)) {
            assertThatThrownBy(() -> session.createTable(location, Longs.schema("x")))
                    .isInstanceOf(SarissaException.class)
                    .hasMessageContaining(cause)
                    .hasMessageNotContaining("wrong-secret");
        }
    }
}
