package dev.sarissa;

import static dev.sarissa.testing.SampleFields.INT;
import static dev.sarissa.testing.SampleFields.list;
import static dev.sarissa.testing.SampleFields.of;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.internal.file.Checksums;
import dev.sarissa.internal.file.DataFileWriter;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.file.lance.LanceFormat;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.LocalStore;
import dev.sarissa.internal.storage.StoreWrapper;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.testing.FileReads;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.SampleFields;
import dev.sarissa.testing.TestSessions;
import dev.sarissa.types.Batches;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;

/** What reads fetch from the data files of a distant store. */
class ReadCostTest {
    @TempDir
    Path directory;

    private final AtomicLong requests = new AtomicLong();
    private final AtomicLong bytes = new AtomicLong();
    private Session session = open();

    private Session open() {
        SessionOptions options = SessionOptions.defaults();
        return TestSessions.through(options, Counted::new);
    }

    private final class Counted implements StoreWrapper {
        private final ObjectStore store;

        Counted(ObjectStore store) {
            this.store = store;
        }

        @Override
        public ObjectStore delegate() {
            return store;
        }

        @Override
        public boolean isDistant() {
            return true;
        }

        @Override
        public Optional<byte[]> read(String path) {
            return store.read(path).map(content -> count(path, content));
        }

        @Override
        public byte[] read(String path, long offset, int length) {
            return count(path, store.read(path, offset, length));
        }

        private byte[] count(String path, byte[] content) {
            if (path.startsWith(DataFile.DIRECTORY)) {
                requests.incrementAndGet();
                bytes.addAndGet(content.length);
            }
            return content;
        }
    }

    @AfterEach
    void close() {
        session.close();
    }

    /** Returns the table in a new session. */
    private Table create(VectorSchemaRoot batch, int rowsPerFragment) throws IOException {
        try (ArrowReader rows = Longs.reader(batch, session.allocator())) {
            session.createTable(
                    directory.toString(),
                    rows,
                    TableOptions.defaults(),
                    WriteOptions.defaults().withRowsPerFragment(rowsPerFragment));
        }
        return reopen();
    }

    private Table reopen() {
        session.close();
        session = open();
        requests.set(0);
        bytes.set(0);
        return session.open(directory.toString());
    }

    private long fileBytes() throws IOException {
        try (Stream<Path> files = Files.list(directory.resolve(DataFile.DIRECTORY))) {
            return files.mapToLong(file -> file.toFile().length()).sum();
        }
    }

    private static long noise(int row) {
        return new SplittableRandom(row).nextLong();
    }

    @Test
    void aFieldOfAStructIsFetchedWithoutTheOthers() throws IOException {
        Field vector = SampleFields.fixedList(of(SampleFields.FLOAT), 256);
        List<Field> fields = List.of(SampleFields.named("s", SampleFields.struct(vector, of(INT))));
        Table table = create(new RandomBatches(1).next(fields, 8000, session.allocator()), 8000);

        assertThat(Longs.rows(table.latest().scan().select("s.f1"))).hasSize(8000);
        assertThat(bytes.get()).isPositive().isLessThan(fileBytes() / 10);
    }

    @Test
    void aTakeOfOneListReadsAFewBlocksInOneRequest() throws IOException {
        List<Field> fields = List.of(list(of(INT)));
        Scan scan = create(new RandomBatches(1, depth -> 0, 20).next(fields, 400_000, session.allocator()), 400_000)
                .latest()
                .scan();

        assertThat(RandomBatches.rows(scan.take(200_000))).hasSize(1);
        // The tail; the page's index beside its checksums; the row.
        assertThat(requests.getAndSet(0)).isLessThanOrEqualTo(6);
        assertThat(bytes.getAndSet(0)).isLessThan(fileBytes() / 100);

        assertThat(RandomBatches.rows(scan.take(201_000))).hasSize(1);
        assertThat(requests).hasValue(1);
        assertThat(bytes.get()).isLessThanOrEqualTo(12 << 10);
    }

    @Test
    void aScanOfANarrowColumnLeavesTheOthers() throws IOException {
        String[] names = IntStream.range(0, 20).mapToObj(i -> "c" + i).toArray(String[]::new);
        Table table = create(Longs.batch(session.allocator(), 80_000, ReadCostTest::noise, names), 16_000);

        assertThat(Longs.values(table.latest().scan().select("c7"))).hasSize(80_000);
        assertThat(requests).as("a tail and a page of each file").hasValue(2 * 5);
        assertThat(bytes.get()).isLessThan(80_000 * Long.BYTES * 12 / 10);
    }

