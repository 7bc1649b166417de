package dev.sarissa;

import static dev.sarissa.testing.Longs.byId;
import static dev.sarissa.testing.Longs.expected;
import static dev.sarissa.testing.Longs.field;
import static dev.sarissa.testing.TableFixture.compact;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.Job.Progress;
import dev.sarissa.internal.storage.Faults;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Values follow their rows through compactions, and are neither lost, misplaced nor published stale. */
class CarryTest {
    private static final CompactionOptions MERGE = CompactionOptions.defaults().withTargetRows(10);
    private static final CompactionOptions FOLD_X = CompactionOptions.defaults().withFoldColumns(List.of("x"));

    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    @Test
    void stagedWorkCrossesAChainOfCompactionsAndDeletesWithoutReadingData() {
        Table table = fixture.create(40);
        fixture.stageTenTimesX(table, "a");
        table.delete("id IN (0, 9, 10, 11)");
        compact(table, 8);
        table.delete("id IN (20, 39)");
        compact(table, 100);
        table.delete("id = 21");
        compact(table, 7);
        table.cleanup(Duration.ZERO);

        Table publisher = fixture.open((call, path) -> path.endsWith(".lance") ? Faults.Fault.FAIL : Faults.Fault.NONE);
        assertThat(publisher.publish(publisher.openJob("a")).rows()).isEqualTo(33);
        assertThat(byId(table.latest(), "a")).isEqualTo(expected(40, id -> 10 * id, 0, 9, 10, 11, 20, 21, 39));
        assertThat(table.jobs()).isEmpty();
    }

    @Test
    void aCompactionThatCommitsLastKeepsThePublishTheUpdateAndTheDelete() {
        Table table = fixture.create(24);
        table.delete("id = 1");
        Supplier<CompactionReport> commit = fixture.executeCompaction(table, MERGE);
        table.publish(fixture.stageTenTimesX(table, "a"));
        fixture.set(table, "a", -1, "id IN (3, 4)");
        table.delete("id IN (2, 17)");
        assertThat(commit.get().fragmentsRemoved()).isEqualTo(6);
        table.cleanup(Duration.ZERO);
        assertThat(byId(fixture.open().latest(), "a"))
                .isEqualTo(expected(24, id -> id == 3 || id == 4 ? -1 : 10 * id, 1, 2, 17));
    }

