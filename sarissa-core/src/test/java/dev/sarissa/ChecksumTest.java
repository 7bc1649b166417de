package dev.sarissa;

import static dev.sarissa.testing.Longs.byId;
import static dev.sarissa.testing.TableFixture.copy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.engine.EngineTable;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.OldFiles;
import dev.sarissa.work.WorkerPool;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Block checksums for real files that have none: imported ones, and those of the first release. */
class ChecksumTest {
    /** Enough random numbers for a file of one column to be longer than its tail. */
    private static final int FRAGMENT_ROWS = 10_000;

    private static final int FRAGMENTS = 3;
    private static final int ROWS = FRAGMENTS * FRAGMENT_ROWS;

    private final Deque<Session> sessions = new ArrayDeque<>();
    private final Session oldSession = keep(OldFiles.session());

    @TempDir
    Path directory;

    @AfterEach
    void close() {
        sessions.forEach(Session::close);
    }

    private Session keep(Session session) {
        sessions.push(session);
        return session;
    }

    /** The table as a new process sees it. */
    private Table open(String name) {
        return keep(Session.create()).open(directory.resolve(name).toString());
    }

    private static long noise(long seed) {
        return new SplittableRandom(seed).nextLong();
    }

    /** The handle goes on writing files with no block checksums. */
    private Table oldTable(String name) {
        try (ArrowReader rows = Longs.reader(
                Longs.batch(oldSession.allocator(), ROWS, ChecksumTest::noise, "id", "x"), oldSession.allocator())) {
            return oldSession.createTable(
                    directory.resolve(name).toString(),
                    rows,
                    TableOptions.defaults(),
                    WriteOptions.defaults().withRowsPerFragment(FRAGMENT_ROWS));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private BatchFunction noiseOfFirstInput(String... outputs) {
        return input -> Longs.batch(
                oldSession.allocator(),
                input.getRowCount(),
                row -> noise(((BigIntVector) input.getVector(0)).get(row)),
                outputs);
    }

    private Job stage(Table table, String... outputs) {
        JobBuilder builder = table.job(outputs[0]).reads("id");
        for (String output : outputs) {
            builder = builder.writes(Longs.field(output));
        }
        Job job = builder.begin();
        job.run(noiseOfFirstInput(outputs));
        return job;
    }

    /** About half the rows of every fragment, in one file. */
    private void update(Table table) {
        table.update(table.latest().scan().where("id > 0").select("id"), List.of("x"), noiseOfFirstInput("x"));
    }

    private ImportReport imported(ImportOptions options) {
        String dataset = directory.resolve("dataset").toString();
        if (!Files.exists(Path.of(dataset))) {
            oldTable("source").export(dataset, ExportOptions.defaults().withCopy(true));
        }
        return keep(Session.create()).importTable(directory.resolve("t").toString(), dataset, options);
    }

    private List<Path> files(String table, String extension) {
        try (Stream<Path> files = Files.walk(directory.resolve(table))) {
            return files.filter(file -> file.toString().endsWith(extension))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private long bytes(String table) {
        return files(table, ".lance").stream()
                .mapToLong(file -> file.toFile().length())
                .sum();
    }

    /** Doing it twice undoes it. */
    private static void flip(Path file) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[bytes.length / 8] ^= 1;
        Files.write(file, bytes);
    }

    private void assertSound(String name, Map<Long, Long> x) {
        Table table = open(name);
        assertThat(byId(table.latest(), "x").equals(x)).as("the same values").isTrue();
        assertThat(table.verify().problems()).isEmpty();
    }

    /** Workers in another session, with a step of the test's before and after the first tasks. */
    private ChecksumOptions elsewhere(Runnable before, Runnable after) {
        Session worker = keep(Session.create());
        Deque<Runnable> steps = new ArrayDeque<>(List.of(before, after));
        Runnable step = () -> Stream.ofNullable(steps.poll()).forEach(Runnable::run);
        return ChecksumOptions.defaults().withWorkers(new WorkerPool() {
            @Override
            public int parallelism() {
                return 1;
            }

            @Override
            public List<Result> execute(List<Task> tasks) {
                step.run();
                List<Result> results = tasks.stream()
                        .map(task -> copy(copy(task).execute(worker)))
                        .toList();
                step.run();
                return results;
            }
        });
    }

    @Test
    void readsEachBirthFileAndPatchOnceAndThenHasNothingToDo() {
        Table old = oldTable("t");
        old.publish(stage(old, "a", "b"));
        update(old);
        Map<Long, Long> x = byId(old.latest(), "x");
        Table table = open("t");
        List<ColumnInfo> columns = table.latest().columns();
        long version = table.latest().version();
        assertThat(files("t", ".lance")).hasSize(2 * FRAGMENTS + 1);
        assertThat(table.latest().uncheckedBytes()).isEqualTo(bytes("t"));
        AtomicLong progress = new AtomicLong();

        ChecksumReport report = table.checksum(ChecksumOptions.defaults().withListener(progress::addAndGet));

        assertThat(report).isEqualTo(new ChecksumReport(version + 1, 2 * FRAGMENTS + 1, bytes("t")));
        assertThat(progress).hasValue(bytes("t"));
        assertThat(table.latest().uncheckedBytes()).isZero();
        assertThat(table.latest().columns()).isEqualTo(columns);
        assertThat(table.checksum()).isEqualTo(new ChecksumReport(version + 1, 0, 0));
        assertSound("t", x);
    }

    @Test
    void verifyAllocatesNothingByTheSizeInADamagedEntry() {
        oldTable("t").checksum();
        long bytes = 1L << 50;
        UnaryOperator<DataFile> damage =
                file -> new DataFile(file.id(), file.rows(), bytes, file.checksum(), file.tailChecksum())
                        .withBlocks(file.blocks());
        ((EngineTable) open("t")).context().committer().commit(Change.of(Operation.CHECKSUM, "", draft -> {
            draft.setFragment(0, draft.fragment(0).withFiles(damage));
            return Effect.NONE;
        }));
        // A file is checked once, by the entry of its earliest version.
        open("t").cleanup(Duration.ZERO);

        assertThat(open("t").verify().problems()).isNotEmpty();
    }

    @Test
    void aStoppedRunsWorkOutlivesACleanupAndIsNotDoneAgain() {
        Map<Long, Long> x = byId(oldTable("t").latest(), "x");
        Table table = open("t");
        assertThatThrownBy(() -> table.checksum(elsewhere(() -> {}, () -> {
                    throw new IllegalStateException("killed");
                })))
                .hasMessage("killed");
        table.cleanup(Duration.ZERO);
        assertThat(table.latest().uncheckedBytes()).isPositive();

        assertThat(table.checksum().files()).isZero();

        assertThat(table.latest().uncheckedBytes()).isZero();
        assertSound("t", x);
    }

    @Test
    void anyChangeMayLandBeforeOrAfterItsTasks() {
        Map<String, Consumer<Table>> changes = new LinkedHashMap<>();
        changes.put("update", this::update);
        changes.put("delete", table -> table.delete("id > 0"));
        changes.put("drop", table -> table.dropColumn("a"));
        changes.put("index", table -> table.createIndex("a", IndexType.BLOOM));
        changes.put("restore", table -> table.restore(1));
        changes.put("compact", Table::compact);
        changes.forEach((name, change) -> List.of(true, false).forEach(early -> {
            Table other = oldTable(name + early);
            other.publish(stage(other, "a"));
            Map<Long, Long> x = new LinkedHashMap<>();
            Runnable step = () -> {
                change.accept(other);
                other.cleanup(Duration.ZERO);
                x.putAll(byId(other.latest(), "x"));
            };
            Table table = open(name + early);

            table.checksum(elsewhere(early ? step : () -> {}, early ? () -> {} : step));

            // Only the update has added a file, to fragments that the run had passed.
            assertThat(table.checksum().files()).as(name).isEqualTo(name.equals("update") ? 1 : 0);
            assertThat(table.latest().uncheckedBytes()).as(name).isZero();
            table.cleanup(Duration.ZERO);
            assertThat(files(name + early, ".checksums")).hasSameSizeAs(files(name + early, ".lance"));
            assertSound(name + early, x);
        }));
    }

    @Test
    void workThatBeganBeforeItStillLands() {
        Table old = oldTable("t");
        update(old);
        Job job = stage(old, "a");
        Snapshot read = old.latest();
        Compaction compaction = old.compaction(CompactionOptions.defaults());
        List<Compaction.Result> results =
                compaction.plan().map(task -> task.execute(oldSession)).toList();

        open("t").checksum();

        old.update(read.scan().where("id < 0").select("id"), List.of("x"), noiseOfFirstInput("x"));
        assertThat(compaction.commit(results).fragmentsRemoved()).isEqualTo(FRAGMENTS);
        assertThat(old.publish(job).rows()).isEqualTo(ROWS);
        open("t").checksum();
        Map<Long, Long> a = byId(open("t").latest(), "a");
        assertThat(a.entrySet()).hasSize(ROWS).allMatch(row -> row.getValue() == noise(row.getKey()));
        assertSound("t", a);
    }

    @Test
    void aDamagedFileGetsNoneAndDoesNotStopTheOthers() throws IOException {
        oldTable("t");
        Path damaged = files("t", ".lance").get(1);
        flip(damaged);
        Table table = open("t");

        assertThatThrownBy(table::checksum)
                .isInstanceOf(CorruptTableException.class)
                .hasMessageContaining(damaged.toString());

        assertThat(table.latest().uncheckedBytes()).isEqualTo(Files.size(damaged));
        flip(damaged);
        assertThat(table.checksum().files()).isEqualTo(1);
    }

    @Test
    void anImportRecordsThemInItsFirstVersionAndInTheTablesOwnDirectory() throws IOException {
        ImportReport report = imported(ImportOptions.defaults());

        assertThat(report.warnings()).isEmpty();
        assertThat(report.table().latest().version()).isEqualTo(1);
        assertThat(report.table().latest().uncheckedBytes()).isZero();
        assertThat(files("dataset", ".checksums")).isEmpty();
        report.table().cleanup(Duration.ZERO);
        assertThat(files("t", ".checksums")).hasSize(FRAGMENTS);
        Path damaged = files("dataset", ".lance").get(0);
        flip(damaged);
        assertThatThrownBy(() -> byId(open("t").latest(), "x"))
                .isInstanceOf(CorruptTableException.class)
                .hasMessageContaining(damaged.toString());

        oldSession.dropTable(report.table().location());
        assertThat(directory.resolve("t")).isEmptyDirectory();
    }

    @Test
    void aLargerImportNamesTheCommandWhichARunningReaderThenBenefitsFrom() throws IOException {
        assertThat(ImportOptions.defaults().maxChecksumBytes()).isEqualTo(16L << 30);
        oldSession.dropTable(imported(ImportOptions.defaults()).table().location());
        ImportReport report = imported(ImportOptions.defaults().withMaxChecksumBytes(bytes("dataset") - 1));
        Table table = report.table();

        assertThat(report.warnings()).singleElement().asString().contains("sarissa checksum");
        assertThat(table.latest().uncheckedBytes()).isEqualTo(bytes("dataset"));
        byId(table.latest(), "x");
        assertThat(open("t").checksum().files()).isEqualTo(FRAGMENTS);

        Path damaged = files("dataset", ".lance").get(0);
        flip(damaged);
        assertThat(table.verify().problems()).singleElement().asString().contains(damaged.toString());
        assertThatThrownBy(() -> byId(table.latest(), "x")).isInstanceOf(CorruptTableException.class);
    }

    @Test
    void anImportWarnsOfAMissingFileAndDoesTheOthers() throws IOException {
        oldSession.dropTable(imported(ImportOptions.defaults()).table().location());
        Path missing = files("dataset", ".lance").get(0);
        Files.delete(missing);

        assertThat(imported(ImportOptions.defaults()).warnings())
                .singleElement()
                .asString()
                .contains(missing.toString(), "sarissa checksum");

        assertThat(files("t", ".checksums")).hasSize(FRAGMENTS - 1);
    }

    @Test
    void aRepairRecordsLostAndDamagedOnesAgainEvenForATaggedVersion() throws IOException {
        Table table = imported(ImportOptions.defaults()).table();
        Map<Long, Long> x = byId(table.latest(), "x");
        table.tag("imported", 1);
        table.compact();
        table.cleanup(Duration.ZERO);
        List<Path> objects = files("t", ".checksums");
        Files.delete(objects.get(0));
        flip(objects.get(1));
        assertThat(table.verify().problems())
                .hasSize(2)
                .allMatch(problem -> problem.contains(".checksums") && problem.contains("--repair"));
        assertThatThrownBy(() -> byId(open("t").tagged("imported"), "x"))
                .isInstanceOf(CorruptTableException.class)
                .hasMessageContaining(".checksums");

        ChecksumReport report = table.checksum(elsewhere(() -> {}, () -> {}).withRepair(true));

        assertThat(report.files()).isEqualTo(2);
        assertThat(report.version()).isEqualTo(table.latest().version());
        assertThat(byId(open("t").tagged("imported"), "x").equals(x)).isTrue();
        assertSound("t", x);
        table.deleteTag("imported");
        table.cleanup(Duration.ZERO);
        assertThat(files("t", ".checksums")).isEmpty();
    }

    @Test
    void aRepairDoesNotHideDamageToAnImportedFile() throws IOException {
        Table table = imported(ImportOptions.defaults()).table();
        Path damaged = files("dataset", ".lance").get(0);
        flip(damaged);

        assertThat(table.checksum(ChecksumOptions.defaults().withRepair(true)).files())
                .isZero();

        assertThat(table.verify().problems()).singleElement().asString().contains(damaged.toString());
    }
}
