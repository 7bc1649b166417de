package dev.sarissa;

import static dev.sarissa.testing.Fills.job;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.testing.Fills;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A job's new column turns out to have the name of one that another change has made. */
class ColumnTakeoverTest {
    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    private void backfill(JobBuilder job, UnaryOperator<Long> compute) {
        Fills.backfill(fixture, job, compute);
    }

    private static JobBuilder rival(Table table) {
        return table.job("rival").reads("x").writes(Longs.field("y"));
    }

    @ParameterizedTest
    @CsvSource({"false,false,OVERWRITE", "false,true,KEEP_EXISTING", "true,false,OVERWRITE", "true,true,KEEP_EXISTING"})
    void theChoiceDecidesThoughACompactionCameBeforeTheTask(boolean oneOff, boolean recompute, OnConflict choice) {
        Table table = fixture.create(2);
        table.append(fixture.rows(2, 2));
        JobBuilder builder = oneOff ? job(table, "y", "x").oneOff() : job(table, "y", "x");
        Job job = (recompute ? builder.recompute() : builder).begin();
        backfill(rival(table).oneOff().where("id < 3"), x -> 100 + x);
        TableFixture.compact(table, 100);
        job.run(fixture.function(x -> 10 * x, "y"));

        table.publish(List.of(job), choice);

        assertThat(Longs.values(table.latest().scan().select("y")))
                .isEqualTo(
                        choice == OnConflict.OVERWRITE ? List.of(0L, 10L, 20L, 30L) : List.of(100L, 101L, 102L, 30L));
        assertThat(job.isOpen()).isFalse();
    }

    @Test
    void aFillKeepsValuesThatCameWithTheirRows() {
        Table table = fixture.create(2);
        Job job = job(table, "y", "x").begin();
        table.addColumn(Longs.field("y"));
        table.append(fixture.given("id, x, y", "2, 2, 777"));
        job.refresh();
        job.run(fixture.function(x -> 10 * x, "y"));

        table.publish(List.of(job), OnConflict.OVERWRITE);

        assertThat(Longs.values(table.latest().scan().select("y"))).containsExactly(0L, 10L, 777L);
    }

