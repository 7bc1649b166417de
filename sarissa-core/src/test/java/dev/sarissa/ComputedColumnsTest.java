package dev.sarissa;

import static dev.sarissa.testing.Fills.job;
import static dev.sarissa.testing.Fills.states;
import static dev.sarissa.testing.Longs.byId;
import static dev.sarissa.testing.Longs.expected;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.internal.storage.Faults;
import dev.sarissa.testing.Fills;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import dev.sarissa.work.BackfillReport;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The states of computed cells, and that a backfill computes exactly those that need it. */
class ComputedColumnsTest {
    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    private BackfillReport backfill(JobBuilder job, UnaryOperator<Long> compute) {
        return Fills.backfill(fixture, job, compute);
    }

    private Table filled(int rows) {
        Table table = fixture.create(rows);
        backfill(job(table, "y", "x"), x -> 10 * x);
        return table;
    }

    @Test
    void aCorrectedInputIsComputedAgainAloneAfterACompactionAndACleanup() {
        Table table = filled(12);

        assertThat(fixture.set(table, "x", 100, "id IN (2, 9)").staleCells()).isEqualTo(2);
        table.delete("id = 0");
        TableFixture.compact(table, 100);
        fixture.advance(Duration.ofDays(1));
        table.cleanup(Duration.ZERO);

        assertThat(states(table, "y")).isEqualTo("9 fresh, 2 stale");
        assertThat(Longs.values(table.latest().scan().where("is_stale(y)").select("y")))
                .containsExactly(20L, 90L);
        assertThat(backfill(job(table, "y", "x"), x -> 10 * x).computedRows()).isEqualTo(2);
        assertThat(byId(table.latest(), "y")).isEqualTo(expected(12, id -> id == 2 || id == 9 ? 1000 : 10 * id, 0));
        assertThat(table.latest().scan().where("is_fresh(y) AND id > 5").count())
                .isEqualTo(6);
        assertThat(table.verify().problems()).isEmpty();
    }

    @Test
    void withNothingToDoThereIsNoVersion() {
        Table table = filled(8);
        long version = table.latest().version();

        assertThat(backfill(job(table, "y", "x"), x -> 10 * x))
                .isEqualTo(new BackfillReport(0, 0, 0, 0, 0, version, true));
        assertThat(table.latest().version()).isEqualTo(version);
    }

    @Test
    void aColumnWaitsForItsInputAndLeavesNoJobOpen() {
        Table table = filled(4);
        backfill(job(table, "z", "y"), y -> y + 1);
        table.append(fixture.rows(4, 1));

        BackfillReport early = backfill(job(table, "z", "y"), y -> y + 1);

        assertThat(List.of(early.computedRows(), early.waitingRows())).containsExactly(0L, 1L);
        assertThat(states(table, "z")).isEqualTo("4 fresh, 1 waiting");
        assertThat(table.jobs()).isEmpty();
        backfill(job(table, "y", "x"), x -> 10 * x);
        backfill(job(table, "z", "y"), y -> y + 1);
        assertThat(byId(table.latest(), "z")).isEqualTo(expected(5, id -> 10 * id + 1));
    }

    @Test
    void aValueThatComesOutTheSameMakesNothingStale() {
        Table table = fixture.create(8);
        backfill(job(table, "y", "x"), x -> x % 2);
        backfill(job(table, "z", "y"), y -> y + 1);
        fixture.set(table, "x", 100, "id IN (2, 3)");
        assertThat(states(table, "z")).isEqualTo("6 fresh, 2 waiting");

        backfill(table.refreshing("y"), x -> x % 2);

        assertThat(states(table, "z")).isEqualTo("7 fresh, 1 stale");
    }

    @Test
    void anAppendedNullIsMissingAndAnAppendedValueOrAnUpdatedNullIsFresh() {
        Table table = filled(4);
        table.append(fixture.reader(4, row -> row % 2 == 0 ? null : 7L, "id", "x", "y"));
        table.update(
                table.latest().scan().where("id = 1").select("x"), List.of("y"), fixture.function(any -> null, "y"));

        assertThat(states(table, "y")).isEqualTo("6 fresh, 2 missing");
        assertThat(backfill(job(table, "y", "x"), x -> -1L).computedRows()).isEqualTo(2);
        assertThat(Longs.values(table.latest().scan().select("y")))
                .containsExactly(0L, null, 20L, 30L, -1L, 7L, -1L, 7L);
    }

