package dev.sarissa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.sarissa.internal.engine.Engine;
import dev.sarissa.internal.storage.runtime.Environment;
import dev.sarissa.testing.ArrowIpcFormat;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.TableFixture;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What planning reads, in a new session. */
class PlanningTest {
    private static final int FRAGMENTS = 600;

    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    private long readsToPlan(String predicate, long fragments, String... columns) {
        Session session = fixture.session();
        assertThat(session.open(TableFixture.LOCATION)
                        .latest()
                        .scan()
                        .select(columns)
                        .where(predicate)
                        .tasks())
                .hasSize((int) fragments);
        return session.io().reads();
    }

    @Test
    void aPointOnASortedColumnReadsOnePath() {
        Table table = fixture.create(4 * FRAGMENTS);
        int height = table.latest().fragmentTree().height();
        assertThat(height).isGreaterThan(3);
        // The identity and the root, which holds the top node.
        assertThat(readsToPlan("id = 1001", 1, "x")).isEqualTo(2 + height - 1);
        assertThat(readsToPlan("_rowid = " + (77L << 32), 1, "x")).isEqualTo(2 + height - 1);
        assertThat(readsToPlan("id < 0", 0, "x")).isEqualTo(2);
        ScanPlan plan = table.latest().scan().where("id = 1001").explain();
        assertThat(plan.skippedBySummaries()).isGreaterThan(FRAGMENTS * 9 / 10);
        assertThat(plan.skippedBySummaries() + plan.skippedByBounds()).isEqualTo(FRAGMENTS - 1);
    }

    @Test
    void aSortedBackfilledColumnReadsOnePathInEachTree() {
        Table table = fixture.create(4 * FRAGMENTS);
        table.publish(fixture.stageTenTimesX(table, "y"), fixture.stageTenTimesX(table, "z"));
        int fragmentNodes = table.latest().fragmentTree().height() - 1;
        int manifestNodes = table.latest().columnTree("y").height();
        assertThat(readsToPlan("y = 10010", 1, "id")).isLessThanOrEqualTo(2 + fragmentNodes + manifestNodes);
        assertThat(readsToPlan("y = 10010", 1, "z")).isLessThanOrEqualTo(2 + fragmentNodes + 2 * manifestNodes);
        assertThat(readsToPlan("y < 0", 0, "z")).isEqualTo(2);
    }

    @Test
    void birthsAndPatchesAreUnitedForEachComparison() {
        Table table = fixture.create(4 * FRAGMENTS);
        fixture.set(table, "x", 1_000_000, "id = 5");
        Scan all = table.latest().scan().select("id");
        assertThat(Longs.values(all.where("x = 1000000 AND id = 5"))).containsExactly(5L);
        assertThat(all.where("x = 1000000").explain().rowsScanned()).isEqualTo(1);
        assertThat(all.where("x = 500000").explain().fragmentsScanned()).isZero();
        assertThat(all.where("x = 5").count()).isZero();
    }

    @Test
    void aColumnThatLaterFragmentsAreBornWithIsFoundInBothTrees() {
        Table table = fixture.create(400);
        table.addColumn(Longs.field("y"));
        table.append(fixture.reader(400, row -> 400L + row, "id", "y"), TableFixture.SMALL_FRAGMENTS);
        fixture.set(table, "y", 500, "id = 9");
        Scan all = table.latest().scan().select("id");
        assertThat(Longs.values(all.where("y = 500"))).containsExactly(9L, 500L);
        assertThat(all.where("y IS NULL").count()).isEqualTo(399);
        assertThat(table.latest().columnUsage())
                .extracting(ColumnUsage::writtenRows)
                .containsExactly(800L, 400L, 401L);
    }