    @Test
    void pendingIsExactAfterFilledAndUnfilledFragmentsAreMixed() {
        Table table = fixture.create(20);
        Job job = fixture.stageTenTimesX(table, "a", 2);
        table.publish(job);
        fixture.stageTenTimesX(table, "a", 1);
        table.append(fixture.rows(20, 3));
        compact(table, 100);
        assertThat(table.latest().fragmentCount()).isEqualTo(1);
        assertThat(job.progress()).isEqualTo(new Progress(8, 4, 8));

        table.publish(fixture.stageTenTimesX(table, "a"));
        assertThat(byId(table.latest(), "a")).isEqualTo(expected(23, id -> id < 20 ? 10 * id : null));
        compact(table, 100);
        table.cleanup(Duration.ZERO);
        table.publish(fixture.stageTenTimesX(table, "a"));
        assertThat(byId(table.latest(), "a")).isEqualTo(expected(23, id -> 10 * id));
        assertThat(fixture.computedRows).hasValue(23);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "update",
                "update compact",
                "compact update",
                "compact update compact",
                "update fold",
                "update fold compact"
            })
    void onlyRowsWhoseInputChangedArePendingAgain(String steps) {
        Table table = fixture.create(12);
        Job job = fixture.stageTenTimesX(table, "a");
        for (String step : steps.split(" ")) {
            switch (step) {
                case "update" -> fixture.set(table, "x", 100, "id = 6");
                case "fold" ->
                    assertThat(table.compaction(FOLD_X).run().tasks()).isEqualTo(1);
                default -> compact(table, 100);
            }
            table.cleanup(Duration.ZERO);
        }
        assertThat(table.publish(job).rows()).isEqualTo(11);
        assertThat(job.progress()).isEqualTo(new Progress(11, 0, 1));
        table.publish(fixture.stageTenTimesX(table, "a"));
        assertThat(byId(table.latest(), "a")).isEqualTo(expected(12, id -> id == 6 ? 1000 : 10 * id));
        assertThat(fixture.computedRows).hasValue(13);
    }

    @Test
    void anOutputThatWasUpdatedMeanwhileIsKeptAndDone() {
        Table table = fixture.create(8);
        Job job = table.job("double").reads("id").writes("x").recompute().begin();
        job.run(fixture.function(id -> 2 * id, "x"));
        fixture.set(table, "x", -1, "id = 2");
        compact(table, 100);
        table.publish(job);
        assertThat(byId(table.latest(), "x")).isEqualTo(expected(8, id -> id == 2 ? -1 : 2 * id));
        assertThat(job.isOpen()).isFalse();
    }

    @Test
    void aFileForADroppedColumnNeverShowsInItsSuccessor() {
        Table table = fixture.create(4);
        table.addColumn(field("b"));
        Job job = fixture.stageTenTimesX(table, "b");
        table.dropColumn("b");
        table.addColumn(field("b"));
        assertThatThrownBy(() -> table.publish(job))
                .isInstanceOf(ConflictException.class)
                .hasMessageContaining("dropped");
        assertThat(byId(table.latest(), "b")).isEqualTo(expected(4, id -> null));

        table.restore(2);
        assertThat(table.publish(job).rows()).as("the staged work was kept").isEqualTo(4);
    }

    @Test
    void aRebasedDeleteUndoesNeitherAColumnWriteNorADrop() {
        Table table = fixture.create(8);
        Scan rows = table.latest().scan().where("id = 1");
        table.publish(fixture.stageTenTimesX(table, "a"));
        table.dropColumn("x");
        table.delete(rows);
        assertThat(table.latest().schema()).isEqualTo(Longs.schema("id", "a"));
        assertThat(byId(table.latest(), "a")).isEqualTo(expected(8, id -> 10 * id, 1));
    }

    @Test
    void rowsThatWereMergedWithStagedOnesKeepTheirValues() {
        Table table = fixture.create(12);
        Job job = table.job("negate").reads("id").writes("x").recompute().begin();
        job.run(fixture.function(id -> -id, "x"), RunOptions.defaults().withMaxFragments(1));
        compact(table, 100);
        table.publish(job);
        assertThat(byId(table.latest(), "x")).isEqualTo(expected(12, id -> id < 4 ? -id : id));
    }

    @Test
    void workHandedOutAfterARestoreSurvivesARacingRefresh() {
        Table table = fixture.create(4);
        Job job = table.job("a").reads("x").writes(field("a")).begin();
        table.restore(1);
        AtomicBoolean raced = new AtomicBoolean();
        Table slow = fixture.open((call, path) -> {
            if (call == Faults.Operation.PUT_IF_ABSENT && !raced.getAndSet(true)) {
                table.append(fixture.rows(4, 4));
                assertThat(job.run(fixture.function(x -> 10 * x, "a"))).isEqualTo(8);
            }
            return Faults.Fault.NONE;
        });
        slow.openJob("a").refresh();
        assertThat(job.pinnedVersion()).isEqualTo(2);
        assertThat(table.publish(job).rows()).isEqualTo(8);
    }

    @Test
    void aRestoreRevalidatesStagedWork() {
        Table table = fixture.create(8);
        fixture.set(table, "x", 100, "id = 6");
        Job job = fixture.stageTenTimesX(table, "a");
        table.restore(1);
        fixture.set(table, "x", 200, "id = 7");
        assertThat(table.publish(job).rows()).isEqualTo(4);
        table.publish(fixture.stageTenTimesX(table, "a"));
        assertThat(byId(table.latest(), "a")).isEqualTo(expected(8, id -> id == 7 ? 2000 : 10 * id));
    }

    @Test
    void aFoldLeavesLaterWritesOnTopAndConflictsExact() {
        Table table = fixture.create(4);
        Snapshot first = table.latest();
        fixture.set(table, "x", 10, "id < 2");
        Supplier<CompactionReport> fold = fixture.executeCompaction(table, FOLD_X);
        fixture.set(table, "x", 20, "id = 1");
        assertThat(fold.get()).isEqualTo(new CompactionReport(4, 1, 0, 0));

        fixture.set(table, first, "x", 30, "id = 3");
        assertThatThrownBy(() -> fixture.set(table, first, "x", 30, "id = 0"))
                .isInstanceOf(ConflictException.class)
                .hasMessageContainingAll("update", "'x'");
        assertThat(Longs.values(table.latest().scan().select("x"))).containsExactly(10L, 20L, 2L, 30L);
    }

    @Test
    void rowIdsAreStableAndTheRowMapAgreesWithThem() {
        Table table = fixture.create(30);
        Map<Long, Long> born = byId(table.latest(), Scan.ROW_ID);
        table.delete("id IN (4, 13)");
        compact(table, 10);
        table.delete("id = 20");
        compact(table, 100);
        assertThat(born).containsAllEntriesOf(byId(table.latest(), Scan.ROW_ID));
        assertThat(Longs.values(table.latest().scan().where("_rowid = " + born.get(17L))))
                .containsExactly(17L);

        Map<Long, Long> now = byId(table.latest(), Scan.ROW_ADDRESS);
        RowMap map = fixture.open().rowMap(1);
        long[] ids = {29, 4, 0, 20, 29, 14};
        assertThat(map.translate(LongStream.of(ids).map(born::get).toArray()))
                .isEqualTo(LongStream.of(ids)
                        .map(id -> now.getOrDefault(id, RowMap.DELETED))
                        .toArray());
        assertThat(map.translate(born.get(5L))).isEqualTo(now.get(5L));
    }

    @Test
    void largeBitmapsAreStoredApartAndCarriedToo() {
        Table table = fixture.session()
                .createTable(
                        TableFixture.LOCATION,
                        fixture.rows(0, 6000),
                        TableOptions.defaults(),
                        WriteOptions.defaults().withRowsPerFragment(3000));
        long[] gone = LongStream.range(0, 6000).filter(id -> id % 3 == 0).toArray();
        table.delete(table.latest()
                .scan()
                .atAddresses(LongStream.of(gone)
                        .map(id -> id / 3000 << 32 | id % 3000)
                        .toArray()));
        Job job = fixture.stageTenTimesX(table, "a");
        compact(table, 1500);
        table.cleanup(Duration.ZERO);
        fixture.open().publish(job);
        table.cleanup(Duration.ZERO);
        assertThat(byId(fixture.open().latest(), "a")).isEqualTo(expected(6000, id -> 10 * id, gone));
        assertThat(table.verify().problems()).isEmpty();
    }
}