    @Test
    void aColumnWithNoDefinitionKeepsItsValuesAndItsNullsOnlyIfToldTo() {
        Table table = fixture.session()
                .createTable(
                        TableFixture.LOCATION,
                        fixture.reader(4, row -> row < 3 ? Long.valueOf(row) : null, "x", "y", "z"),
                        TableOptions.defaults(),
                        WriteOptions.defaults());

        assertThat(backfill(job(table, "y", "x"), x -> 9L).computedRows()).isEqualTo(1);
        assertThat(backfill(job(table, "z", "x").keepValues(), x -> 9L).computedRows())
                .isZero();
        assertThat(states(table, "z")).isEqualTo("4 fresh");
    }

    @Test
    void aLooserFilterComputesOnlyTheRowsThatItNewlyAdmits() {
        Table table = fixture.create(12);

        assertThat(backfill(job(table, "y", "x").where("id < 3"), x -> 10 * x).computedRows())
                .isEqualTo(3);
        assertThat(states(table, "y")).isEqualTo("3 fresh, 9 excluded");
        assertThat(backfill(job(table, "z", "y"), y -> y == null ? -1 : y).computedRows())
                .isEqualTo(12);
        assertThat(backfill(job(table, "y", "x").where("id < 5"), x -> 10 * x).computedRows())
                .isEqualTo(2);
        assertThat(states(table, "z")).isEqualTo("10 fresh, 2 stale");
        assertThat(backfill(job(table, "y", "x"), x -> 10 * x).computedRows()).isEqualTo(7);
    }

    @Test
    void anExcludedRowIsTestedAgainOnlyOnceTheFiltersColumnChanges() {
        fixture.create(12);
        AtomicInteger dataReads = new AtomicInteger();
        Table table = fixture.open((operation, path) -> {
            dataReads.addAndGet(path.startsWith("data/") ? 1 : 0);
            return Faults.Fault.NONE;
        });
        backfill(job(table, "y", "id").where("x IN (1, 5, 10)"), id -> id);
        dataReads.set(0);

        assertThat(table.refreshing("y").upToDate()).isPresent();
        assertThat(states(table, "y")).isEqualTo("3 fresh, 9 excluded");
        assertThat(dataReads).hasValue(0);
        fixture.set(table, "x", 5, "id = 7");
        assertThat(backfill(table.refreshing("y"), id -> id).computedRows()).isEqualTo(1);
    }

    @Test
    void aStaleCellOutsideTheFilterKeepsItsValueAndKeepsNothingWaiting() {
        Table table = fixture.create(4);
        backfill(job(table, "y", "x").where("x < 50"), x -> 10 * x);
        backfill(job(table, "z", "y"), y -> y + 1);
        fixture.set(table, "x", 100, "id = 1");

        assertThat(backfill(table.refreshing("y"), x -> 10 * x).computedRows()).isZero();
        assertThat(states(table, "y")).isEqualTo("3 fresh, 1 stale");
        assertThat(states(table, "z")).isEqualTo("4 fresh");
        assertThat(byId(table.latest(), "y")).containsEntry(1L, 10L);
    }

    @Test
    void aRecomputeDoesTheRowsOfItsOwnFilterAndLeavesTheRecordedOne() {
        Table table = fixture.create(8);
        backfill(job(table, "y", "x").where("id < 6"), x -> 10 * x);
        fixture.set(table, "y", -1, "id IN (0, 1)");

        assertThat(backfill(job(table, "y", "x").recompute().where("id IN (1, 7)"), x -> 10 * x)
                        .computedRows())
                .isEqualTo(2);
        assertThat(Longs.values(table.latest().scan().select("y")))
                .containsExactly(-1L, 10L, 20L, 30L, 40L, 50L, null, 70L);
        assertThat(table.latest().computedColumns().get(0).filter()).hasValue("id < 6");
        assertThat(table.jobs()).isEmpty();
    }

