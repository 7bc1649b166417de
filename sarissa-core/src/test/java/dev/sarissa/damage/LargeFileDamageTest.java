package dev.sarissa.damage;

import static dev.sarissa.testing.SampleFields.INT;
import static dev.sarissa.testing.SampleFields.LONG;
import static dev.sarissa.testing.SampleFields.list;
import static dev.sarissa.testing.SampleFields.named;
import static dev.sarissa.testing.SampleFields.of;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.BatchFunction;
import dev.sarissa.CorruptTableException;
import dev.sarissa.ExportOptions;
import dev.sarissa.IndexType;
import dev.sarissa.Job;
import dev.sarissa.RunOptions;
import dev.sarissa.Scan;
import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.WriteOptions;
import dev.sarissa.internal.file.lance.decode.FileFooter;
import dev.sarissa.testing.DistantStore;
import dev.sarissa.testing.Fills;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.TestSessions;
import dev.sarissa.types.Batches;
import java.io.IOException;
import java.nio.ByteBuffer;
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
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A read of a large data file checks just the blocks that it uses, and damage to any of those must stop it. */
class LargeFileDamageTest {
    private static final int ROWS = 150_000;
    private static final int DAMAGED_ROW = 1000;

    @TempDir
    Path directory;

    private Session session = Session.create();
    private Table table;
    private Path file;
    private byte[] sound;

    @AfterEach
    void close() {
        session.close();
    }

    /** The first flips are in the index of a page, and the last in the table of checksums and the metadata. */
    @ParameterizedTest
    @CsvSource({"false, false", "true, false", "true, true"})
    void noFlippedByteGivesAWrongValue(boolean lists, boolean distant) throws IOException {
        Field column = named("x", lists ? list(of(INT)) : of(LONG));
        create(new RandomBatches(1, depth -> 0, 8).next(List.of(column), ROWS, session.allocator()));
        IntStream flips = IntStream.concat(
                IntStream.of(35, sound.length - 1, sound.length - 700, sound.length - 1000),
                new SplittableRandom(1).ints(16, 0, sound.length));
        for (int at : flips.toArray()) {
            flip(at);
            reopen(distant);
            assertRefused(() -> Batches.drain(table.latest().scan().read(), batch -> {}));
            assertThat(table.verify().problems()).singleElement().asString().contains(file.toString());
        }
    }

    @Test
    void aReadChecksWhatItUsesEachTimeAndNoMore() throws IOException {
        create(ROWS, "x");
        Scan scan = table.latest().scan();
        List<List<Object>> damaged = RandomBatches.rows(scan.take(DAMAGED_ROW));
        List<List<Object>> other = RandomBatches.rows(scan.take(ROWS / 2));

        damage();
        assertRefused(() -> RandomBatches.rows(scan.take(DAMAGED_ROW)));
        assertThat(RandomBatches.rows(scan.take(ROWS / 2))).isEqualTo(other);

        Files.write(file, sound);
        assertThat(RandomBatches.rows(scan.take(DAMAGED_ROW))).isEqualTo(damaged);
    }

    /** Its table of checksums is too large for its tail, and is read in parts. */
    @Test
    void damageToATableOfChecksumsFailsItsBlockUntilTheFileIsRestored() throws IOException {
        create(16 * ROWS, "a", "b", "c");
        ByteBuffer bytes = ByteBuffer.wrap(sound).order(LITTLE_ENDIAN);
        long entry = FileFooter.parse(bytes, sound.length).bufferTable() + FileFooter.ENTRY_BYTES;
        flip((int) bytes.getLong((int) entry));

        assertRefused(() -> RandomBatches.rows(table.latest().scan().take(0)));
        Files.write(file, sound);
        assertThat(RandomBatches.rows(table.latest().scan().take(0))).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFileThatIsCutShortOrRemovedAfterItWasReadGivesAnError(boolean distant) throws IOException {
        create(ROWS, "x");
        reopen(distant);
        Scan scan = table.latest().scan();
        List<List<Object>> rows = RandomBatches.rows(scan.take(ROWS / 2));

        Files.write(file, Arrays.copyOf(sound, sound.length / 4));
        assertRefused(() -> RandomBatches.rows(scan.take(ROWS / 2)));
        Files.write(file, sound);
        assertThat(RandomBatches.rows(scan.take(ROWS / 2))).isEqualTo(rows);
        Files.delete(file);
        assertRefused(() -> RandomBatches.rows(scan.take(ROWS / 2)));
    }

    @Test
    void whateverStoresWhatItReadsIsRefusedUntilTheFileIsRestored() throws IOException {
        create(ROWS, "x");
        table.addColumn(Longs.field("y"));
        table.delete("_rowaddr = 0");
        Job job = table.job("z").reads("x").writes(Longs.field("z")).begin();
        long version = table.latest().version();
        damage();

        Scan one = table.latest().scan().where("_rowaddr = " + DAMAGED_ROW).select("x");
        assertRefused(table::compact);
        assertRefused(() -> table.update(one, List.of("y"), copyTo("y")));
        assertRefused(() -> table.delete("x = 7"));
        assertRefused(() -> job.run(copyTo("z"), Fills.ONE_THREAD));
        assertRefused(() -> table.export(
                directory.resolve("copy").toString(), ExportOptions.defaults().withCopy(true)));
        assertThat(table.latest().version()).isEqualTo(version);
        assertThat(job.progress().stagedRows()).isZero();
        assertRefused(() -> table.createIndex("x", IndexType.BLOOM));
        // Several threads cut the fragment, and stage the parts that are sound.
        assertRefused(() -> job.run(copyTo("z"), RunOptions.defaults().withThreads(2)));
        assertThat(job.progress().pendingRows()).isBetween((long) DAMAGED_ROW, ROWS / 2L);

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
    void compactionSavesTheRowsThatTheDamageDoesNotTouch() throws IOException {
        create(ROWS, "x");
        damage();
        assertThatThrownBy(() -> Longs.values(table.latest().scan()))
                .hasMessageEndingWith("rows with _rowaddr BETWEEN 0 AND 149999.");
        assertThatThrownBy(() -> Longs.values(
                        table.latest().scan().where("_rowaddr < 4096").select("x")))
                .hasMessageEndingWith("rows with _rowaddr BETWEEN 0 AND 4095.");
        table.delete("_rowaddr < 4096");
        table.compact();

        assertThat(Longs.values(table.latest().scan()))
                .isEqualTo(IntStream.range(4096, ROWS)
                        .mapToObj(LargeFileDamageTest::value)
                        .toList());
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
                    directory.resolve("table").toString(),
                    values,
                    TableOptions.defaults(),
                    WriteOptions.defaults().withRowsPerFragment(16 * ROWS));
        }
        try (Stream<Path> files = Files.list(directory.resolve("table/data"))) {
            file = files.findFirst().orElseThrow();
        }
        sound = Files.readAllBytes(file);
        assertThat(sound.length).isGreaterThan(1 << 20);
    }

    private void reopen(boolean distant) {
        session.close();
        session = TestSessions.through(SessionOptions.defaults(), store -> distant ? new DistantStore(store) : store);
        table = session.open(directory.resolve("table").toString());
    }

    private void damage() throws IOException {
        byte[] stored = ByteBuffer.allocate(Long.BYTES)
                .order(LITTLE_ENDIAN)
                .putLong(value(DAMAGED_ROW))
                .array();
        flip(new String(sound, ISO_8859_1).indexOf(new String(stored, ISO_8859_1)));
    }

    private void flip(int at) throws IOException {
        byte[] damaged = sound.clone();
        damaged[at] ^= 1;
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
