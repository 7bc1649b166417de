package dev.sarissa;

import static dev.sarissa.testing.Longs.byId;
import static dev.sarissa.testing.Longs.expected;
import static dev.sarissa.testing.TableFixture.LOCATION;
import static dev.sarissa.testing.TableFixture.compact;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.internal.engine.EngineTable;
import dev.sarissa.internal.maintenance.compaction.RewriteTask;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.storage.Faults;
import dev.sarissa.internal.storage.object.Bounds;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CompactionTest {
    private static final CompactionOptions TO_SIXTEEN =
            CompactionOptions.defaults().withTargetRows(16);

    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    @Test
    void manyTasksMakeOneVersionInOrderAndASecondRunDoesNothing() {
        Table table = fixture.create(160);
        assertThat(table.compaction(TO_SIXTEEN.withThreads(4)).run()).isEqualTo(new CompactionReport(2, 10, 40, 10));
        assertThat(Longs.values(table.latest().scan()))
                .isEqualTo(LongStream.range(0, 160).boxed().toList());
        assertThat(table.compaction(TO_SIXTEEN).run()).isEqualTo(new CompactionReport(2, 0, 0, 0));
    }

    @Test
    void aSecondRunDoesNothingWhateverTheSizes() {
        Random random = new Random(3);
        Table table = fixture.create(1);
        for (int round = 0, rows = 1; round < 25; round++) {
            for (int i = random.nextInt(8); i > 0; i--) {
                rows += (int)
                        table.append(fixture.rows(rows, 1 + random.nextInt(30))).rows();
            }
            table.delete("id = " + random.nextInt(rows));
            fixture.set(table, "x", 0, "id = " + random.nextInt(rows));
            CompactionOptions options = CompactionOptions.defaults()
                    .withTargetRows(5 + random.nextInt(80))
                    .withTargetBytes(1000 + random.nextInt(5000));
            Map<Long, Long> before = byId(table.latest(), "x");
            table.compaction(options).run();
            assertThat(table.compaction(options).plan()).as("round %d", round).isEmpty();
            assertThat(byId(table.latest(), "x")).isEqualTo(before);
        }
    }

    @Test
    void theSourceLimitsAreHardAndBoundThePlansCost() {
        Table table = fixture.create(4000);
        long bytes = table.latest().fragments().findFirst().orElseThrow().bytes();
        for (CompactionOptions limited : List.of(
                TO_SIXTEEN.withMaxSourceFragments(10),
                TO_SIXTEEN.withMaxSourceRows(43),
                TO_SIXTEEN.withMaxSourceBytes(10 * bytes + 1))) {
            Session session = fixture.session();
            assertThat(session.open(LOCATION).compaction(limited).plan().map(Compaction.Task::sourceFragments))
                    .containsExactly(4, 4, 2);
            assertThat(session.io().reads()).isLessThan(20);
        }
        assertThat(table.compaction(TO_SIXTEEN.withMaxSourceRows(7)).plan()).isEmpty();
        assertThatThrownBy(() -> TO_SIXTEEN.withMaxSourceRows(0))
                .hasMessageContaining("max_source_rows must be at least 1");
    }

    @Test
    void theByteTargetBoundsAFragment() {
        Table table = fixture.create(48);
        long bytes = table.latest().fragments().findFirst().orElseThrow().bytes();
        table.compaction(CompactionOptions.defaults().withTargetBytes(3 * bytes))
                .run();
        assertThat(table.latest().fragments().map(FragmentInfo::physicalRows)).containsExactly(12L, 12L, 12L, 12L);
    }

    @Test
    void purgesDeletedRowsAndATaskWithNoRowsLeftHasNoOutput() {
        Table table = fixture.create(12);
        assertThat(table.delete("id < 4 OR id = 9").rows()).isEqualTo(5);
        assertThat(table.compaction(
                                CompactionOptions.defaults().withTargetRows(4).withMinDeletedShare(0.5))
                        .run())
                .isEqualTo(new CompactionReport(3, 1, 1, 0));
        compact(table, 4);
        assertThat(table.latest().fragments()).allMatch(fragment -> fragment.deletedRows() == 0);
        assertThat(byId(table.latest(), "x")).isEqualTo(expected(12, id -> id, 0, 1, 2, 3, 9));
    }

    @Test
    void prefersFragmentsThatLackTheSameColumns() {
        Table table = fixture.create(4);
        for (int i = 1; i < 8; i++) {
            int first = 4 * i;
            table.append(i % 2 == 0 ? fixture.rows(first, 4) : fixture.reader(4, row -> (long) first + row, "id"));
        }
        compact(table, 16);
        assertThat(table.job("x").writes("x").begin().pending().map(JobTask::rows))
                .containsExactly(16L);
    }

    @Test
    void neverMixesClusterValues() {
        Table table = fixture.session()
                .createTable(
                        LOCATION,
                        Longs.schema("id", "x"),
                        TableOptions.defaults().withClusterColumns(List.of("x")));
        IntStream.range(0, 4).forEach(i -> table.append(fixture.rows(0, 3)));
        assertThat(compact(table, 100)).isEqualTo(new CompactionReport(6, 3, 12, 3));
        assertThat(Longs.values(table.latest().scan().select("x"))).isSorted();
        assertThatThrownBy(() -> fixture.set(table, "x", 1, "id = 0")).hasMessageContaining("cluster column");
    }

    @Test
    void foldsOneColumnWithoutRewritingTheRest() {
        Table table = fixture.create(8);
        LongStream.range(0, 3).forEach(id -> fixture.set(table, "x", -id, "id = " + id));
        Map<Long, Long> addresses = byId(table.latest(), Scan.ROW_ADDRESS);
        table.compaction(CompactionOptions.defaults().withFoldColumns(List.of("x")))
                .run();
        assertThat(table.latest().columns()).extracting(ColumnInfo::patches).containsExactly(0L, 1L);
        assertThat(byId(table.latest(), Scan.ROW_ADDRESS)).isEqualTo(addresses);
        assertThat(byId(table.latest(), "x")).isEqualTo(expected(8, id -> id < 3 ? -id : id));
    }

    @Test
    void ofTwoCompactionsOfAFragmentTheLaterTaskIsDropped() {
        Table table = fixture.create(32);
        Supplier<CompactionReport> later = fixture.executeCompaction(table, TO_SIXTEEN);
        table.compaction(TO_SIXTEEN.withMaxSourceFragments(2)).run();
        assertThat(later.get()).isEqualTo(new CompactionReport(3, 1, 4, 1));
        assertThat(later.get()).as("a repeat").isEqualTo(new CompactionReport(3, 0, 0, 0));
        assertThat(byId(table.latest(), "x")).isEqualTo(expected(32, id -> id));
    }

    @Test
    void aRunThatMeetsAStoreErrorCommitsItsFinishedTasks() {
        fixture.create(80);
        AtomicInteger files = new AtomicInteger();
        Table failing = fixture.open(
                (call, path) -> call == Faults.Operation.PUT && path.endsWith(".lance") && files.incrementAndGet() > 3
                        ? Faults.Fault.FAIL
                        : Faults.Fault.NONE);
        assertThatThrownBy(failing.compaction(TO_SIXTEEN.withThreads(1))::run).isInstanceOf(StorageException.class);
        assertThat(compact(fixture.open(), 16)).isEqualTo(new CompactionReport(3, 2, 8, 2));
    }

    @Test
    void aKilledRunKeepsTheGroupsThatItCommitted() {
        fixture.create(80);
        AtomicInteger files = new AtomicInteger();
        Table dying = fixture.open((call, path) -> {
            files.addAndGet(call == Faults.Operation.PUT && path.endsWith(".lance") ? 1 : 0);
            return files.get() > 3 ? Faults.Fault.FAIL : Faults.Fault.NONE;
        });
        assertThatThrownBy(dying.compaction(TO_SIXTEEN.withThreads(1).withTasksPerCommit(2))::run)
                .isInstanceOf(StorageException.class);
        assertThat(compact(fixture.open(), 16)).isEqualTo(new CompactionReport(3, 3, 12, 3));
    }

    @Test
    void aLongRunCommitsOnceAMinute() {
        fixture.create(160);
        Table slow = fixture.open((call, path) -> {
            fixture.advance(Duration.ofSeconds(call == Faults.Operation.PUT && path.endsWith(".lance") ? 25 : 0));
            return Faults.Fault.NONE;
        });
        Compaction compaction = slow.compaction(TO_SIXTEEN.withThreads(1));
        assertThat(compaction.dryRun()).isEqualTo(new CompactionReport(1, 10, 40, 10));
        assertThat(compaction.run()).isEqualTo(new CompactionReport(5, 10, 40, 10));
        assertThat(Longs.values(slow.latest().scan())).isSorted();
    }

    @Test
    void aBillionRowsNeedAFewKilobytesOfRowMap() {
        Session session = fixture.session();
        EngineTable table = (EngineTable) session.createTable(LOCATION, Longs.schema("id"));
        table.appendEmpty(1_000_000_000, WriteOptions.defaults().withRowsPerFragment(1_000_000));
        Compaction compaction = table.compaction(CompactionOptions.defaults().withTargetRows(1_000_000_000));
        RewriteTask task = (RewriteTask) compaction.plan().findFirst().orElseThrow();
        DataFile file = new DataFile(new ObjectId(1, 1), 1_000_000_000, 1, 0, 0);
        IoStats before = session.io();
        compaction.commit(List.of(
                task.result(table.context(), 0, List.of(new WrittenFile(file, List.of(Bounds.UNKNOWN))))));

        assertThat(session.io().since(before).bytesWritten()).isLessThan(16 << 10);
        assertThat(table.rowMap(2).translate(999L << 32 | 7)).isEqualTo(1000L << 32 | 999_000_007);
    }

    @Test
    void aDamagedSourceDoesNotCostTheFinishedTasks() {
        Table table = fixture.create(48);
        String last = ((EngineTable) table)
                .context()
                .latest()
                .fragment(11)
                .files()
                .get(0)
                .file()
                .path();
        fixture.store.put(last, new byte[3]);
        assertThatThrownBy(table.compaction(TO_SIXTEEN.withThreads(1))::run)
                .isInstanceOf(CorruptTableException.class)
                .hasMessageContaining(last);
        assertThat(table.latest().fragmentCount()).isEqualTo(6);
    }

    @Test
    void aResultThatLacksItsRowMapIsAnError() {
        Table table = fixture.create(8, TableOptions.defaults());
        Supplier<CompactionReport> commit = fixture.executeCompaction(table, TO_SIXTEEN);
        fixture.store.delete(fixture.paths("/objects/"));
        assertThatThrownBy(commit::get)
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("lacks its row map");
        assertThat(table.latest().version()).isEqualTo(1);
    }

    @Test
    void aStoreErrorInTheCommitCostsNoTask() {
        fixture.create(80);
        AtomicInteger puts = new AtomicInteger();
        Table failing =
                fixture.open((call, path) -> call == Faults.Operation.PUT_IF_ABSENT && puts.incrementAndGet() == 1
                        ? Faults.Fault.FAIL
                        : Faults.Fault.NONE);
        assertThat(compact(failing, 16)).isEqualTo(new CompactionReport(2, 5, 20, 5));
    }
}
