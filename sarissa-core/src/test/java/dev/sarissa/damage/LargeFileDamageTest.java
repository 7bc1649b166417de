package dev.sarissa.damage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.BatchFunction;
import dev.sarissa.CompactionOptions;
import dev.sarissa.CorruptTableException;
import dev.sarissa.ExportOptions;
import dev.sarissa.IndexType;
import dev.sarissa.Job;
import dev.sarissa.Scan;
import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.WriteOptions;
import dev.sarissa.internal.data.Checksums;
import dev.sarissa.internal.engine.Engine;
import dev.sarissa.internal.store.CountingStore;
import dev.sarissa.internal.store.IoCounters;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.SampleFields;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One value in the body of a large data file is changed. A plain read cannot tell, but nothing may store it anew. */
class LargeFileDamageTest {
    private static final int ROWS = 150_000;
    private static final int DAMAGED_ROW = 1000;
    private static final String[] NARROW_COLUMNS =
            IntStream.range(0, 10).mapToObj(i -> "c" + i).toArray(String[]::new);

    @TempDir
    Path directory;

    private final Session session = Session.create();
    private Table table;
    private Path file;
    private byte[] sound;

    @AfterEach
    void close() {
        session.close();
    }

    @Test
    void aScanMayReturnItButVerifyNamesTheFile() throws IOException {
        create(ROWS, "x");
        damage();

        assertThat(Longs.values(table.latest().scan()).get(DAMAGED_ROW)).isNotEqualTo(value(DAMAGED_ROW));
        assertThat(table.verify().problems()).singleElement().asString().contains(file.toString());
    }

    /** Sarissa decodes numbers itself, and Lance decodes lists. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFileThatIsCutShortWhileItIsOpenGivesAnError(boolean lists) throws IOException {
        Field number = Longs.field("x");
        Field column = lists ? SampleFields.named("x", SampleFields.list(number)) : number;
        create(new RandomBatches(1, depth -> 0, 5).next(List.of(column), 2 * ROWS, session.allocator()));
        Scan scan = table.latest().scan();
        List<List<Object>> rows = RandomBatches.rows(scan.take(ROWS));

        Files.write(file, Arrays.copyOf(sound, sound.length / 4));
        assertRefused(() -> RandomBatches.rows(scan.take(ROWS)));

        Files.write(file, sound);
        assertThat(RandomBatches.rows(scan.take(ROWS))).isEqualTo(rows);
    }

    @Test
    void whateverReadsMuchOfTheFileToWriteIsRefusedUntilItIsRestored() throws IOException {
        create(ROWS, "x");
        table.addColumn(Longs.field("y"));
        table.delete("_rowaddr = 0");
        Job job = table.job("z").reads("x").writes(Longs.field("z")).begin();
        long version = table.latest().version();
        damage();

        assertRefused(table::compact);
        assertRefused(() -> table.update(table.latest().scan().select("x"), List.of("y"), copyTo("y")));
        assertRefused(() -> job.run(copyTo("z")));
        assertRefused(() -> table.export(
                directory.resolve("copy").toString(), ExportOptions.defaults().withCopy(true)));
        assertThat(table.latest().version()).isEqualTo(version);
        assertThat(job.progress().stagedRows()).isZero();
        assertRefused(() -> table.createIndex("x", IndexType.BLOOM));

        Files.write(file, sound);
        job.run(copyTo("z"));
        table.publish(job);
        table.compact();
        assertThat(Longs.values(table.latest().scan().select("z")))
                .isEqualTo(IntStream.range(1, ROWS)
                        .mapToObj(LargeFileDamageTest::value)
                        .toList());
    }

    @Test
    void compactionChecksAFileThatItReplacesHoweverLittleItTakes() throws IOException {
        create(ROWS, "x");
        table.delete("_rowaddr <> " + DAMAGED_ROW);
        damage();

        assertRefused(table::compact);
    }

    @Test
    void aFoldChecksThePatchesThatItReplaces() throws IOException {
        table = session.createTable(directory.resolve("table").toString(), Longs.schema(NARROW_COLUMNS));
        table.appendEmpty(ROWS / 10, WriteOptions.defaults());
        fill();
        table.update(table.latest().scan().where("_rowaddr = 0").select("c0"), List.of("c0"), copyTo("c0"));
        damage();

        assertRefused(table::compact);
    }

    @Test
    void tasksThatShareAFileCheckItOnce() throws IOException {
        table = session.createTable(directory.resolve("table").toString(), Longs.schema(NARROW_COLUMNS));
        table.appendEmpty(ROWS / 10, WriteOptions.defaults().withRowsPerFragment(ROWS / 100));
        fill();
        IoCounters counters = new IoCounters();
        SessionOptions options = SessionOptions.defaults();

        try (Session counted = Engine.create(
                options, Engine.Parts.defaults(options).withStores(store -> new CountingStore(store, counters)))) {
            assertThat(counted.open(table.location())
                            .compaction(CompactionOptions.defaults()
                                    .withTargetRows(ROWS / 50)
                                    .withThreads(1))
                            .run()
                            .tasks())
                    .isEqualTo(5);
        }

        // The values themselves are read in place, past the store.
        assertThat(counters.snapshot().bytesRead()).isBetween((long) sound.length, 2L * sound.length);
    }

    /** This is what docs/operations.md says remains possible. */
    @Test
    void aNarrowColumnOfAWideFileIsNotWorthTheCheck() throws IOException {
        create(ROWS / 10, NARROW_COLUMNS);
        Job job = table.job("z").reads("c0").writes(Longs.field("z")).begin();
        damage();

        job.run(copyTo("z"));
        table.update(table.latest().scan().where("_rowaddr = 0").select("c0"), List.of("c0"), copyTo("c0"));
        assertThat(table.compact().tasks()).isOne();

        assertThat(table.verify().problems()).singleElement().asString().contains(file.toString());
    }

