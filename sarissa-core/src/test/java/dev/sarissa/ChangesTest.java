package dev.sarissa;

import static dev.sarissa.testing.Fills.job;
import static dev.sarissa.testing.Longs.expected;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.internal.storage.MemoryStore;
import dev.sarissa.testing.Fills;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import dev.sarissa.types.Batches;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ChangesTest {
    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    /** Each change as its kind and values, without its row id. */
    private static List<String> lines(ArrowReader reader) {
        List<String> lines = new ArrayList<>();
        Batches.drain(
                reader,
                batch -> IntStream.range(0, batch.getRowCount())
                        .forEach(
                                row -> lines.add(batch.getVector(Changes.CHANGE).getObject(row) + " "
                                        + batch.getFieldVectors().stream()
                                                .limit(batch.getFieldVectors().size() - 2L)
                                                .map(vector -> vector.getObject(row))
                                                .toList())));
        return lines;
    }

    @Test
    void onlyTheNetChangesShowThroughCompactionsAndACleanup() {
        Table table = fixture.create(12);
        table.tag("start", 1);
        fixture.set(table, "x", 100, "id IN (1, 2, 5)");
        table.append(fixture.rows(20, 2));
        TableFixture.compact(table, 8);
        fixture.set(table, "x", 2, "id = 2");
        table.delete("id IN (5, 9, 21)");
        table.compact();
        long last = table.latest().version();
        List<String> expected = List.of("delete [5, 5]", "delete [9, 9]", "update [1, 100]", "insert [20, 20]");

        assertThat(lines(table.changes(1).read())).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(lines(table.changes(last - 1, last).read())).isEmpty();
        fixture.advance(Duration.ofDays(1));
        table.cleanup(Duration.ZERO);
        assertThat(table.changes(1)
                        .parts(1)
                        .flatMap(part -> lines(TableFixture.copy(part).read(fixture.session())).stream()))
                .containsExactlyInAnyOrderElementsOf(expected);
        assertThatThrownBy(() -> table.changes(2)).isInstanceOf(NotFoundException.class);
        assertThatThrownBy(() -> table.changes(last, 1)).isInstanceOf(InvalidInputException.class);
    }

    @Test
    void selectingKeepsTheRowsAndWatchingNarrowsThem() {
        Table table = fixture.create(3);
        Fills.backfill(fixture, job(table, "y", "x"), x -> x == 0 ? null : x);
        fixture.set(table, "x", 7, "id = 2");

        assertThat(lines(table.changes(1).select(List.of("id")).read())).containsExactly("update [1]", "update [2]");
        assertThat(lines(table.changes(1).changedIn(List.of("x")).read())).containsExactly("update [2, 7, 2]");
    }

    @Test
    void rowsKeepTheirIdentityAcrossARestoreOfAnotherCompaction() {
        Table table = fixture.create(12);
        table.delete("id = 0");
        TableFixture.compact(table, 6);
        fixture.set(table, "x", 100, "id = 3");
        table.append(fixture.rows(20, 1));
        table.addColumn(Longs.field("y"));
        long left = table.latest().version();
        table.restore(1);
        assertThat(table.changes(left).summary())
                .isEqualTo(new Changes.Summary(12, 12, List.of(), List.of("y"), Map.of(), List.of("x")));
        table.delete("id = 7");
        table.compact();

        assertThat(lines(table.changes(left).read()))
                .containsExactlyInAnyOrder("insert [0, 0]", "update [3, 3]", "delete [7, 7]", "delete [20, 20]");
    }

    @Test
    void aCompactionOfEverythingAddsLittleToWhatIsRead() {
        List<Long> reads = Stream.of(40, 4000)
                .map(rows -> {
                    Session writer = fixture.session(new MemoryStore("memory://" + rows));
                    Table table = writer.createTable(
                            "memory://" + rows,
                            fixture.rows(0, rows),
                            TableOptions.defaults(),
                            TableFixture.SMALL_FRAGMENTS);
                    fixture.set(table, "x", -1, "id = 5");
                    TableFixture.compact(table, 16);
                    long before = writer.io().reads();
                    assertThat(lines(table.changes(1).read())).containsExactly("update [5, -1]");
                    assertThat(table.changes(1).parts(1)).hasSize(1);
                    return writer.io().reads() - before;
                })
                .toList();

        assertThat(reads.get(1)).isLessThanOrEqualTo(reads.get(0) + 4);
    }

    @Test
    void aMergeDoesNotWriteItsKey() {
        Table table = fixture.create(8);
        long patched = fixture.set(table, "id", 70, "id = 7").version();
        long merged = table.merge(fixture.given("id, x", "1, 10", "9, 9"), MergeOptions.on("id"))
                .version();
        assertThat(table.changes(patched).summary().columnsWritten()).containsExactly("x");
        table.compact();
        assertThat(table.changes(patched).summary().columnsWritten()).containsExactly("x");

        table.restore(patched);
        assertThat(table.changes(merged).summary().columnsWritten()).containsExactly("x");
        fixture.set(table, "id", 60, "id = 6");
        assertThat(table.changes(merged).summary().columnsWritten()).containsExactly("id", "x");
    }
}
