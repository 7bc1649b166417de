package dev.sarissa;

import static dev.sarissa.testing.TableFixture.LOCATION;
import static dev.sarissa.testing.TableFixture.SMALL_FRAGMENTS;
import static dev.sarissa.testing.TableFixture.copy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.storage.Faults;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import dev.sarissa.work.NewTable;
import dev.sarissa.work.RowEditor;
import dev.sarissa.work.WorkerPool;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Work that other machines do, for a driver to commit. */
class WorkersTest {
    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    private static long address(long id) {
        return Fragment.address(id / TableFixture.FRAGMENT_ROWS, (int) id % TableFixture.FRAGMENT_ROWS);
    }

    private static long[] addresses(long... ids) {
        return LongStream.of(ids).map(WorkersTest::address).toArray();
    }

    /** A column that holds each id's negation. */
    private static VectorSchemaRoot negated(Session session, String column, long... ids) {
        VectorSchemaRoot batch = VectorSchemaRoot.create(Longs.schema(column), session.allocator());
        for (int row = 0; row < ids.length; row++) {
            ((BigIntVector) batch.getVector(0)).setSafe(row, -ids[row]);
        }
        batch.setRowCount(ids.length);
        return batch;
    }

    private RowEditor.Result edit(RowEditor editor, long[] deleted, long[] assigned, String... columns) {
        Session worker = fixture.session();
        try (RowEditor.Sink sink = copy(editor).open(worker)) {
            LongStream.of(addresses(deleted)).forEach(sink::delete);
            for (String column : columns) {
                try (VectorSchemaRoot values = negated(worker, column, assigned)) {
                    sink.assign(addresses(assigned), values.getVector(0));
                }
            }
            RowEditor.Result result = copy(sink.finish());
            assertThat(worker.io().reads()).isZero();
            return result;
        }
    }

    private List<NewFragment> write(FragmentWriter writer, ArrowReader rows) throws IOException {
        try (rows) {
            return copy(writer).write(fixture.session(), rows);
        }
    }

    @Test
    void anEditFollowsItsRowsAndIsOneCommit() throws IOException {
        Table table = fixture.create(12);
        table.addColumn(Longs.field("y"));
        Snapshot read = table.latest();
        List<RowEditor.Result> edits = List.of(
                edit(table.editor(read), new long[] {0}, new long[] {9, 2, 3, 1}, "x", "y"),
                edit(table.editor(read), new long[] {11}, new long[] {5}, "y"));
        List<NewFragment> inserted = write(table.writer(SMALL_FRAGMENTS), fixture.rows(12, 1));
        fixture.set(table, "x", 7, "id = 6");
        table.delete("id = 3");
        TableFixture.compact(table, 100);
        long before = table.latest().version();

        assertThat(table.edit(read, List.of("id", "x"), edits, inserted)).isEqualTo(new Commit(before + 1, 7));
        Set<Long> assigned = Set.of(1L, 2L, 5L, 9L);
        assertThat(Longs.byId(table.latest(), "y"))
                .isEqualTo(Longs.expected(13, id -> assigned.contains(id) ? -id : null, 0, 3, 11));
        assertThat(Longs.byId(table.latest(), "x")).containsEntry(9L, -9L).containsEntry(6L, 7L);
        assertThat(table.verify().problems()).isEmpty();
    }

    @Test
    void anEditConflictsOnItsInputsAndOnRowsThatItReplaces() throws IOException {
        Table table = fixture.create(8);
        Snapshot read = table.latest();
        List<RowEditor.Result> edits = List.of(edit(table.editor(read), new long[] {1, 2}, new long[0]));
        fixture.set(table, "x", 7, "id = 1");
        table.delete("id = 2");
        List<NewFragment> inserted = write(table.writer(SMALL_FRAGMENTS), fixture.rows(8, 1));

        assertThatThrownBy(() -> table.edit(read, List.of("x"), edits, List.of()))
                .isInstanceOf(ConflictException.class)
                .hasMessageContaining("'x'");
        assertThatThrownBy(() -> table.edit(read, List.of(), edits, inserted))
                .isInstanceOf(ConflictException.class)
                .hasMessageContaining("were deleted");
        assertThatThrownBy(() -> table.edit(table.latest(), List.of(), edits, List.of()))
                .hasMessageContaining("made for version");
        List<RowEditor.Result> beyond = List.of(edit(table.editor(read), new long[] {8}, new long[0]));
        assertThatThrownBy(() -> table.edit(read, List.of(), beyond, List.of()))
                .hasMessageContaining("no row at offset 0 of fragment 2");
        assertThat(table.edit(read, List.of("id"), edits, List.of()).rows()).isEqualTo(1);
    }