    /** Random in all their bits, so that files hold them as they are. */
    private static Long value(int row) {
        return new SplittableRandom(row).nextLong();
    }

    private void create(int rows, String... columns) throws IOException {
        create(Longs.batch(session.allocator(), rows, LargeFileDamageTest::value, columns));
    }

    private void create(VectorSchemaRoot batch) throws IOException {
        try (ArrowReader values = Longs.reader(batch, session.allocator())) {
            table = session.createTable(
                    directory.resolve("table").toString(), values, TableOptions.defaults(), WriteOptions.defaults());
        }
        findFile();
    }

    /** Writes all columns of a table of empty rows into one patch file. */
    private void fill() throws IOException {
        table.update(
                table.latest().scan().select(),
                List.of(NARROW_COLUMNS),
                input -> Longs.batch(
                        session.allocator(), input.getRowCount(), LargeFileDamageTest::value, NARROW_COLUMNS));
        findFile();
    }

    private void findFile() throws IOException {
        try (Stream<Path> files = Files.list(directory.resolve("table/data"))) {
            file = files.findFirst().orElseThrow();
        }
        sound = Files.readAllBytes(file);
        assertThat(sound.length).isGreaterThan(Checksums.SMALL_FILE_BYTES);
    }

    private void damage() throws IOException {
        byte[] stored = ByteBuffer.allocate(Long.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(value(DAMAGED_ROW))
                .array();
        byte[] damaged = sound.clone();
        damaged[new String(sound, ISO_8859_1).indexOf(new String(stored, ISO_8859_1))] ^= 1;
        Files.write(file, damaged);
    }

    private BatchFunction copyTo(String output) {
        return input -> Longs.batch(
                session.allocator(),
                input.getRowCount(),
                row -> (Long) input.getVector(0).getObject(row),
                output);
    }

    private void assertRefused(ThrowingCallable call) {
        assertThatThrownBy(call).isInstanceOf(CorruptTableException.class).hasMessageContaining(file.toString());
    }
}