    @Test
    void tasksReadNoMetadataAndSplitWithoutLoss() {
        Table table = fixture.create(40);
        table.publish(fixture.stageTenTimesX(table, "y"));
        table.delete("id IN (5, 6, 17)");
        Scan scan = table.latest().scan().select("id").where("y >= 50 AND y <> 200");
        Session worker = fixture.session();
        List<List<Object>> rows = scan.tasks()
                .flatMap(task -> task.split(3).stream())
                .flatMap(task -> RandomBatches.rows(TableFixture.copy(task).read(worker)).stream())
                .toList();
        assertThat(rows).hasSize(31).isEqualTo(Longs.exactRows(scan));
        assertThat(worker.io().reads()).isZero();
        assertThat(scan.tasks().mapToLong(ScanTask::rows).sum()).isEqualTo(33);
        assertThat(scan.tasks()).allMatch(task -> task.bytes() > 0);
    }

    @Test
    void splitsPackSmallFragmentsCutLargeOnesAndReadNoMetadata() {
        Table table = fixture.create(40);
        table.publish(fixture.stageTenTimesX(table, "y"));
        table.delete("id IN (5, 6, 17)");
        Scan scan = table.latest().scan().select("id", Scan.ROW_ID).where("y >= 50 AND y <> 200");
        Session worker = fixture.session();
        Map.of(1000L, 1, 16L, 3, 2L, 17).forEach((rowsMax, count) -> {
            SplitPlan plan = scan.splits(1 << 30, rowsMax, 0);
            SplitPlan.Reader reader = TableFixture.copy(plan.reader());
            assertThat(plan.splits().size()).isBetween(count, count + 2);
            assertThat(plan.rows()).isEqualTo(33);
            assertThat(plan.splits().stream()
                            .flatMap(split ->
                                    RandomBatches.rows(reader.read(worker, TableFixture.copy(split))).stream()))
                    .containsExactlyElementsOf(Longs.exactRows(scan));
        });
        assertThat(worker.io().reads()).isZero();
        assertThat(scan.columnsRead()).containsExactly("id", "y");
        assertThat(scan.where("id < 0").splits(1 << 30, 10, 4).splits()).isEmpty();
        assertThatThrownBy(() -> scan.splits(0, 10, 4)).isInstanceOf(InvalidInputException.class);
        assertThatThrownBy(() -> scan.readFragments(3, 2)).isInstanceOf(InvalidInputException.class);
    }

    @Test
    void aStagedViewSkipsSubtreesByTheColumnsThatAreNotStaged() {
        Table table = fixture.create(4 * 200);
        Job job = table.job("j").reads("id").writes("x").recompute().begin();
        job.run(fixture.function(id -> -id, "x"), RunOptions.defaults().withThreads(1));
        Scan staged = table.staged(job).scan().select("id");

        assertThat(staged.where("id = 501 AND x < 0").explain().skippedBySummaries())
                .isGreaterThan(180);
        assertThat(Longs.values(staged.where("id = 501 AND x < 0"))).containsExactly(501L);
        assertThat(Longs.values(staged.where("id = 3 OR x = -501"))).containsExactly(3L, 501L);
        assertThat(staged.where("x = -501").explain().fragmentsScanned()).isEqualTo(1);
    }

    @Test
    void aClusteredTableIsPrunedAsSharplyAfterCompaction() {
        Table table = fixture.session()
                .createTable(
                        TableFixture.LOCATION,
                        Longs.schema("id", "x"),
                        TableFixture.TINY_NODES.withClusterColumns(List.of("x")));
        for (int append = 0; append < 6; append++) {
            table.append(fixture.reader(50, row -> row % 5L, "id", "x"), TableFixture.SMALL_FRAGMENTS);
        }
        ScanPlan before = table.latest().scan().where("x = 2").explain();

        TableFixture.compact(table, 1000);

        ScanPlan after = table.latest().scan().where("x = 2").explain();
        assertThat(List.of(before.rowsScanned(), after.rowsScanned())).containsOnly(60L);
        assertThat(List.of(before.fragmentsScanned(), after.fragmentsScanned())).containsExactly(18L, 1L);
    }

