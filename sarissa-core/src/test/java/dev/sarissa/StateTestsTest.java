package dev.sarissa;

import static dev.sarissa.testing.Fills.backfill;
import static dev.sarissa.testing.Fills.job;
import static dev.sarissa.testing.Fills.states;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import dev.sarissa.types.Batches;
import dev.sarissa.work.RowEditor;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code is_fresh} and {@code is_stale}, wherever a predicate can go. */
class StateTestsTest {
    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    private Table table;

    /** z reads y, which reads x, and is stale in rows 1 and 3. */
    @BeforeEach
    void fill() {
        table = fixture.create(12);
        backfill(fixture, job(table, "y", "x"), x -> 10 * x);
        backfill(fixture, job(table, "z", "y"), y -> y + 1);
        fixture.set(table, "x", 100, "id IN (1, 3)");
    }

    private static List<Object> values(ArrowReader reader) {
        List<Object> values = new ArrayList<>();
        Batches.drain(reader, batch -> {
            for (int row = 0; row < batch.getRowCount(); row++) {
                values.add(batch.getVector(0).getObject(row));
            }
        });
        return values;
    }

    @Test
    void tasksAndSplitsCarryThemToOtherMachines() {
        Scan scan =
                table.latest().scan().where("is_stale(y) OR NOT is_fresh(z)").select("id");
        Session worker = fixture.session();
        SplitPlan plan = scan.splits(1, 2, 3);

        assertThat(scan.tasks().flatMap(task -> values(TableFixture.copy(task).read(worker)).stream()))
                .containsExactly(1L, 3L);
        assertThat(plan.splits().stream()
                        .flatMap(split ->
                                values(TableFixture.copy(plan.reader()).read(worker, TableFixture.copy(split)))
                                        .stream()))
                .containsExactly(1L, 3L);
    }

    @Test
    void takesAndSamplesFollowThem() {
        Scan scan = table.latest().scan().where("is_stale(y)").select("id");

        assertThat(values(scan.take(1, 0))).containsExactly(3L, 1L);
        assertThat(values(scan.sample(5, 0))).containsExactlyInAnyOrder(1L, 3L);
        assertThat(values(scan.atAddresses(0, 1).read())).containsExactly(1L);
        assertThat(scan.explain()).isNotNull();
    }

    @Test
    void aDeleteOfStaleRowsConflictsWithTheirRefresh() {
        Scan stale = table.latest().scan().where("is_stale(y)");
        backfill(fixture, table.refreshing("y"), x -> 10 * x);

        assertThatThrownBy(() -> table.delete(stale)).isInstanceOf(ConflictException.class);
        assertThat(states(table, "y")).isEqualTo("12 fresh");
    }

    @Test
    void anUpdateOfFreshRowsConflictsWithAWriteOfAnInputAtAnyRemove() {
        table.addColumn(Longs.field("approved"));
        Snapshot read = table.latest();
        fixture.set(table, "x", 100, "id = 5");

        assertThatThrownBy(() -> fixture.set(table, read, "approved", 1, "is_fresh(z)"))
                .isInstanceOf(ConflictException.class);
        assertThat(fixture.set(table, read, "approved", 1, "is_fresh(z) AND id > 5")
                        .rows())
                .isEqualTo(6);
    }

    @Test
    void anEditTakesTheColumnsThatItsScanHasRead() {
        Snapshot read = table.latest();
        Scan stale = read.scan().where("is_stale(y)").select(Scan.ROW_ADDRESS);
        List<RowEditor.Result> deletions = new ArrayList<>();
        try (RowEditor.Sink sink = table.editor(read).open(fixture.session())) {
            Longs.values(stale).forEach(sink::delete);
            deletions.add(sink.finish());
        }
        backfill(fixture, table.refreshing("y"), x -> 10 * x);

        assertThatThrownBy(() -> table.edit(read, stale.columnsRead(), deletions, List.of()))
                .isInstanceOf(ConflictException.class);
    }
}
