package dev.sarissa;

import static dev.sarissa.testing.Longs.byId;
import static dev.sarissa.testing.Longs.expected;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.testing.TableFixture;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A column replacement is an edit whose values count as computed: it meets other writers as a job's publish does. */
class ReplaceColumnTest {
    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    private Commit replaceX(Table table, Snapshot read, long value, long... fragmentIds) {
        Map<Long, ArrowReader> values = new HashMap<>();
        for (long id : fragmentIds) {
            values.put(id, fixture.reader(TableFixture.FRAGMENT_ROWS, row -> value, "x"));
        }
        return table.replaceColumn(read, "x", values);
    }

    @Test
    void anUpdateSinceTheReadKeepsItsCellsOnEitherSideOfACompaction() {
        Table table = fixture.create(8);
        Snapshot read = table.latest();
        fixture.set(table, "x", 1, "id = 1");
        TableFixture.compact(table, 100);
        fixture.set(table, "x", 6, "id = 6");

        assertThat(replaceX(table, read, -1, 0, 1).rows()).isEqualTo(6);
        assertThat(byId(table.latest(), "x")).isEqualTo(expected(8, id -> id == 1 || id == 6 ? id : -1));
        assertThat(table.history().findFirst().orElseThrow().changes())
                .containsExactly(new Version.Change("publish", "x", 6, 1));
    }

    @Test
    void anotherPublishIsAConflictOnlyWhileItsValuesWouldBeOverwritten() {
        Table table = fixture.create(8);
        Snapshot read = table.latest();
        replaceX(table, read, -1, 0);
        TableFixture.compact(table, 100);
        table.delete("id < 2");
        fixture.set(table, "x", 2, "id = 2");

        assertThatThrownBy(() -> replaceX(table, read, -2, 0, 1))
                .isInstanceOf(ConflictException.class)
                .hasMessageContaining("a column replacement has since written 'x'");
        fixture.set(table, "x", 3, "id = 3");
        assertThat(replaceX(table, read, -2, 0, 1).rows()).isEqualTo(4);
        assertThat(byId(table.latest(), "x")).isEqualTo(expected(8, id -> id < 4 ? id : -2, 0, 1));
    }

    @Test
    void badValuesLeaveNoFile() {
        Table table = fixture.create(12);
        table.delete("id = 9");
        List<String> files = fixture.paths("data/");

        assertThatThrownBy(() -> replaceX(table, table.latest(), -1, 0, 2))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("Fragment 2 needs values for 3 rows");
        assertThatThrownBy(() -> replaceX(table, table.latest(), -1, 0, 3))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("no rows in a fragment 3");
        assertThat(fixture.paths("data/")).isEqualTo(files);
    }
}