    @Test
    void aFilterCanAskForAState() {
        Table table = filled(4);
        fixture.set(table, "x", 100, "id = 1");
        table.append(fixture.rows(4, 2));

        assertThat(backfill(job(table, "y", "x").where("is_stale(y)"), x -> 10 * x)
                        .computedRows())
                .isEqualTo(1);
        assertThat(states(table, "y")).isEqualTo("4 fresh, 2 missing");
        assertThat(table.jobs()).isEmpty();
    }

    @Test
    void statesOutliveRenamesAndComeBackWithARestore() {
        Table table = fixture.create(4);
        backfill(job(table, "y", "x").where("x >= 0"), x -> 10 * x);
        long stale = fixture.set(table, "x", 100, "id = 1").version();
        table.renameColumn("x", "input");
        table.renameColumn("y", "x");

        assertThat(table.latest().computedColumns().get(0).inputs()).containsExactly("input");
        Job job = table.refreshing("x").begin();
        assertThat(job.inputs().getFields()).containsExactly(Longs.field("x"));
        job.run(fixture.function(x -> 10 * x, "y"));
        table.publish(job);
        assertThat(byId(table.latest(), "x")).containsEntry(1L, 1000L);
        table.restore(stale);
        assertThat(states(table, "y")).isEqualTo("3 fresh, 1 stale");
    }

    @Test
    void aDroppedInputLeavesTheValuesAndEndsRefreshing() {
        Table table = filled(4);
        table.dropColumn("x");

        assertThat(table.latest().computedColumns().get(0).droppedInputs()).containsExactly("x");
        assertThat(states(table, "y")).isEqualTo("4 fresh");
        assertThatThrownBy(() -> table.refreshing("y"))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("no longer be refreshed");
    }

    @Test
    void aCycleIsRefusedAndAJobThatReadsItsOutputLeavesNoDefinition() {
        Table table = filled(4);

        assertThatThrownBy(() -> job(table, "x", "y").begin())
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("cycle");
        backfill(job(table, "x", "x").recompute().where("id > 1"), x -> x + 1);
        assertThat(table.latest().computedColumns())
                .extracting(ComputedColumn::name)
                .containsExactly("y");
        assertThat(states(table, "y")).isEqualTo("2 fresh, 2 stale");
    }

    @Test
    void aJobAfterAnotherTakesItsStagedValuesForFresh() {
        Table table = filled(4);
        backfill(job(table, "z", "y"), y -> y + 1);
        fixture.set(table, "x", 100, "id = 1");
        Job first = fixture.stageTenTimesX(table, "y");
        Job second = job(table, "z", "y").after(first).begin();

        assertThat(second.run(fixture.function(y -> y + 1, "z"))).isEqualTo(1);
        table.publish(first, second);

        assertThat(states(table, "z")).isEqualTo("4 fresh");
        assertThat(byId(table.latest(), "z")).containsEntry(1L, 1001L);
    }

    @Test
    void findingOneAppendedRowReadsLittleOfALargeTable() {
        Table table = fixture.create(4000, TableFixture.TINY_NODES);
        backfill(job(table, "y", "x"), x -> 10 * x);
        table.append(fixture.rows(4000, 1));
        Session cold = fixture.session();
        Table reopened = cold.open(TableFixture.LOCATION);

        assertThat(states(reopened, "y")).isEqualTo("4000 fresh, 1 missing");
        assertThat(job(reopened, "y", "x").begin().progress()).isEqualTo(new Job.Progress(4000, 0, 1));
        assertThat(backfill(job(reopened, "y", "x"), x -> 10 * x).computedRows())
                .isEqualTo(1);
        assertThat(cold.io().reads()).isLessThan(60);
    }

    @Test
    void afterACompactionAndACleanupAStatusStillReadsLittle() {
        Table table = fixture.create(2000, TableFixture.TINY_NODES);
        backfill(job(table, "y", "x"), x -> 10 * x);
        fixture.set(table, "x", 1, "id = 700");
        TableFixture.compact(table, 8);
        table.cleanup(Duration.ofDays(7));
        Session cold = fixture.session();

        assertThat(states(cold.open(TableFixture.LOCATION), "y")).isEqualTo("1999 fresh, 1 stale");
        assertThat(cold.io().reads()).isLessThan(30);
    }
}
