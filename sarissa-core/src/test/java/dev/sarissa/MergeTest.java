package dev.sarissa;

import static dev.sarissa.testing.Fills.job;
import static dev.sarissa.testing.Fills.states;
import static dev.sarissa.testing.Longs.byId;
import static dev.sarissa.testing.Longs.expected;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.MergeOptions.WhenMatched;
import dev.sarissa.MergeOptions.WhenNotMatched;
import dev.sarissa.internal.storage.Faults;
import dev.sarissa.testing.Fills;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import dev.sarissa.work.RowEditor;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MergeTest {
    private static final MergeOptions BY_ID = MergeOptions.on("id");

    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    private static String counts(MergeReport report) {
        return "%d updated, %d inserted, %d deleted, %d unchanged, %d unmatched"
                .formatted(
                        report.updated(), report.inserted(), report.deleted(), report.unchanged(), report.unmatched());
    }

    /** A handle whose first data file lets another change land before the merge can. */
    private Table racing(Runnable rival) {
        AtomicBoolean done = new AtomicBoolean();
        return fixture.open((operation, path) -> {
            if (operation == Faults.Operation.PUT && path.startsWith("data/") && !done.getAndSet(true)) {
                rival.run();
            }
            return Faults.Fault.NONE;
        });
    }

    @Test
    void anUpsertWritesOnlyTheCellsThatDifferInOneVersion() {
        Table table = fixture.create(8);
        Fills.backfill(fixture, job(table, "y", "x"), x -> 10 * x);
        long before = table.latest().version();

        MergeReport report = table.merge(fixture.given("x, id", "70, 7", "2, 2", "null, 3", "200, 20"), BY_ID);

        assertThat(counts(report)).isEqualTo("2 updated, 1 inserted, 0 deleted, 1 unchanged, 0 unmatched");
        assertThat(report.version()).isEqualTo(before + 1);
        assertThat(report.staleCells()).isEqualTo(2);
        assertThat(byId(table.latest(), "x"))
                .containsEntry(7L, 70L)
                .containsEntry(3L, null)
                .containsEntry(20L, 200L)
                .hasSize(9);
        assertThat(states(table, "y")).isEqualTo("6 fresh, 1 missing, 2 stale");

        List<String> files = fixture.paths("");
        MergeReport again = table.merge(fixture.given("x, id", "70, 7", "2, 2", "null, 3", "200, 20"), BY_ID);
        assertThat(counts(again)).isEqualTo("0 updated, 0 inserted, 0 deleted, 4 unchanged, 0 unmatched");
        assertThat(fixture.paths("")).isEqualTo(files);
    }

    @Test
    void aKeyFromTheSessionAppliesOnceAndMakesNoVersionForNothing() {
        Table table = fixture.create(8);
        Table keyed = table.withKey(fixture.session().newKey());
        long version = keyed.merge(fixture.given("x, id", "70, 7"), BY_ID).version();

        assertThat(keyed.merge(fixture.given("x, id", "70, 7"), BY_ID).repeated())
                .isTrue();
        table.withKey(fixture.session().newKey()).merge(fixture.given("x, id", "70, 7"), BY_ID);
        assertThat(table.latest().version()).isEqualTo(version);
    }

    @Test
    void aNullLeavesAComputedCellAndAValueCorrectsIt() {
        Table table = fixture.create(4);
        Fills.backfill(fixture, job(table, "y", "x"), x -> 10 * x);

        table.merge(fixture.given("id, x, y", "0, 0, null", "1, 5, null", "2, 6, 7", "9, 9, null"), BY_ID);

        assertThat(byId(table.latest(), "y").values()).containsExactly(0L, 10L, 7L, 30L, null);
        assertThat(states(table, "y")).isEqualTo("3 fresh, 1 missing, 1 stale");
    }

    @Test
    void deletingByKeysTakesEveryMatchIgnoresOtherColumnsAndInsertsNothing() {
        Table table = fixture.create(6);
        table.append(fixture.given("id, x", "1, 1", "null, 1"));

        MergeReport report = table.merge(
                fixture.given("score, id", "5, 1", "5, 4", "5, 99"), BY_ID.withWhenMatched(WhenMatched.DELETE));

        assertThat(counts(report)).isEqualTo("0 updated, 0 inserted, 3 deleted, 0 unchanged, 1 unmatched");
        assertThat(Longs.values(table.latest().scan().select("id"))).containsExactly(0L, 2L, 3L, 5L, null);
    }

    @Test
    void keysOfSeveralColumnsMatchTogetherAndRowIdsServeAsKeys() {
        Table table = fixture.create(4);

        MergeReport report = table.merge(fixture.given("id, x", "1, 1", "1, 2"), MergeOptions.on("id", "x"));
        table.compact();
        table.merge(fixture.given("_rowid, x", "2, 22", "77, 0"), MergeOptions.on(Scan.ROW_ID));

        assertThat(counts(report)).isEqualTo("0 updated, 1 inserted, 0 deleted, 1 unchanged, 0 unmatched");
        assertThat(Longs.values(table.latest().scan().select("x"))).containsExactly(0L, 1L, 22L, 3L, 2L);
    }

    /** Each row is then a chunk of its own, and each key takes many partitions, so there are a hundred million pairs of the two. */
    @Test
    void aMergeWithNextToNoMemoryHoldsOnlyWhatMatches() {
        Table table = fixture.create(4);

        MergeReport report = table.merge(fixture.rows(2, 2000), BY_ID.withMemoryBytes(1));

        assertThat(counts(report)).isEqualTo("0 updated, 1998 inserted, 0 deleted, 2 unchanged, 0 unmatched");
    }

    @Test
    void badRowsAreRefusedByNumberAndLeaveNothing() {
        Table table = fixture.create(4);
        List<String> files = fixture.paths("");

        for (MergeOptions options : List.of(BY_ID, BY_ID.withMemoryBytes(16))) {
            assertThatThrownBy(() -> table.merge(fixture.given("id, x", "1, 0", "7, 0", "8, 0", "7, 1"), options))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContainingAll("Rows 1 and 3", "id = 7");
            assertThatThrownBy(() -> table.merge(fixture.given("id, x", "1, 0", "9, 0", "null, 0"), options))
                    .hasMessageContaining("'id' is null in row 2");
        }
        assertThatThrownBy(() -> table.merge(fixture.given("id, z", "1, 0"), BY_ID))
                .hasMessageContainingAll("'z'", "add_columns");
        assertThatThrownBy(() -> table.merge(fixture.given("x", "1"), BY_ID))
                .hasMessageContaining("lacks the key column 'id'");
        assertThat(fixture.paths("")).isEqualTo(files);
    }

    @Test
    void aColumnIsAttachedBesideABackfillACompactionAndAnotherNewColumn() {
        Table table = fixture.create(8);
        Table merging = racing(() -> {
            Fills.backfill(fixture, job(table, "y", "x"), x -> 10 * x);
            table.compact();
        });
        long before = table.latest().version();

        MergeReport report = merging.merge(
                fixture.given("id, label", "6, 1", "1, 2", "2, null", "50, 3"),
                BY_ID.withAddColumns(true).withWhenNotMatched(WhenNotMatched.INSERT));

        assertThat(counts(report)).isEqualTo("2 updated, 1 inserted, 0 deleted, 1 unchanged, 0 unmatched");
        assertThat(report.version()).isEqualTo(before + 3);
        assertThat(byId(table.latest(), "label").values())
                .containsExactly(null, 2L, null, null, null, null, 1L, null, 3L);
        assertThat(byId(table.latest(), "y").headMap(8L)).isEqualTo(expected(8, id -> 10 * id));
        assertThat(byId(table.latest(), "y")).containsEntry(50L, null);
    }

    @Test
    void aKeyThatComesMeanwhileIsJoinedAgainAndNoFileIsLeft() {
        Table table = fixture.create(4);
        List<Runnable> rivals = List.of(
                () -> table.merge(fixture.given("id, x", "10, 0"), BY_ID),
                () -> table.append(fixture.given("id, x", "11, 0")),
                () -> fixture.set(table, "id", 12, "id = 0"),
                () -> {
                    table.append(fixture.given("id, x", "13, 0"));
                    table.compact();
                });
        for (int i = 0; i < rivals.size(); i++) {
            MergeReport report = racing(rivals.get(i)).merge(fixture.given("id, x", (10 + i) + ", 5"), BY_ID);

            assertThat(counts(report)).isEqualTo("1 updated, 0 inserted, 0 deleted, 0 unchanged, 0 unmatched");
            assertThat(byId(table.latest(), "x")).containsEntry(10L + i, 5L);
        }
        assertThat(fixture.paths("data/")).hasSize(1 + 5 + 4);
    }

    /** Deletes a row and appends its values in one commit, as Spark does to change a cluster value. */
    private void move(Table table, long id) {
        Snapshot read = table.latest();
        long address = Longs.values(read.scan().where("id = " + id).select(Scan.ROW_ADDRESS))
                .get(0);
        try (RowEditor.Sink edits = table.editor(read).open(fixture.session())) {
            edits.delete(address);
            table.edit(read, List.of("id", "x"), List.of(edits.finish()), written(table, id));
        }
    }

    private List<NewFragment> written(Table table, long id) {
        return table.writer(WriteOptions.defaults()).write(fixture.session(), fixture.rows(id, 1));
    }

    @Test
    void aRowThatIsReplacedMeanwhileIsJoinedAgain() {
        Table table = fixture.create(4);

        racing(() -> move(table, 1)).merge(fixture.given("id, x", "1, 10"), BY_ID);
        racing(() -> {
                    move(table, 2);
                    table.compact();
                })
                .merge(fixture.given("id, x", "2, 20", "4, 40"), BY_ID);

        assertThat(byId(table.latest(), "x").values()).containsExactly(0L, 10L, 20L, 3L, 40L);
    }

    @Test
    void aJoinThatDeletesAReplacedRowConflicts() {
        Table table = fixture.create(4);
        Snapshot read = table.latest();
        move(table, 1);

        try (RowEditor.Sink edits = table.editor(read).open(fixture.session())) {
            edits.delete(Longs.values(read.scan().select(Scan.ROW_ADDRESS)).get(1));
            List<RowEditor.Result> results = List.of(edits.finish());
            assertThatThrownBy(() -> table.edit(read, List.of("id"), results, List.of(), List.of("id"), List.of()))
                    .isInstanceOf(ConflictException.class)
                    .hasMessageContaining("has been replaced");
        }
    }

    @Test
    void aRowThatIsOnlyDeletedMeanwhileCostsNoSecondJoin() {
        Table table = fixture.create(4);

        MergeReport report = racing(() -> {
                    table.delete("id = 1");
                    table.append(fixture.rows(9, 1));
                })
                .merge(fixture.given("id, x", "1, 10", "2, 20"), BY_ID);

        assertThat(counts(report)).startsWith("2 updated, 0 inserted");
        assertThat(byId(table.latest(), "x").values()).containsExactly(0L, 20L, 3L, 9L);
    }

    @Test
    void aJoinWhoseKeyIsDroppedMeanwhileConflicts() {
        Table table = fixture.create(4);
        Snapshot read = table.latest();
        List<NewFragment> rows = written(table, 9);
        table.dropColumn("id");

        assertThatThrownBy(() -> table.edit(read, List.of(), List.of(), rows, List.of("id"), List.of()))
                .isInstanceOf(ConflictException.class)
                .hasMessageContaining("'id', which was dropped");
    }

    @Test
    void twoMergesNeverEachWriteHalfOfARow() {
        Table table = fixture.create(1);
        table.addColumn(Longs.field("y"));

        racing(() -> table.merge(fixture.given("id, x, y", "0, 0, 1"), BY_ID))
                .merge(fixture.given("id, x, y", "0, 1, null"), BY_ID);

        assertThat(Longs.rows(table.latest().scan())).containsExactly(Arrays.asList(0L, 1L, null));
    }

    @Test
    void racingMergesLeaveOneRowForAKey() {
        fixture.create(4);
        List<CompletableFuture<MergeReport>> merges = IntStream.range(0, 8)
                .mapToObj(writer -> {
                    Table own = fixture.open();
                    ArrowReader rows = fixture.given(
                            "id, x",
                            IntStream.range(writer, writer + 20)
                                    .mapToObj(id -> id + ", " + (100 + writer))
                                    .toArray(String[]::new));
                    return CompletableFuture.supplyAsync(
                            () -> own.merge(rows, BY_ID), task -> new Thread(task).start());
                })
                .toList();

        assertThat(merges.stream().mapToLong(merge -> merge.join().inserted()).sum())
                .isEqualTo(23);
        assertThat(byId(fixture.open().latest(), "x")).hasSize(27);
    }

    @Test
    void aRepeatUnderAKeySaysSoAndOneThatWasUndoneIsRefused() {
        Table table = fixture.create(4);
        MergeReport first = table.withKey("m").merge(fixture.given("id, x", "1, 9", "2, 2", "8, 8"), BY_ID);
        Commit append = table.withKey("a").append(fixture.rows(20, 2));

        MergeReport repeat = fixture.open().withKey("m").merge(fixture.given("id, x"), BY_ID);
        assertThat(List.of(first.repeated(), append.repeated(), repeat.repeated()))
                .containsExactly(false, false, true);
        assertThat(counts(repeat)).isEqualTo(counts(first));

        table.withKey("r").restore(first.version());
        assertThatThrownBy(() -> table.withKey("a").append(fixture.rows(30, 3)))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("a restore has undone");
        assertThat(table.withKey("m").merge(fixture.given("id, x"), BY_ID).repeated())
                .isTrue();
        assertThat(table.withKey("r").restore(first.version()).repeated()).isTrue();

        table.restore(append.version());
        assertThat(table.withKey("a").append(fixture.rows(30, 3))).isEqualTo(new Commit(append.version(), 2, 0, true));
    }

    @Test
    void aFewKeysReadOnlyTheFragmentsThatMayHaveThem() {
        fixture.create(400);
        Set<String> read = ConcurrentHashMap.newKeySet();
        Table table = fixture.open((operation, path) -> {
            if (operation == Faults.Operation.READ && path.startsWith("data/")) {
                read.add(path);
            }
            return Faults.Fault.NONE;
        });

        assertThat(table.merge(fixture.given("id, x", "5, 0", "390, 0"), BY_ID).updated())
                .isEqualTo(2);
        assertThat(read).hasSize(2);
    }
}
