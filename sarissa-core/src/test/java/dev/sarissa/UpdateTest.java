package dev.sarissa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An update reads ahead across fragments, and must still tell their rows apart. */
class UpdateTest {
    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    @Test
    void valuesGoToTheirRowsUpToTheLimit() {
        Table table = fixture.create(400);
        var expected = Longs.byId(table.latest(), "x");
        expected.replaceAll((id, x) -> id >= 2 && id < 303 && (id < 9 || id > 30) ? Long.valueOf(-id) : x);

        Scan rows = table.latest().scan().select("id").where("id >= 2 AND (id < 9 OR id > 30)");
        Commit commit = table.update(rows.limit(279), List.of("x"), fixture.function(id -> -id, "x"));

        assertThat(commit.rows()).isEqualTo(279);
        assertThat(Longs.byId(table.latest(), "x")).isEqualTo(expected);
    }

    @Test
    void aFailureNamesItsFragmentAndLeavesNoFile() {
        Table table = fixture.create(400);
        List<String> files = fixture.paths("data/");
        BatchFunction failing = fixture.function(id -> 1 / (id - 202), "x");

        assertThatThrownBy(() -> table.update(table.latest().scan().select("id"), List.of("x"), failing))
                .isInstanceOfSatisfying(
                        FunctionFailedException.class,
                        failure -> assertThat(failure.fragmentId()).isEqualTo(202 / TableFixture.FRAGMENT_ROWS));
        assertThat(fixture.paths("data/")).isEqualTo(files);
    }
}