    @Test
    void scatteredRowsOfManyColumnsAreNotAllFetchedAtOnce() throws IOException {
        String[] names = IntStream.range(0, 50).mapToObj(i -> "c" + i).toArray(String[]::new);
        Table table = create(Longs.batch(session.allocator(), 320_000, ReadCostTest::noise, names), 320_000);
        long[] rows = LongStream.range(0, 640).map(i -> 500 * i).toArray();
        List<Long> fetched = new ArrayList<>();
        List<Long> values = new ArrayList<>();

        Batches.drain(table.latest().scan().take(rows), batch -> {
            fetched.add(bytes.getAndSet(0));
            IntStream.range(0, batch.getRowCount())
                    .forEach(row -> values.add(((BigIntVector) batch.getVector(0)).get(row)));
        });

        assertThat(values)
                .isEqualTo(LongStream.of(rows).mapToObj(row -> noise((int) row)).toList());
        assertThat(fetched).hasSize(2).allMatch(batch -> batch <= 96 << 20);
    }

    @Test
    void aThousandColumnsAreReadAboutOnce() throws IOException {
        String[] names = IntStream.range(0, 1000).mapToObj(i -> "c" + i).toArray(String[]::new);
        Table table = create(Longs.batch(session.allocator(), 6000, ReadCostTest::noise, names), 3000);
        long stored = fileBytes();

        Batches.drain(table.latest().scan().read(), batch -> {});
        assertThat(bytes.get()).isBetween(stored * 9 / 10, stored * 11 / 10);
        assertThat(requests.get()).isLessThan(20);

        assertThat(reopen().compact().tasks()).isOne();
        assertThat(bytes.get()).isBetween(stored * 9 / 10, stored * 11 / 10);
    }

    /** A file of format 1 has only a checksum of the whole. */
    @Test
    void aFileWithNoBlockChecksumsIsCheckedOnceAndThenByBlock() throws IOException {
        List<Field> fields = List.of(Longs.field("x"));
        try (LanceFormat format = new LanceFormat(session::allocator, 0, Runnable::run);
                VectorSchemaRoot batch = Longs.batch(session.allocator(), 100_000, ReadCostTest::noise, "x");
                DataFileWriter writer = format.files(new LocalStore(directory)).create(new ObjectId(1, 1), fields)) {
            writer.write(batch);
            Path path = directory.resolve(writer.finish().file().path());
            byte[] content = Files.readAllBytes(path);
            DataFile old = Checksums.describe(new ObjectId(1, 1), 100_000, content);
            DataFiles files = format.files(new Counted(new LocalStore(directory)));
            RoaringBitmap first = RoaringBitmap.bitmapOf(0);

            for (int i = 0; i < 2; i++) {
                assertThat(FileReads.rows(files, old, fields, first)).hasSize(1);
            }
            assertThat(bytes.get()).isBetween((long) content.length, content.length * 5L / 4);

            content[1000] ^= 1;
            Files.write(path, content);
            assertThatThrownBy(() -> FileReads.rows(files, old, fields, first))
                    .isInstanceOf(CorruptTableException.class)
                    .hasMessageContaining(old.path());
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void readingLoadsNoLibraryOfLancesAndHoldsNoFileOpen() throws Exception {
        create(new RandomBatches(1).next(SampleFields.all(), 500, session.allocator()), 250);
        Process java = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--add-opens=java.base/java.nio=ALL-UNNAMED",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Reader.class.getName(),
                        directory.toString())
                .redirectErrorStream(true)
                .start();

        assertThat(new String(java.getInputStream().readAllBytes(), UTF_8))
                .contains("500 rows", "libjava.so")
                .doesNotContain("lance_jni", directory.toString());
        assertThat(java.waitFor()).isZero();
    }

    /** Reads a table, and prints what the process then has mapped or open. */
    static final class Reader {
        public static void main(String[] arguments) throws IOException {
            try (Session session = Session.create()) {
                int rows = Longs.exactRows(session.open(arguments[0]).latest().scan())
                        .size();
                System.out.println(rows + " rows");
                System.out.println(Files.readString(Path.of("/proc/self/maps")));
                for (File descriptor : new File("/proc/self/fd").listFiles()) {
                    System.out.println(descriptor.getCanonicalPath());
                }
            }
        }
    }
}
