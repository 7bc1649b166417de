package dev.sarissa.internal.job;

import static dev.sarissa.testing.Longs.byId;
import static dev.sarissa.testing.Longs.expected;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.BatchFunction;
import dev.sarissa.FunctionFailedException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.JobStager;
import dev.sarissa.RunOptions;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.WriteOptions;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import dev.sarissa.work.RemoteJob;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Small fragments share data files. */
class SharedFileTest {
    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    private static RemoteJob begin(Table table) {
        return table.job("y").reads("x").writes(Longs.field("y")).begin().remote();
    }

    private static List<String> pending(RemoteJob tasks, int maxRows) {
        return tasks.pending(maxRows).map(RemoteJob.Task::token).toList();
    }

    /** Stages ten times the id, for fragments that were born with this many rows, and returns the files written. */
    private int stage(RemoteJob tasks, List<String> tokens, int fragmentRows) {
        int before = fixture.paths("data/").size();
        long[] ids = tokens.stream()
                .map(TaskToken::parse)
                .flatMapToLong(token -> token.rows().stream().mapToLong(row -> token.fragmentId() * fragmentRows + row))
                .toArray();
        tasks.stage(tokens, fixture.reader(ids.length, row -> 10 * ids[row], "y"));
        return fixture.paths("data/").size() - before;
    }

    @Test
    void sharedValuesSurviveCompactionCleanupAndADownstreamJob() {
        Table table = fixture.create(40);
        table.delete("id = 5");
        RemoteJob tasks = begin(table);
        assertThat(stage(tasks, pending(tasks, 100), TableFixture.FRAGMENT_ROWS))
                .isEqualTo(1);

        Job downstream = table.job("z")
                .after(tasks.job())
                .reads("y")
                .writes(Longs.field("z"))
                .begin();
        downstream.run(fixture.function(y -> y + 1, "z"));
        table.delete("id = 6");
        TableFixture.compact(table, 7);
        table.cleanup(Duration.ZERO);
        assertThat(table.publish(tasks.job(), downstream).rows()).isEqualTo(2 * 38);
        table.cleanup(Duration.ZERO);

        assertThat(byId(table.latest(), "y"))
                .hasSize(38)
                .allSatisfy((id, y) -> assertThat(y).isEqualTo(10 * id));
        assertThat(byId(table.latest(), "z"))
                .allSatisfy((id, z) -> assertThat(z).isEqualTo(10 * id + 1));
        assertThat(table.jobs()).isEmpty();
        assertThat(table.verify().problems()).isEmpty();
    }

    private int filesWrittenBy(Runnable work) {
        int before = fixture.paths("data/").size();
        work.run();
        return fixture.paths("data/").size() - before;
    }

    @Test
    void aLongRunSharesFilesAndAFailureLosesNoOtherRow() {
        Table table = fixture.create(4 * 40);
        Job job = begin(table).job();
        BatchFunction function = fixture.function(x -> x == 4 * 30 ? 1 / (x - 4 * 30) : 10 * x, "y");

        int files = filesWrittenBy(() -> assertThatThrownBy(
                        () -> job.run(function, RunOptions.defaults().withThreads(1)))
                .isInstanceOf(FunctionFailedException.class));
        table.publish(job);

        assertThat(files).isEqualTo(16 + 2);
        assertThat(byId(table.latest(), "y")).isEqualTo(expected(4 * 40, id -> id == 4 * 30 ? null : 10 * id));
        assertThat(table.latest().scan().where("y = 1000").explain().fragmentsScanned())
                .isEqualTo(1);
        assertThat(table.verify().problems()).isEmpty();
    }

    @Test
    void aSlowFunctionsFragmentsAreStagedOneByOne() {
        Job job = begin(fixture.create(4 * 20)).job();
        BatchFunction slow = fixture.function(
                x -> {
                    fixture.advance(Duration.ofSeconds(1));
                    return x;
                },
                "y");

        assertThat(filesWrittenBy(() -> job.run(slow, RunOptions.defaults().withThreads(1))))
                .isEqualTo(20);
    }

    @Test
    void aStagerSharesFilesToo() {
        Table table = fixture.create(4 * 40);
        Job job = begin(table).job();
        Session worker = fixture.session();

        int files = filesWrittenBy(() -> {
            try (JobStager.Sink sink = job.stager(table.latest()).open(worker)) {
                for (long id = 0; id < 40; id++) {
                    long first = 4 * id;
                    try (VectorSchemaRoot values = Longs.batch(worker.allocator(), 4, row -> 10 * (first + row), "y")) {
                        sink.write(LongStream.range(id << 32, (id << 32) + 4).toArray(), values);
                    }
                    sink.endFragment();
                }
                assertThat(job.progress().stagedRows()).isEqualTo(4 * 16);
                sink.flush();
            }
        });
        table.publish(job);

        assertThat(files).isEqualTo(16 + 1);
        assertThat(byId(table.latest(), "y")).isEqualTo(expected(4 * 40, id -> 10 * id));
    }

    @Test
    void eachFragmentOfASharedFileHasBoundsThatCoverItsValuesAndNulls() {
        Table table = fixture.create(4 * 50);
        RemoteJob tasks = begin(table);
        Random random = new Random(3);
        List<Long> values = Stream.generate(() -> random.nextInt(3) == 0 ? null : (Long) random.nextLong(20))
                .limit(4 * 50)
                .toList();
        tasks.stage(pending(tasks, 3), fixture.reader(values.size(), values::get, "y"));
        table.publish(tasks.job());

        assertThat(table.latest().scan().where("y IS NULL").count()).isEqualTo(Collections.frequency(values, null));
        for (long value = 0; value < 20; value++) {
            assertThat(table.latest().scan().where("y = " + value).count())
                    .isEqualTo(Collections.frequency(values, value));
        }
    }

    @Test
    void aFileIsSharedUpToOneZone() {
        WriteOptions fragments = WriteOptions.defaults().withRowsPerFragment(2048);
        Table table = fixture.session()
                .createTable(TableFixture.LOCATION, fixture.rows(0, 5 * 2048), TableOptions.defaults(), fragments);
        RemoteJob tasks = begin(table);

        assertThat(stage(tasks, pending(tasks, 10_000), 2048)).isEqualTo(3);

        table.publish(tasks.job());
        assertThat(byId(table.latest(), "y")).isEqualTo(expected(5 * 2048, id -> 10 * id));
    }

    @Test
    void aFileNeverHoldsARowTwice() {
        Table table = fixture.create(8);
        RemoteJob tasks = begin(table);
        List<String> tokens = pending(tasks, 100);
        List<String> twice = Stream.concat(tokens.stream(), tokens.stream()).toList();

        assertThat(stage(tasks, twice, TableFixture.FRAGMENT_ROWS)).isEqualTo(2);

        table.publish(tasks.job());
        assertThat(byId(table.latest(), "y")).isEqualTo(expected(8, id -> 10 * id));
    }

    @Test
    void aTaskWithTooFewValuesStagesNothing() {
        Table table = fixture.create(12);
        RemoteJob tasks = begin(table);

        assertThatThrownBy(() -> tasks.stage(pending(tasks, 100), fixture.reader(4 + 3, row -> 0L, "y")))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("Fragment 1 needs values for 4 rows");

        assertThat(tasks.job().progress().pendingRows()).isEqualTo(12);
        assertThat(fixture.paths("data/")).hasSize(3);
    }
}
