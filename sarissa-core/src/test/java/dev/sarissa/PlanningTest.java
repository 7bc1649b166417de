package dev.sarissa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.testing.Longs;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.TableFixture;
import java.util.ArrayList;
import java.util.List;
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
    void theCursorGivesTheSizesOfTheStream() {
        Table table = fixture.create(50);
        table.delete("id = 9");
        FragmentCursor cursor = table.latest().fragmentCursor();
        List<FragmentInfo> sizes = new ArrayList<>();
        while (cursor.next()) {
            sizes.add(new FragmentInfo(cursor.id(), cursor.physicalRows(), cursor.deletedRows(), cursor.bytes()));
        }
        assertThat(sizes).hasSize(13).isEqualTo(table.latest().fragments().toList());
        assertThatThrownBy(cursor::id).isInstanceOf(IllegalStateException.class);
    }
}
