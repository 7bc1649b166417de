package dev.sarissa;

import static dev.sarissa.testing.Longs.byId;
import static dev.sarissa.testing.Longs.expected;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.testing.FinishingFormat;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.SeededEnvironment;
import dev.sarissa.testing.TableFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Cleanup meets real files that are half written, and older than its cutoff. */
class CleanupBesideWritersTest {
    private static final int ROWS = 8;
    private static final RunOptions ONE_THREAD = RunOptions.defaults().withThreads(1);

    /** The file system's clock dates the hidden files, so this one starts there, and only runs ahead. */
    private final SeededEnvironment environment = new SeededEnvironment(new Random(3), System.currentTimeMillis());

    @TempDir
    Path directory;

    private Session session;
    private Table table;
    private volatile Runnable beforeFinish = () -> {};

    @BeforeEach
    void create() throws IOException {
        session = FinishingFormat.session(environment, (store, file) -> {
            beforeFinish.run();
            return file.finish();
        });
        try (ArrowReader rows = rows()) {
            table = session.createTable(
                    directory.toString(), rows, TableOptions.defaults(), TableFixture.SMALL_FRAGMENTS);
        }
    }

    @AfterEach
    void close() {
        session.close();
    }

    private ArrowReader rows() {
        return Longs.reader(Longs.batch(session.allocator(), ROWS, row -> (long) row, "id", "x"), session.allocator());
    }

    private VectorSchemaRoot tenTimes(VectorSchemaRoot input) {
        return Longs.batch(
                session.allocator(),
                input.getRowCount(),
                row -> 10 * (Long) input.getVector(0).getObject(row),
                "y");
    }

    private void cleanUpAnHourLater() {
        assertThat(hiddenFiles()).isNotEmpty();
        environment.sleep(Duration.ofHours(1).toMillis());
        table.cleanup(Duration.ofSeconds(10));
    }

    private List<Path> hiddenFiles() {
        try (Stream<Path> files = Files.walk(directory)) {
            return files.filter(file -> file.getFileName().toString().startsWith("."))
                    .toList();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    private Job begin() {
        return table.job("y").reads("x").writes(Longs.field("y")).begin();
    }

    @Test
    void anOpenJobsTaskIsStaged() {
        Job job = begin();
        beforeFinish = this::cleanUpAnHourLater;

        assertThat(job.run(this::tenTimes, ONE_THREAD)).isEqualTo(ROWS);

        assertThat(table.latest().version()).as("a cleanup in each task").isGreaterThanOrEqualTo(3);
        table.publish(job);
        assertThat(byId(table.latest(), "y")).isEqualTo(expected(ROWS, id -> 10 * id));
        assertThat(table.verify().problems()).isEmpty();
        assertThat(hiddenFiles()).isEmpty();
    }

    @Test
    void anAbortedJobsTaskLosesItsFileAndIsToldWhy() {
        Job job = begin();
        beforeFinish = () -> {
            job.abort();
            cleanUpAnHourLater();
            assertThat(hiddenFiles()).isEmpty();
        };

        assertThatThrownBy(() -> job.run(this::tenTimes, ONE_THREAD))
                .isInstanceOf(NotFoundException.class)
                .hasMessageContaining("has ended");
    }

    @Test
    void everyOtherWriteGetsTheConflictAndCanRunAgain() {
        List<Runnable> writes = List.of(
                () -> table.compaction(CompactionOptions.defaults().withThreads(1))
                        .run(),
                () -> table.update(
                        table.latest().scan().where("id = 0"),
                        List.of("x"),
                        input -> Longs.batch(session.allocator(), 1, row -> 0L, "x")),
                () -> {
                    try (ArrowReader rows = rows()) {
                        table.overwrite(rows, WriteOptions.defaults());
                    } catch (IOException e) {
                        throw new AssertionError(e);
                    }
                });
        for (Runnable write : writes) {
            beforeFinish = this::cleanUpAnHourLater;
            assertThatThrownBy(write::run)
                    .isInstanceOf(ConflictException.class)
                    .hasMessageContaining("began before the cutoff of a cleanup");
            assertThat(byId(table.latest(), "x")).isEqualTo(expected(ROWS, id -> id));

            beforeFinish = () -> {};
            write.run();
            assertThat(table.verify().problems()).isEmpty();
        }
        assertThat(hiddenFiles()).isEmpty();
    }

    /** By the file system's clock the file is a day old. Only the time in its id counts, as it does in the commit. */
    @Test
    void aWriteWithinTheAgeIsKeptWhateverTheFileSystemsClockSays() {
        environment.sleep(Duration.ofDays(1).toMillis());
        beforeFinish = () -> table.cleanup(Duration.ofHours(1));

        assertThat(table.compact().version()).as("after a cleanup").isGreaterThanOrEqualTo(3);

        assertThat(table.latest().fragments()).hasSize(1);
    }
}