    @Test
    void anEditorThatHasLostAddressesTakesNothingMore() {
        Table table = fixture.create(1);
        AtomicBoolean diskFull = new AtomicBoolean(true);
        Session worker = fixture.session((operation, path) -> diskFull.get() ? Faults.Fault.FAIL : Faults.Fault.NONE);
        // The first run is too scattered to be inline, and the last address ends it.
        long[] addresses = LongStream.concat(LongStream.range(0, 500).map(i -> 3 * i), LongStream.of(1))
                .toArray();
        try (RowEditor.Sink sink = table.editor(table.latest()).open(worker);
                VectorSchemaRoot values = negated(worker, "x", addresses)) {
            assertThatThrownBy(() -> sink.assign(addresses, values.getVector(0)))
                    .isInstanceOf(StorageException.class);
            diskFull.set(false);

            assertThatThrownBy(() -> sink.assign(addresses, values.getVector(0)))
                    .isInstanceOf(IllegalStateException.class);
            assertThatThrownBy(sink::finish).isInstanceOf(IllegalStateException.class);
        }
        assertThat(fixture.paths("data/")).hasSize(1);
    }

    @Test
    void anEditorRefusesImpossibleAddressesAndEditsAfterItsFinish() {
        Table table = fixture.create(4);
        Session worker = fixture.session();
        Snapshot read = table.latest();
        try (RowEditor.Sink sink = table.editor(read).open(worker);
                VectorSchemaRoot values = negated(worker, "x", 1)) {
            assertThatThrownBy(() -> sink.delete(RowMap.DELETED))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining("no row at offset 4294967295");
            assertThatThrownBy(() -> sink.assign(new long[] {1L << 31}, values.getVector(0)))
                    .isInstanceOf(InvalidInputException.class);
            sink.delete(address(2));
            RowEditor.Result result = sink.finish();

            assertThatThrownBy(() -> sink.delete(address(3))).isInstanceOf(IllegalStateException.class);
            assertThatThrownBy(() -> sink.assign(addresses(1), values.getVector(0)))
                    .isInstanceOf(IllegalStateException.class);
            assertThat(table.edit(read, List.of(), List.of(result), List.of()).rows())
                    .isEqualTo(1);
        }
    }

    @Test
    void aPreparedTableExistsOnlyOnceItIsCommitted() throws IOException {
        Session session = fixture.session();
        NewTable table = session.prepareTable(LOCATION, Longs.schema("id", "x"), TableOptions.defaults());
        FragmentWriter writer = table.writer(SMALL_FRAGMENTS);
        writer.discard(session, write(writer, fixture.rows(0, 6)));
        assertThat(fixture.paths("data/")).isEmpty();

        List<NewFragment> rows = write(writer, fixture.rows(0, 6));
        assertThat(session.exists(LOCATION)).isFalse();
        assertThat(table.commit(rows)).isEqualTo(new Commit(1, 6));
        assertThatThrownBy(() -> table.commit(rows)).hasMessageContaining("once");
        assertThat(fixture.open().verify().problems()).isEmpty();
    }

    @Test
    void aReplacementHasNewColumnsAndCanBeUndone() throws IOException {
        Table table = fixture.create(8);
        fixture.set(table, "x", 7, "id = 1");
        Snapshot before = table.latest();
        List<NewFragment> late = write(table.writer(SMALL_FRAGMENTS), fixture.rows(8, 1));
        NewTable replacement = table.prepareReplacement(
                Longs.schema("x", "part"), TableOptions.defaults().withClusterColumns(List.of("part")));
        replacement.commit(write(replacement.writer(SMALL_FRAGMENTS), fixture.reader(4, row -> row % 2L, "x", "part")));

        assertThat(Longs.values(table.latest().scan().select("x"))).containsExactly(0L, 0L, 1L, 1L);
        assertThat(table.latest().scan().where("part = 1").explain().fragmentsScanned())
                .isEqualTo(1);
        assertThatThrownBy(() -> table.append(late)).isInstanceOf(ConflictException.class);

        table.restore(before.version());
        assertThat(Longs.rows(table.latest().scan())).isEqualTo(Longs.rows(before.scan()));
        table.append(write(table.writer(SMALL_FRAGMENTS), fixture.rows(8, 1)));
        assertThat(table.verify().problems()).isEmpty();

        NewTable overtaken = table.prepareReplacement(Longs.schema("z"), TableOptions.defaults());
        table.addColumn(Longs.field("y"));
        assertThatThrownBy(() -> overtaken.commit(List.of())).isInstanceOf(ConflictException.class);
    }