    @ParameterizedTest
    @CsvSource({"false,KEEP_EXISTING,777", "true,KEEP_EXISTING,777", "false,OVERWRITE,20", "true,OVERWRITE,20"})
    void theChoiceDecidesWhetherARecomputeKeepsValuesThatCameWithTheirRows(
            boolean oneOff, OnConflict choice, long kept) {
        Table table = fixture.create(2);
        JobBuilder builder = job(table, "y", "x").recompute();
        Job job = (oneOff ? builder.oneOff() : builder).begin();
        table.addColumn(Longs.field("y"));
        table.append(fixture.given("id, x, y", "2, 2, 777"));
        job.refresh();
        job.run(fixture.function(x -> 10 * x, "y"));

        table.publish(List.of(job), choice);

        assertThat(Longs.values(table.latest().scan().select("y"))).containsExactly(0L, 10L, kept);
        assertThat(job.isOpen()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void valuesFromBeforeTheJobAreKeptThoughTheyWereCompactedUnderAnotherName(boolean recompute) {
        Table table = fixture.create(2);
        table.append(fixture.rows(2, 1));
        backfill(table.job("rival").reads("x").writes(Longs.field("old")), x -> 100 + x);
        table.append(fixture.rows(3, 1));
        TableFixture.compact(table, 100);
        Job job = (recompute ? job(table, "y", "x").recompute() : job(table, "y", "x")).begin();
        job.run(fixture.function(x -> 10 * x, "y"));
        table.renameColumn("old", "y");

        table.publish(List.of(job), OnConflict.KEEP_EXISTING);

        assertThat(Longs.values(table.latest().scan().select("y"))).containsExactly(100L, 101L, 102L, 30L);
    }

    @Test
    void aFillThatKeepsExistingValuesComputesAStaleOneOnce() {
        Table table = fixture.create(2);
        Job job = job(table, "y", "x").begin();
        backfill(rival(table), x -> 100 + x);
        table.append(fixture.given("id, x, y", "2, 2, 777"));
        fixture.set(table, "x", 7, "id = 2");
        job.refresh();
        job.run(fixture.function(x -> 10 * x, "y"));

        table.publish(List.of(job), OnConflict.KEEP_EXISTING);

        assertThat(Longs.values(table.latest().scan().select("y"))).containsExactly(100L, 101L, 70L);
        assertThat(job.isOpen()).isFalse();
    }

    @Test
    void aLaterPublishThatMakesNoChoiceIsRefused() {
        Table table = fixture.create(4);
        Job job = job(table, "y", "x").oneOff().begin();
        backfill(rival(table), x -> 100 + x);
        table.append(fixture.rows(4, 1));
        TableFixture.compact(table, 100);
        table.append(fixture.rows(5, 1));
        job.refresh();
        List<JobTask> tasks = job.pending().toList();
        BatchFunction function = fixture.function(x -> 10 * x, "y");
        job.stage(List.of(tasks.get(1).run(fixture.session(), function)));
        table.publish(List.of(job), OnConflict.OVERWRITE);
        job.stage(List.of(tasks.get(0).run(fixture.session(), function)));

        assertThatThrownBy(() -> table.publish(job))
                .isInstanceOf(ConflictException.class)
                .hasMessageContaining("another writer has written 'y' in 4")
                .hasMessageContaining("before this job took over that column");
    }

    @Test
    void aOneOffDoesNotPublishNullsThatItReadBeforeTheColumnIsMade() {
        Table table = fixture.create(4);
        Job first = job(table, "y", "x").where("id > 1").begin();
        first.run(fixture.function(x -> 10 * x, "y"));
        Job second = job(table, "z", "y").oneOff().after(first).begin();
        second.run(fixture.function(y -> y == null ? -1 : y, "z"));

        assertThatThrownBy(() -> table.publish(second)).hasMessageContaining("Publish that job first");
        table.publish(first, second);

        assertThat(Longs.values(table.latest().scan().select("z"))).containsExactly(-1L, -1L, 20L, 30L);
    }

    /** The rival's values are folded before they are read, so no patch tells the second job of them. */
    @ParameterizedTest
    @ValueSource(strings = {"y", "renamed later"})
    void nullsReadForAJobsNewColumnAreVoidIfItTakesOverAnother(String rival) {
        Table table = fixture.create(4);
        Job first = job(table, "y", "x").where("id > 1").begin();
        first.run(fixture.function(x -> 10 * x, "y"));
        backfill(table.job("rival").reads("x").writes(Longs.field(rival)), x -> 100 + x);
        table.append(fixture.rows(4, 1));
        TableFixture.compact(table, 100);
        Job second = job(table, "z", "y").after(first).begin();
        BatchFunction orMinusOne = fixture.function(y -> y == null ? -1 : y, "z");
        assertThat(second.run(orMinusOne)).isEqualTo(4);
        if (!rival.equals("y")) {
            table.renameColumn(rival, "y");
        }

        table.publish(List.of(first), OnConflict.OVERWRITE);
        second.run(orMinusOne);
        table.publish(second);

        assertThat(Longs.values(table.latest().scan().where("id < 4").select("y")))
                .containsExactly(100L, 101L, 20L, 30L);
        assertThat(Longs.values(table.latest().scan().where("id < 4").select("z")))
                .containsExactly(100L, 101L, 20L, 30L);
    }

    @Test
    void nullsReadForAJobsNewColumnHoldIfItMakesThatColumn() {
        Table table = fixture.create(4);
        Job first = job(table, "y", "x").where("id > 1").begin();
        first.run(fixture.function(x -> 10 * x, "y"));
        Job second = job(table, "z", "y").after(first).begin();
        second.run(fixture.function(y -> y == null ? -1 : y, "z"));

        table.publish(first, second);

        assertThat(Longs.values(table.latest().scan().select("z"))).containsExactly(-1L, -1L, 20L, 30L);
    }
}
