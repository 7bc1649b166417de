package dev.sarissa;

import static dev.sarissa.testing.Longs.byId;
import static dev.sarissa.testing.Longs.expected;
import static dev.sarissa.testing.Longs.values;
import static dev.sarissa.testing.TableFixture.LOCATION;
import static dev.sarissa.testing.TableFixture.SMALL_FRAGMENTS;
import static dev.sarissa.testing.TableFixture.copy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.internal.storage.Faults;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TableTest {

    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    @Test
    void scansWithProjectionFilterAndLimit() {
        Table table = fixture.create(10);
        assertThat(table.append(fixture.rows(10, 90), SMALL_FRAGMENTS)).isEqualTo(new Commit(2, 90));
        Snapshot latest = fixture.open().latest();
        assertThat(latest.rowCount()).isEqualTo(100);
        assertThat(latest.fragmentCount()).isEqualTo(26);
        assertThat(latest.fragments().map(FragmentInfo::id))
                .isEqualTo(LongStream.range(0, 26).boxed().toList());
        assertThat(values(latest.scan()
                        .select("x")
                        .where("id >= 47")
                        .where("id <> 48")
                        .limit(3)))
                .containsExactly(47L, 49L, 50L);
        assertThat(latest.scan().where("x < 30").count()).isEqualTo(30);
        assertThat(latest.scan().limit(7).count()).isEqualTo(7);
        assertThat(values(latest.scan().atAddresses(1L << 32 | 2, 0))).containsExactly(0L, 6L);
        assertThat(values(latest.scan().select(Scan.ROW_ADDRESS).where("id = 5")))
                .containsExactly(1L << 32 | 1);
    }

    @Test
    void travelsByVersionAndByTime() {
        Table table = fixture.create(4);
        Instant first = table.latest().time();
        table.append(fixture.rows(4, 4));
        Instant second = table.latest().time();
        table.overwrite(fixture.rows(100, 2), SMALL_FRAGMENTS);

        assertThat(values(table.latest().scan())).containsExactly(100L, 101L);
        assertThat(table.version(2).rowCount()).isEqualTo(8);
        assertThat(table.asOf(second).version()).isEqualTo(2);
        assertThat(table.asOf(second.minusMillis(1)).version()).isEqualTo(1);
        assertThat(table.asOf(Instant.MAX).version()).isEqualTo(3);
        assertThatThrownBy(() -> table.asOf(first.minusMillis(1))).isInstanceOf(NotFoundException.class);
        assertThatThrownBy(() -> table.version(4)).hasMessageContaining("Its latest is 3");
        assertThat(table.history().map(version -> version.changes().get(0).operation()))
                .containsExactly("overwrite", "append", "create");
        assertThat(table.latest().fragments().map(FragmentInfo::id))
                .as("ids are never reused")
                .containsExactly(2L);
    }

    @Test
    void schemaChangesWriteOneRootAndNeverReuseAColumn() {
        fixture.create(40, TableOptions.defaults());
        Session session = fixture.session();
        Table table = session.open(LOCATION);
        table.addColumn(Longs.field("a"));
        table.renameColumn("x", "y");
        assertThat(session.io().writes()).isEqualTo(2);
        assertThat(byId(table.latest(), "y")).isEqualTo(expected(40, id -> id));

        table.dropColumn("y");
        table.addColumn(Longs.field("y"));
        assertThat(byId(table.latest(), "y")).isEqualTo(expected(40, id -> null));
        assertThat(table.latest().scan().where("y IS NULL").count()).isEqualTo(40);
        assertThat(table.latest().columns()).extracting(ColumnInfo::fieldId).containsExactly(1, 3, 4);
        assertThat(byId(table.version(1), "x")).isEqualTo(expected(40, id -> id));
    }

    @Test
    void aWideSchemaStaysOutOfEachCommit() {
        String[] names = IntStream.range(0, 1000).mapToObj(i -> "column_" + i).toArray(String[]::new);
        Session session = fixture.session();
        Table table = session.createTable(LOCATION, Longs.schema(names));
        IoStats before = session.io();
        table.append(fixture.reader(1, row -> 1L, "column_7"));
        assertThat(session.io().since(before).bytesWritten()).isLessThan(1000);
        assertThat(fixture.open().latest().schema()).isEqualTo(Longs.schema(names));
    }

    @Test
    void fragmentsWrittenElsewhereCommitOnce() {
        Table table = fixture.create(4);
        Session worker = fixture.session();
        List<NewFragment> fragments = copy(table.writer(SMALL_FRAGMENTS)).write(worker, fixture.rows(4, 8)).stream()
                .map(TableFixture::copy)
                .toList();
        assertThat(worker.io()).isEqualTo(new IoStats(0, 0, 0, 0, 0, 0));
        table.renameColumn("x", "y");

        assertThat(table.append(fragments)).isEqualTo(new Commit(3, 8));
        assertThat(fixture.open().append(List.of(fragments.get(1), fragments.get(0))))
                .isEqualTo(new Commit(3, 8, 0, true));
        assertThat(byId(table.latest(), "y")).isEqualTo(expected(12, id -> id));
        assertThatThrownBy(() -> table.append(List.of(fragments.get(0), fragments.get(0))))
                .hasMessageContaining("twice");
    }

    @Test
    void columnsInAnotherOrderAreMatchedByName() {
        Table table = fixture.create(1);
        try (BufferAllocator allocator = new RootAllocator()) {
            VectorSchemaRoot batch = Longs.batch(allocator, 1, row -> 1L, "x", "id");
            ((BigIntVector) batch.getVector("x")).set(0, 99);
            try (ArrowReader rows = Longs.reader(batch, allocator)) {
                table.append(rows);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        assertThat(byId(table.latest(), "x")).isEqualTo(Map.of(0L, 0L, 1L, 99L));
    }

    @Test
    void noWriterPutsANullInARequiredColumn() {
        Schema schema = new Schema(List.of(Longs.field("id"), Field.notNullable("x", new ArrowType.Int(64, true))));
        Table table = fixture.session().createTable(LOCATION, schema);
        table.append(fixture.rows(0, 4));
        BatchFunction nulls = fixture.function(id -> null, "x");
        List<Runnable> writes = List.of(
                () -> table.append(fixture.reader(1, row -> null, "id", "x")),
                () -> table.append(fixture.reader(1, row -> 1L, "id")),
                () -> table.appendEmpty(1, SMALL_FRAGMENTS),
                () -> table.update(table.latest().scan(), List.of("x"), nulls),
                () -> table.job("x").reads("id").writes("x").recompute().begin().run(nulls));
        writes.forEach(write -> assertThatThrownBy(write::run)
                .isInstanceOfAny(InvalidInputException.class, FunctionFailedException.class)
                .hasMessageContaining("'x'"));
        assertThat(table.latest().version()).isEqualTo(2);
    }

    @Test
    void aTableCanBeBuiltColumnByColumn() {
        Table table = fixture.session().createTable(LOCATION, Longs.schema("id"));
        assertThat(table.appendEmpty(10, SMALL_FRAGMENTS).rows()).isEqualTo(10);
        Job job = table.job("ids").reads(Scan.ROW_ADDRESS).writes("id").begin();
        job.run(fixture.function(address -> (address >> 32) * 4 + address.intValue(), "id"));
        table.publish(job);
        assertThat(values(table.latest().scan()))
                .isEqualTo(LongStream.range(0, 10).boxed().toList());
    }

    @Test
    void badInputIsNamedAndChangesNothing() {
        assertThatThrownBy(fixture::open)
                .isInstanceOf(NotFoundException.class)
                .hasMessageContaining("no table at " + LOCATION);
        Table table = fixture.create(4);
        List<String> files = fixture.paths("");
        Map<String, Runnable> calls = new LinkedHashMap<>();
        calls.put("already a table", () -> fixture.create(1));
        calls.put("'idd'", () -> table.append(fixture.reader(1, row -> 1L, "idd")));
        calls.put("Did you mean 'id'", () -> table.latest().scan().select("idd"));
        calls.put("named twice", () -> table.latest().scan().select("id", "id"));
        calls.put("already has a column 'x'", () -> table.addColumn(Longs.field("x")));
        calls.put("already has a column 'id'", () -> table.renameColumn("x", "id"));
        calls.put("reserved", () -> table.addColumn(Longs.field("_rowid")));
        calls.put("must be nullable", () -> table.addColumn(Field.notNullable("n", new ArrowType.Int(32, true))));
        calls.put("no column 'nope'", () -> table.dropColumn("nope"));
        calls.put("no row at offset 4", () -> table.latest().scan().atAddresses(4));
        calls.put("cannot be negative", () -> table.latest().scan().limit(-1));
        calls.put("Rows per fragment", () -> WriteOptions.defaults().withRowsPerFragment(0));
        calls.put("max_children_per_node", () -> TableOptions.defaults().withMaxChildrenPerNode(3));
        calls.forEach((text, call) -> assertThatThrownBy(call::run)
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(text));
        assertThat(fixture.paths("")).isEqualTo(files);
    }

    @Test
    void aFullDiskAtAnyWriteLeavesTheTableAsItWas() {
        fixture.create(8);
        for (int allowed = 0; ; allowed++) {
            AtomicInteger left = new AtomicInteger(allowed);
            Table table = fixture.open(
                    (call, path) -> (call == Faults.Operation.PUT || call == Faults.Operation.PUT_IF_ABSENT)
                                    && left.getAndDecrement() <= 0
                            ? Faults.Fault.FAIL
                            : Faults.Fault.NONE);
            try {
                table.append(fixture.rows(8, 40), SMALL_FRAGMENTS);
                assertThat(allowed).isGreaterThan(10);
                break;
            } catch (StorageException e) {
                assertThat(fixture.open().latest().version()).isEqualTo(1);
            }
        }
        assertThat(byId(fixture.open().latest(), "x")).isEqualTo(expected(48, id -> id));
    }

    @Test
    void aTableThatLacksItsIdentityIsDamagedRatherThanAbsent() {
        fixture.create(4);
        fixture.store.delete(List.of("_sarissa/table"));
        assertThatThrownBy(fixture::open)
                .isInstanceOf(CorruptTableException.class)
                .hasMessageContaining("_sarissa/table");
        assertThatThrownBy(() -> fixture.create(4)).isInstanceOf(CorruptTableException.class);
    }

    @Test
    void aScanOpensOnlyTheManifestsOfItsColumns() {
        Table table = fixture.create(8, TableOptions.defaults());
        IntStream.range(0, 8).forEach(i -> table.publish(fixture.stageTenTimesX(table, "c" + i)));
        Session session = fixture.session();
        Snapshot snapshot = session.open(LOCATION).latest();
        IoStats before = session.io();
        assertThat(Longs.rows(snapshot.scan().select("c2", "c5"))).hasSize(8);
        assertThat(session.io().since(before).reads()).isEqualTo(2);
    }
}
