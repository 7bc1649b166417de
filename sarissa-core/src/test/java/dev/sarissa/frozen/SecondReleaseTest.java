package dev.sarissa.frozen;

import static dev.sarissa.frozen.FrozenTable.lines;
import static dev.sarissa.testing.Fills.states;
import static dev.sarissa.testing.Longs.byId;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.Commit;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.JobBuilder;
import dev.sarissa.SarissaException;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.Version;
import dev.sarissa.testing.Fills;
import dev.sarissa.testing.Longs;
import dev.sarissa.work.BackfillOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A table that release 0.2.0 wrote opens whole, and can be worked on.
 *
 * <p>Its ids are 0 to 201, without 7. Column {@code a} is {@code 2 * x}, and {@code b} is {@code a + 1} where {@code id < 180}. After both
 * were computed, {@code x} became 1000 in twelve rows and was rewritten unchanged in one, and two rows were appended.
 */
class SecondReleaseTest {
    private static final int ROWS = 201;

    private FrozenTable frozen;
    private Table table;

    @BeforeEach
    void open(@TempDir Path directory) throws Exception {
        frozen = new FrozenTable(FrozenTable.Release.SECOND, directory);
        table = frozen.table;
    }

    @AfterEach
    void close() {
        frozen.close();
    }

    @Test
    void everyRowAndStateOfEveryVersionReadsAsItDid() throws IOException {
        assertThat(FrozenTable.history(table)).hasSize(28).isEqualTo(frozen.expected("history"));
        for (long version : Stream.concat(table.history().map(Version::number), table.tags().values().stream())
                .toList()) {
            assertUnchanged(table.version(version));
        }
        assertThat(table.tagged("types").schema())
                .isEqualTo(Schema.fromJSON(String.join("\n", frozen.expected("schema"))));
        assertThat(table.latest().uncheckedBytes()).isZero();
        assertThat(table.verify().problems()).isEmpty();
    }

    @Test
    void stagedWorkIsPublishedWithoutBeingComputedAgain() {
        assertThat(table.jobs()).extracting(Job::name).containsExactly("backfill-a", "d", "e");
        table.cleanup(Duration.ZERO);

        assertThat(computedRows(table.openJob("backfill-a"), x -> 2 * x)).isZero();
        assertThat(table.openJob("d").progress().failedRows()).isOne();
        assertThat(computedRows(table.openJob("d"), id -> 5 * id))
                .as("the row that had failed")
                .isOne();
        assertThat(computedRows(table.openJob("e"), id -> 6 * id)).isEqualTo(ROWS - 49);

        Map<Long, Long> x = byId(table.latest(), "x");
        assertThat(byId(table.latest(), "a"))
                .hasSize(ROWS)
                .allSatisfy((id, a) -> assertThat(a).isEqualTo(2 * x.get(id)));
        assertThat(byId(table.latest(), "d"))
                .allSatisfy((id, d) -> assertThat(d).isEqualTo(id < 50 ? null : 5 * id));
        assertThat(byId(table.latest(), "e"))
                .allSatisfy((id, e) -> assertThat(e).isEqualTo(6 * id));
        assertThat(states(table, "d")).isEqualTo("152 fresh, 49 excluded");
        assertThat(table.jobs()).isEmpty();
    }

    @Test
    void aRefreshComputesOnlyTheCellsWhoseInputsDiffer() {
        table.publish(table.openJob("backfill-a"));

        assertThat(computedRows(table.refreshing("b").begin(), a -> a + 1)).isEqualTo(12);

        assertThat(states(table, "b")).isEqualTo("178 fresh, 1 failed, 22 excluded");
        assertThat(byId(table.latest(), "b")).containsAllEntriesOf(Map.of(20L, -1L, 60L, 2001L, 61L, 123L));
    }

    @Test
    void itRemembersItsFunctionsAndKeys() throws IOException {
        JobBuilder firstFunction = table.job("c").reads("id").writes("c").fingerprint("three");
        assertThatThrownBy(firstFunction::begin)
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("function");
        try (ArrowReader repeated = frozen.row(600);
                ArrowReader undone = frozen.row(600)) {
            assertThat(table.withKey("first load").append(repeated)).isEqualTo(new Commit(19, 150, 0, true));
            assertThatThrownBy(() -> table.withKey("taken back").append(undone))
                    .isInstanceOf(SarissaException.class)
                    .hasMessageContaining("restore");
        }
    }

    @Test
    void theLastEpochOfAStreamOutlivesItsKey() throws IOException {
        table.addColumn(Longs.field("added"));
        table.cleanup(Duration.ZERO);
        try (ArrowReader replayed = frozen.row(600)) {
            assertThat(table.withKey("spark:00000000-0000-0000-0000-000000000001:3")
                            .append(replayed))
                    .isEqualTo(new Commit(35, 2, 0, true));
        }
    }

    /** The ticket of a dead writer offers an append too, which must not land. */
    @Test
    void aWriteInPartsCanStillBeCommitted() throws IOException {
        List<String> tokens = frozen.expected("write");

        frozen.session.remoteWrite(table.location(), tokens.get(0)).commit(tokens.subList(1, 2));

        assertThat(Longs.values(table.latest().scan().where("id > 201").select("id")))
                .containsExactly(300L, 301L, 302L, 303L, 304L);
    }

    @Test
    void itsStatesOutlastMaintenance() throws IOException {
        List<String> states = FrozenTable.states(table.latest()).stream()
                .map(SecondReleaseTest::sorted)
                .toList();
        Map<Long, Long> b = byId(table.latest(), "b");

        assertThat(table.compact().version()).isGreaterThan(38);
        table.cleanup(Duration.ZERO);

        assertThat(FrozenTable.states(table.latest()).stream().map(SecondReleaseTest::sorted))
                .isEqualTo(states);
        assertThat(byId(table.latest(), "b")).isEqualTo(b);
        for (long tagged : table.tags().values()) {
            assertUnchanged(table.version(tagged));
        }
        assertThat(table.verify().problems()).isEmpty();
    }

    /** A compaction changes the order of rows. */
    private static String sorted(String list) {
        return Stream.of(list.split("[\\[\\], ]+")).sorted().toList().toString();
    }

    private long computedRows(Job job, LongUnaryOperator function) {
        AtomicLong rows = new AtomicLong();
        job.backfill(BackfillOptions.defaults())
                .compute(
                        frozen.compute(job.outputs().getFields().get(0).getName(), input -> {
                            rows.incrementAndGet();
                            return function.applyAsLong(input);
                        }),
                        Fills.ONE_THREAD);
        return rows.get();
    }

    private void assertUnchanged(Snapshot version) throws IOException {
        assertThat(lines(version)).as("version %d", version.version()).isEqualTo(frozen.expected(version.version()));
        assertThat(FrozenTable.states(version)).isEqualTo(frozen.expected(version.version() + "-states"));
    }
}