    @Test
    void aLimitDoesNotWaitForTheRestOfThePlan() {
        fixture.create(4 * FRAGMENTS, TableFixture.TINY_NODES.withSummaryColumns(List.of("id")));
        // Only file bounds exclude the other fragments, and the first candidate has no match.
        String predicate = "(x < 1 AND x > 2) OR x = 5";
        long wholePlan = readsToPlan(predicate, 2, "id");
        Engine.Parts parts = new Engine.Parts(new InTurn(), any -> fixture.store, ArrowIpcFormat::new);
        try (Session session = Engine.create(SessionOptions.defaults(), parts)) {
            Scan scan = session.open(TableFixture.LOCATION).latest().scan().select("id");

            assertThat(Longs.values(scan.where(predicate).limit(1))).containsExactly(5L);
            assertThat(session.io().reads()).isLessThan(wholePlan / 2);
        }
    }

    /** Runs background work a little later and in order, so a step is under way while the plan goes on. */
    private static final class InTurn implements Environment {
        private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();

        @Override
        public long nowMillis() {
            return 0;
        }

        @Override
        public long randomLong() {
            return 0;
        }

        @Override
        public void sleep(long millis) {}

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // The work reports its own outcome.
        public Executor executor() {
            return work -> thread.schedule(work, 5, TimeUnit.MILLISECONDS);
        }

        @Override
        public void close() {
            thread.shutdown();
        }
    }

    @Test
    void theCursorMakesNoObjectsForAFragment() {
        int fragments = 3000;
        fixture.create(4 * fragments, TableOptions.defaults().withMaxNodeBytes(32 << 10));
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        sizes(fixture.open().latest());
        FragmentCursor cursor = fixture.open().latest().fragmentCursor();

        long before = threads.getCurrentThreadAllocatedBytes();
        long rows = 0;
        while (cursor.next()) {
            rows += cursor.physicalRows();
        }
        long allocated = threads.getCurrentThreadAllocatedBytes() - before;

        assertThat(rows).isEqualTo(4 * fragments);
        // An entry takes about 100 bytes as stored and decompressed, and 32 in the arrays. Its objects take over 400.
        assertThat(allocated / fragments).isLessThan(200);
    }

    @Test
    void theCursorGivesTheSizesOfTheStream() {
        Table table = fixture.create(400);
        table.append(fixture.rows(1000, 210_000), WriteOptions.defaults().withRowsPerFragment(70_000));
        table.delete("id BETWEEN 2000 AND 2999 OR id BETWEEN 68000 AND 69000 OR id IN (71001, 71003, 140900)");
        table.delete(LongStream.range(0, 5000)
                .mapToObj(i -> "" + (150_000 + 3 * i))
                .collect(Collectors.joining(", ", "id IN (", ")")));
        SplittableRandom random = new SplittableRandom(1);
        int flushDepth = 0;
        for (int step = 0; step < 40; step++) {
            long id = random.nextLong(400);
            table.delete("id BETWEEN %d AND %d OR id = %d".formatted(id, id + random.nextInt(9), random.nextLong(400)));
            Snapshot snapshot = table.latest();
            flushDepth = Math.max(flushDepth, snapshot.fragmentTree().flushDepth());
            assertThat(sizes(snapshot)).isEqualTo(snapshot.fragments().toList());
        }
        assertThat(flushDepth).isPositive();
    }

    private static List<FragmentInfo> sizes(Snapshot snapshot) {
        FragmentCursor cursor = snapshot.fragmentCursor();
        List<FragmentInfo> sizes = new ArrayList<>();
        while (cursor.next()) {
            sizes.add(new FragmentInfo(cursor.id(), cursor.physicalRows(), cursor.deletedRows(), cursor.bytes()));
        }
        assertThatThrownBy(cursor::id).isInstanceOf(IllegalStateException.class);
        return sizes;
    }
}
