package dev.sarissa.frozen;

import static dev.sarissa.frozen.FrozenTable.lines;
import static dev.sarissa.testing.Fills.states;
import static dev.sarissa.testing.Longs.byId;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.Job;
import dev.sarissa.OnConflict;
import dev.sarissa.Table;
import dev.sarissa.Version;
import dev.sarissa.testing.Longs;
import dev.sarissa.work.RemoteWrite;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A small table of release 0.2.0, with an open job for each tagged field that the larger one lacks.
 *
 * <p>Its ids are 0 to 7. The rows came with {@code k = 100 + id} where the id is even, {@code y = 200 + id} and {@code w = 300 + id}.
 * Computed are {@code f = 2 * id}, which failed for id 5, and {@code v = 3 * id}. The columns {@code y} and {@code w} got their names
 * after the jobs of those names had staged new columns.
 *
 * <p>Beside it lies a {@code creation} in parts of the first four rows, whose commit got no further than its first root.
 */
class SecondReleaseJobsTest {
    private static final int ROWS = 8;

    private FrozenTable frozen;
    private Table table;

    @BeforeEach
    void open(@TempDir Path directory) throws Exception {
        frozen = new FrozenTable(FrozenTable.Release.SECOND_JOBS, directory);
        table = frozen.table;
    }

    @AfterEach
    void close() {
        frozen.close();
    }

    @Test
    void everyRowOfEveryVersionReadsAsItDid() throws IOException {
        List<Long> versions = Stream.concat(table.history().map(Version::number), table.tags().values().stream())
                .distinct()
                .toList();
        assertThat(versions).containsExactlyInAnyOrder(2L, 4L, 5L, 6L, 7L, 8L, 9L, 10L);
        for (long version : versions) {
            assertThat(lines(table.version(version))).as("version %d", version).isEqualTo(frozen.expected(version));
        }
        assertThat(states(table, "f")).isEqualTo("7 fresh, 1 failed");
        assertThat(states(table, "v")).isEqualTo("8 fresh");
        assertThat(table.jobs()).extracting(Job::name).containsExactlyInAnyOrder("f", "k", "late", "v", "w", "y", "z");
        assertThat(table.verify().problems()).isEmpty();
    }

    /** Its definition arrived after a compaction and a cleanup. Only {@code swept_rewrites} says that its tagged scope is of no use. */
    @Test
    void aLateJobCoversEveryRow() {
        assertThat(finish("late", id -> 7 * id)).isEqualTo(ROWS);

        assertColumn("late", id -> 7 * id);
    }

    /** Only {@code retries_failed} makes the failed cell pending. */
    @Test
    void aJobRetriesTheCellThatFailed() {
        assertThat(finish("f", id -> 2 * id)).isOne();

        assertColumn("f", id -> 2 * id);
        assertThat(states(table, "f")).isEqualTo("8 fresh");
    }

    /** Only {@code outdates} makes the fresh cells pending. */
    @Test
    void aNewFunctionVersionReplacesEveryValue() {
        assertThat(finish("v", id -> 4 * id)).isEqualTo(ROWS);

        assertColumn("v", id -> 4 * id);
        assertThat(states(table, "v")).isEqualTo("8 fresh");
    }

    /** Without the job's {@code keeps_nulls}, the odd rows would be missing. */
    @Test
    void aJobThatAdoptsAColumnKeepsItsNulls() {
        assertThat(finish("k", id -> -1)).isZero();

        assertColumn("k", id -> id % 2 == 0 ? 100 + id : null);
        assertThat(states(table, "k")).isEqualTo("8 fresh");
    }

    /** The values lie in no patch, so only {@code ReadFields} say that the recompute has not seen them. */
    @Test
    void anOverlookedOutputIsContested() {
        Job job = table.openJob("y");

        table.publish(List.of(job), OnConflict.KEEP_EXISTING);

        assertColumn("y", id -> 200 + id);
        assertThat(job.isOpen()).isFalse();
    }

    @Test
    void stagedWorkIsPublishedWithoutBeingComputedAgain() {
        table.cleanup(Duration.ZERO);
        Job job = table.openJob("y");

        table.publish(List.of(job), OnConflict.OVERWRITE);

        assertColumn("y", id -> 10 * id);
        assertThat(job.isOpen()).isFalse();
    }

    /** Job {@code w} leaves out ids 0 and 1, so {@code z} read nulls there and staged -1. Only {@code ReadFields} void that. */
    @Test
    void valuesFromAnOverlookedInputAreComputedAgain() {
        Job upstream = table.openJob("w");
        upstream.run(frozen.compute("w", id -> 20 * id));
        table.publish(List.of(upstream), OnConflict.KEEP_EXISTING);

        assertThat(finish("z", w -> w + 1)).isEqualTo(ROWS);

        assertThat(upstream.isOpen()).isFalse();
        assertColumn("w", id -> 300 + id);
        assertColumn("z", id -> 301 + id);
    }

    @Test
    void itTakesChanges() throws IOException {
        try (ArrowReader added =
                Longs.reader(frozen.session.allocator(), List.of("id", "y"), List.<Long[]>of(new Long[] {8L, 208L}))) {
            table.append(added);
        }
        table.update(table.latest().scan().where("id = 7").select("id"), List.of("y"), frozen.compute("y", id -> 70));
        table.delete("id = 3");
        table.compact();
        table.cleanup(Duration.ZERO);
        finish("late", id -> 7 * id);

        assertThat(byId(table.latest(), "y")).isEqualTo(Longs.expected(ROWS + 1, id -> id == 7 ? 70 : 200 + id, 3));
        assertThat(byId(table.latest(), "late")).isEqualTo(Longs.expected(ROWS + 1, id -> 7 * id, 3));
        assertThat(lines(table.tagged("scope"))).isEqualTo(frozen.expected(2));
        assertThat(table.verify().problems()).isEmpty();
    }

    @Test
    void aKilledCreationCanStillBeCommitted() throws IOException {
        RemoteWrite creation = creation();

        creation.commit(frozen.expected("creation").subList(1, 2));

        Table created = frozen.session.open(frozen.directory.resolve("creation").toString());
        assertThat(byId(created.latest(), "old_y")).isEqualTo(Map.of(0L, 200L, 1L, 201L, 2L, 202L, 3L, 203L));
        assertThat(created.verify().problems()).isEmpty();
    }

    /** Only the marker says that a commit may yet adopt them. */
    @Test
    void anAbortLeavesTheFilesOfACreationThatIsCommitting() throws IOException {
        creation().abort();

        assertThat(frozen.directory.resolve("creation/data")).isDirectoryContaining("glob:**.lance");
    }

    private RemoteWrite creation() throws IOException {
        return frozen.session.remoteWrite(
                frozen.directory.resolve("creation").toString(),
                frozen.expected("creation").get(0));
    }

    /** Returns the number of rows computed. A backfill would refresh the job, and so replace its stored scope. */
    private long finish(String name, LongUnaryOperator function) {
        Job job = table.openJob(name);
        long rows = job.run(frozen.compute(name, function));
        table.publish(job);
        assertThat(job.isOpen()).isFalse();
        return rows;
    }

    private void assertColumn(String name, LongFunction<Long> value) {
        assertThat(byId(table.latest(), name)).isEqualTo(Longs.expected(ROWS, value));
    }
}
