package dev.sarissa;

import static dev.sarissa.testing.Longs.byId;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import dev.sarissa.work.RowEditor;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A row that moves to another cluster is deleted and inserted, which a change that read it earlier must not take for its end. */
class MovedRowsTest {
    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    private Table table;
    private Snapshot read;

    @BeforeEach
    void create() {
        table = fixture.session()
                .createTable(
                        TableFixture.LOCATION,
                        fixture.given("id, part, x", "0, 0, 0", "1, 0, 1", "2, 0, 2", "3, 0, 3", "4, 1, 4"),
                        TableFixture.TINY_NODES.withClusterColumns(List.of("part")),
                        TableFixture.SMALL_FRAGMENTS);
        read = table.latest();
    }

    private void move(long id) {
        Snapshot now = table.latest();
        List<NewFragment> rows = table.writer(WriteOptions.defaults())
                .write(fixture.session(), fixture.given("id, part, x", id + ", 9, " + id));
        try (RowEditor.Sink edits = table.editor(now).open(fixture.session())) {
            Longs.values(now.scan().where("id = " + id).select(Scan.ROW_ADDRESS))
                    .forEach(edits::delete);
            table.edit(
                    now,
                    List.of("id", "x"),
                    List.of(edits.finish()),
                    List.of(rows.get(0).moved()));
        }
    }

    private void assertConflicts(long id) {
        assertThatThrownBy(() -> table.delete(read.scan().where("id = " + id)))
                .isInstanceOf(ConflictException.class)
                .hasMessageContaining("another cluster");
        assertThatThrownBy(() -> fixture.set(table, read, "x", -1, "id <= " + id))
                .isInstanceOf(ConflictException.class)
                .hasMessageContaining("another cluster");
        assertThat(byId(table.latest(), "x")).containsEntry(id, id).doesNotContainValue(-1L);
    }

    @Test
    void anUpdateOrADeleteOfAMovedRowConflicts() {
        move(1);
        move(2);
        move(4);
        table.cleanup(Duration.ofDays(1));

        assertConflicts(1);
        assertConflicts(4);
        table.compact();
        assertConflicts(1);
        assertConflicts(4);
    }

    @Test
    void itConflictsWhereverCompactionsHadTakenTheRow() {
        table.delete("id = 0");
        table.compact();
        table.delete("id = 3");
        Supplier<CompactionReport> late = fixture.executeCompaction(table, CompactionOptions.defaults());
        move(1);
        late.get();

        assertConflicts(1);
    }

    @Test
    void aRowThatWasOnlyDeletedIsLeftOut() {
        move(1);
        table.delete("id = 2");

        assertThat(table.delete(read.scan().where("id IN (2, 3)")).rows()).isOne();
        assertThat(fixture.set(table, read, "x", -1, "id IN (0, 2)").rows()).isOne();
        assertThat(table.delete("id = 1").rows()).isOne();
    }

    @Test
    void aMoveWritesNoCell() {
        move(1);

        assertThat(table.changes(read.version()).summary().columnsWritten()).isEmpty();
        assertThat(Longs.values(table.latest().scan().where("part = 0").select("id")))
                .containsExactly(0L, 2L, 3L);
        assertThat(table.verify().problems()).isEmpty();
        assertThat(table.purge(PurgeOptions.defaults().withOlderThan(Duration.ZERO))
                        .heldBy())
                .isEmpty();
        assertThat(table.verify().problems()).isEmpty();
    }
}