    @Test
    void valuesStagedByAddressAreCarriedAndChecked() {
        Table table = fixture.create(12);
        Snapshot read = table.latest();
        fixture.set(table, "x", 7, "id = 5");
        TableFixture.compact(table, 100);
        Job job = table.job("j").on(read).reads("x").writes(Longs.field("y")).begin();

        Session worker = fixture.session();
        long[] ids = {9, 2, 3, 4, 5, 1};
        try (JobStager.Sink sink = copy(job.stager(read)).open(worker);
                VectorSchemaRoot values = negated(worker, "y", ids)) {
            sink.write(addresses(ids), values);
            sink.flush();
            assertThatThrownBy(() -> sink.write(addresses(12, 13, 14, 15, 16, 17), values))
                    .hasMessageContaining("no row at offset 3 of fragment 3");
            assertThatThrownBy(() -> sink.write(addresses(0), values)).hasMessageContaining("one for each");
        }
        assertThat(worker.io().reads() + worker.io().lists()).isZero();

        assertThat(Longs.values(job.remaining().scan().select("id"))).containsExactly(0L, 5L, 6L, 7L, 8L, 10L, 11L);
        assertThat(table.publish(job).rows()).isEqualTo(5);
        Set<Long> staged = Set.of(1L, 2L, 3L, 4L, 9L);
        assertThat(Longs.byId(table.latest(), "y"))
                .isEqualTo(Longs.expected(12, id -> staged.contains(id) ? -id : null));
    }

    @Test
    void workersCompactAGroupToEachCommitUnlessThereIsAKey() {
        Table table = fixture.create(24);
        Session worker = fixture.session();
        List<Integer> groups = new ArrayList<>();
        WorkerPool pool = new WorkerPool() {
            @Override
            public int parallelism() {
                return 1;
            }

            @Override
            public List<Result> execute(List<Task> tasks) {
                groups.add(tasks.size());
                return tasks.stream()
                        .map(task -> copy(copy(task).execute(worker)))
                        .toList();
            }
        };
        CompactionOptions options = CompactionOptions.defaults().withTargetRows(8);

        assertThat(table.compaction(options.withTasksPerCommit(2)).run(pool))
                .isEqualTo(new CompactionReport(3, 3, 6, 3));
        table.delete("id IN (0, 8, 16)");
        for (int repeats = 0; repeats < 2; repeats++) {
            assertThat(table.withKey("k")
                            .compaction(options.withTasksPerCommit(2))
                            .run(pool))
                    .isEqualTo(new CompactionReport(5, 3, 3, 3));
        }
        assertThat(table.compaction(options).run(pool)).isEqualTo(new CompactionReport(5, 0, 0, 0));
        assertThat(groups).containsExactly(2, 1, 2, 1);
        assertThat(Longs.values(table.latest().scan().select("id"))).hasSize(21).isSorted();
    }

    @Test
    void workersBuildAnIndex() {
        Table table = fixture.create(12);
        Session worker = fixture.session();
        Function<Integer, WorkerPool> keeping = results -> new WorkerPool() {
            @Override
            public int parallelism() {
                return 1;
            }

            @Override
            public List<Result> execute(List<Task> tasks) {
                return tasks.stream()
                        .limit(results)
                        .map(task -> copy(copy(task).execute(worker)))
                        .toList();
            }
        };
        assertThatThrownBy(() -> table.createIndex("x", IndexType.BLOOM, keeping.apply(2)))
                .hasMessageContaining("one result for each task");
        assertThat(table.createIndex("x", IndexType.BLOOM, keeping.apply(3)).rows())
                .isEqualTo(12);
        assertThat(worker.io().reads()).isZero();
        assertThat(table.verify().problems()).isEmpty();
    }
}
