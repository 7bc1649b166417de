package dev.sarissa;

import static dev.sarissa.testing.Fills.job;
import static dev.sarissa.testing.Fills.states;
import static dev.sarissa.testing.Longs.byId;
import static dev.sarissa.testing.Longs.expected;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.testing.Fills;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ColumnRestoreTest {
    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    private void fill(Table table, String output, String input, String version, UnaryOperator<Long> compute) {
        Fills.backfill(fixture, job(table, output, input).functionVersion(version), compute);
    }

    @Test
    void aBadModelIsTakenBackThroughACompactionWithNoDataAndOthersKeepTheirWork() {
        Table table = fixture.create(8);
        fill(table, "y", "x", "1", x -> 10 * x);
        long good = table.latest().version();
        table.append(fixture.rows(8, 1));
        fill(table, "y", "x", "2", x -> x < 2 ? 10 * x : -1);
        fill(table, "z", "y", "1", y -> y + 1);
        fixture.set(table, "x", 50, "id = 5");
        table.delete("id = 3");
        table.compact();
        List<String> files = fixture.paths("data/");

        Commit commit = table.restore(good, List.of("y"));

        assertThat(fixture.paths("data/")).isEqualTo(files);
        assertThat(byId(table.latest(), "y")).isEqualTo(expected(9, id -> id == 8 ? -1 : 10 * id, 3));
        assertThat(byId(table.latest(), "x")).containsEntry(5L, 50L);
        assertThat(Longs.values(table.latest().scan().where("is_stale(y)").select("id")))
                .containsExactly(5L, 8L);
        assertThat(states(table, "z")).isEqualTo("2 fresh, 4 stale, 2 waiting");
        assertThat(commit).isEqualTo(new Commit(commit.version(), 7, 5, false));
        assertThat(table.latest().computedColumns().get(0).functionVersion()).isEqualTo("1");

        fixture.advance(Duration.ofDays(1));
        table.cleanup(Duration.ZERO);
        assertThat(Fills.backfill(fixture, job(table, "y", "x"), x -> 10 * x).computedRows())
                .isEqualTo(2);
        assertThat(table.verify().problems()).isEmpty();
    }

    @Test
    void cellsThatWereNeverWrittenAreSoAgainAndACompactionUnderWayCannotBringThemBack() {
        Table table = fixture.create(8);
        table.publish(fixture.stageTenTimesX(table, "y", 1));
        long half = table.latest().version();
        Fills.backfill(fixture, job(table, "y", "x"), x -> 10 * x);
        table.compact();
        table.delete("id = 7");
        Supplier<CompactionReport> late = fixture.executeCompaction(table, CompactionOptions.defaults());
        List<String> files = fixture.paths("data/");

        table.restore(half, List.of("y"));
        late.get();

        assertThat(fixture.paths("data/")).isEqualTo(files);
        for (int round = 0; round < 2; round++) {
            assertThat(byId(table.latest(), "y")).isEqualTo(expected(7, id -> id < 4 ? 10 * id : null));
            assertThat(table.latest().scan().where("y IS NULL").count()).isEqualTo(3);
            assertThat(states(table, "y")).isEqualTo("4 fresh, 3 missing");
            table.compact();
        }
    }

    @Test
    void anInputAndItsReaderComeBackFreshTogetherOrOneAfterTheOther() {
        Table table = fixture.create(4);
        fill(table, "y", "x", "1", x -> 10 * x);
        long good = table.latest().version();
        for (List<List<String>> steps : List.of(List.of(List.of("y", "x")), List.of(List.of("x"), List.of("y")))) {
            fixture.set(table, "x", 9, "id = 1");
            fill(table, "y", "x", "1", x -> 10 * x);

            steps.forEach(columns -> table.restore(good, columns));

            assertThat(byId(table.latest(), "y")).isEqualTo(expected(4, id -> 10 * id));
            assertThat(states(table, "y")).isEqualTo("4 fresh");
        }
    }

    @Test
    void aDroppedColumnComesBackAndADefinitionThatCameLaterGoes() {
        Table table = fixture.create(4);
        fill(table, "y", "id", "1", id -> 10 * id);
        long good = table.latest().version();
        fill(table, "x", "id", "2", id -> -id);
        table.dropColumn("y");
        table.append(fixture.rows(4, 1));
        table.compact();

        table.restore(good, List.of("y", "x"));

        assertThat(byId(table.latest(), "y")).isEqualTo(expected(5, id -> id < 4 ? 10 * id : null));
        assertThat(byId(table.latest(), "x")).isEqualTo(expected(5, id -> id));
        assertThat(table.latest().computedColumns())
                .extracting(ComputedColumn::name)
                .containsExactly("y");
        assertThat(states(table, "y")).isEqualTo("4 fresh, 1 missing");
        assertThatThrownBy(() -> table.restore(1, List.of("y"))).hasMessageContaining("Version 1 has no column 'y'");
        assertThatThrownBy(() -> table.restore(good, List.of("y"))).hasMessageContaining("is another than");
    }

    @Test
    void aColumnIsTakenFromAVersionThatARestoreLeftBehind() {
        Table table = fixture.create(8);
        fixture.set(table, "x", 100, "id = 6");
        long left = table.compact().version();
        table.restore(1);
        table.delete("id = 0");
        TableFixture.compact(table, 5);

        table.restore(left, List.of("x"));

        assertThat(byId(table.latest(), "x")).isEqualTo(expected(8, id -> id == 6 ? 100 : id, 0));
    }

    @Test
    void aDroppedColumnComesBackAsFreshAsItWasUnderASecondFunction() {
        Table table = fixture.create(4);
        fill(table, "y", "x", "1", x -> 10 * x);
        fill(table, "y", "x", "2", x -> -x);
        long good = table.latest().version();
        table.dropColumn("y");

        table.restore(good, List.of("y"));

        assertThat(states(table, "y")).isEqualTo("4 fresh");
    }

    @Test
    void anInputThatComesBackLeavesItsReaderStaleInTheRowsThatCameLater() {
        Table table = fixture.create(4);
        fill(table, "y", "x", "1", x -> 10 * x);
        long good = table.latest().version();
        table.append(fixture.rows(4, 1));
        fill(table, "y", "x", "1", x -> 10 * x);
        table.dropColumn("x");

        table.restore(good, List.of("x", "y"));

        assertThat(byId(table.latest(), "x")).containsEntry(4L, null);
        assertThat(states(table, "y")).isEqualTo("4 fresh, 1 stale");
    }

    @Test
    void aFilterFollowsItsColumnBackFromADrop() {
        Table table = fixture.create(4);
        Fills.backfill(fixture, job(table, "y", "id").where("x < 2"), id -> 10 * id);
        long good = table.latest().version();
        table.dropColumn("x");

        table.restore(good, List.of("x", "y"));

        assertThat(table.latest().computedColumns().get(0).droppedInputs()).isEmpty();
    }

    @Test
    void cellsAreStaleIfTheirVersionHadLostAnInputThatTheTableHasAgain() {
        Table table = fixture.create(4);
        fixture.set(table, "x", 7, "id >= 0");
        fill(table, "y", "x", "1", x -> 10 * x);
        long withoutInput = table.dropColumn("x").version();
        table.restore(1);
        table.update(table.latest().scan().select("id"), List.of("x"), fixture.function(id -> null, "x"));

        table.restore(withoutInput, List.of("y"));

        assertThat(states(table, "y")).isEqualTo("4 stale");
    }

    @Test
    void historyHasThePresentNameOfARenamedColumn() {
        Table table = fixture.create(4);
        fixture.set(table, "x", 9, "id = 1");
        table.renameColumn("x", "body");

        table.restore(1, List.of("body"));

        assertThat(table.history().findFirst().orElseThrow().changes().get(0).detail())
                .isEqualTo("body from version 1");
    }
}
