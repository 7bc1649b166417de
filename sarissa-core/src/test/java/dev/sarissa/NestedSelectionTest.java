package dev.sarissa;

import static dev.sarissa.testing.SampleFields.named;
import static dev.sarissa.testing.SampleFields.of;
import static dev.sarissa.testing.SampleFields.struct;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.testing.Longs;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.SampleFields;
import dev.sarissa.testing.TableFixture;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class NestedSelectionTest {
    private static final Field LONG = of(SampleFields.LONG);

    private final Session session = Session.create();

    @AfterEach
    void leaksNothing() {
        assertThat(session.allocator().getAllocatedMemory()).isZero();
        session.close();
    }

    private Table create(int seed, int rows, Field... fields) throws IOException {
        Table table = session.createTable("memory://t" + seed, new Schema(List.of(fields)));
        try (ArrowReader reader = Longs.reader(random(seed, rows, fields), session.allocator())) {
            table.append(reader, WriteOptions.defaults().withRowsPerFragment(rows / 2));
        }
        return table;
    }

    private VectorSchemaRoot random(int seed, int rows, Field... fields) {
        return new RandomBatches(seed).next(List.of(fields), rows, session.allocator());
    }

    /** A field of a value as {@link RandomBatches} gives it. */
    private static Object field(Object struct, int position) {
        return struct instanceof List<?> fields ? fields.get(position) : struct;
    }

    private static List<List<Object>> rows(ArrowReader reader) throws IOException {
        try (reader) {
            return RandomBatches.rows(reader);
        }
    }

    @Test
    void everyReadGivesWhatTheWholeColumnHolds() throws IOException {
        for (int seed = 0; seed < 8; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            Field[] parts = IntStream.range(0, 4)
                    .mapToObj(i -> SampleFields.random(random, i % 3, true))
                    .toArray(Field[]::new);
            Field column = named("s", struct(parts[0], struct(parts[1], parts[2]), parts[3]));
            Table table = create(seed, 40, column);
            table.update(
                    table.latest().scan().where("_rowaddr IN (3, 4, 17)").select("s.f0"),
                    List.of("s"),
                    input -> random(99, input.getRowCount(), column));
            table.delete("_rowaddr = 9");

            Scan all = table.latest().scan().where("s IS NULL OR s.f1 IS NOT NULL OR _rowaddr < 15");
            List<List<Object>> expected = Longs.exactRows(all).stream()
                    .map(row -> row.get(0))
                    .map(s -> List.of(
                            field(field(s, 1), 1), field(s, 2), s, field(s, 1), field(s, 0), field(field(s, 1), 0)))
                    .toList();
            Scan some = all.select("s.f1.f1", "s.f2", "s", "s.f1", "s.f0", "s.f1.f0");

            assertThat(Longs.exactRows(some)).as("%s", column).isEqualTo(expected);
            assertThat(rows(some.take(16, 3, 3))).containsExactly(expected.get(16), expected.get(3), expected.get(3));
            List<List<Object>> byTask = new ArrayList<>();
            for (ScanTask task : some.tasks().toList()) {
                byTask.addAll(rows(TableFixture.copy(task).read(session)));
            }
            assertThat(byTask).isEqualTo(expected);
            assertThat(Longs.exactRows(all.select("s.f2")))
                    .isEqualTo(expected.stream().map(row -> row.subList(1, 2)).toList());
        }
    }

    @Test
    void namesMayHaveDotsAndAColumnsOwnNameWins() throws IOException {
        Field inner = of(ArrowType.Struct.INSTANCE, named("c.d", SampleFields.required(of(SampleFields.INT))));
        Field a = of(ArrowType.Struct.INSTANCE, named("b", of(SampleFields.STRING)), named("x.y", inner));
        Scan scan = create(1, 4, named("a", a), named("a.b", LONG), named("l", SampleFields.list(struct(LONG))))
                .latest()
                .scan();

        Scan some = scan.select("a.b", "a.x.y.c.d");
        assertThat(some.schema().getFields())
                .containsExactly(Longs.field("a.b"), Field.nullable("a.x.y.c.d", SampleFields.INT));
        assertThat(some.columnsRead()).containsExactly("a.b", "a");
        assertThatThrownBy(() -> scan.select("a.x.y.c.e"))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("Did you mean 'a.x.y.c.d'?");
        assertThatThrownBy(() -> scan.select("l.f0")).hasMessageContaining("no column 'l.f0'");
    }

    @Test
    void anUpdateThatReadsAFieldConflictsWithAChangeToItsColumn() throws IOException {
        Field column = named("s", struct(LONG));
        Table table = create(1, 4, column, Longs.field("x"));
        Scan before = table.latest().scan();
        table.update(before, List.of("s"), input -> random(2, input.getRowCount(), column));
        assertThatThrownBy(() -> table.update(
                        before.select("s.f0"), List.of("x"), input -> random(3, input.getRowCount(), Longs.field("x"))))
                .isInstanceOf(ConflictException.class);
    }

    private static void assertHides(ThrowingCallable change) {
        assertThatThrownBy(change)
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("field of the struct 'meta'");
    }

    private void attach(Table table, Field... fields) throws IOException {
        try (ArrowReader rows = Longs.reader(random(1, 1, fields), session.allocator())) {
            table.merge(rows, MergeOptions.on("id").withAddColumns(true));
        }
    }

    @Test
    void noNewColumnHidesAField() throws IOException {
        Field id = Field.notNullable("id", SampleFields.LONG);
        Field meta = named("meta", struct(LONG, struct(LONG)));
        Table table = create(0, 4, id, meta);

        for (String path : List.of("meta.f0", "meta.f1.f0")) {
            assertHides(() -> table.addColumn(Longs.field(path)));
            assertHides(() -> table.renameColumn("id", path));
            assertHides(() -> attach(table, id, Longs.field(path)));
            assertHides(
                    () -> table.job("j").reads("id").writes(Longs.field(path)).begin());
        }
        table.addColumn(Longs.field("meta.other"));
        table.renameColumn("meta", "meta.f0");
    }

    @Test
    void noNewStructHasAHiddenField() throws IOException {
        Field id = Field.notNullable("id", SampleFields.LONG);
        Field meta = named("meta", struct(LONG));
        Table table = create(0, 4, id, named("other", meta));

        assertHides(() -> attach(table, id, meta, Longs.field("meta.f0")));
        assertHides(() -> table.job("both")
                .reads("id")
                .writes(Longs.field("meta.f0"), meta)
                .begin());
        Job open = table.job("j").reads("id").writes(meta).begin();
        open.run(input -> random(1, input.getRowCount(), meta));
        table.addColumn(Longs.field("meta.f0"));
        assertHides(() -> table.addColumn(meta));
        assertHides(() -> table.renameColumn("other", "meta"));
        assertHides(() -> table.publish(open));
    }

    @Test
    void aTableThatHasBothStillWorks() throws IOException {
        Field id = Field.notNullable("id", SampleFields.LONG);
        Table table = create(0, 4, id, named("meta", struct(LONG)), Longs.field("meta.f0"));
        long both = table.latest().version();

        table.addColumn(Longs.field("more"));
        attach(table, id, Longs.field("meta.f0"), Longs.field("label"));
        table.job("j").reads("id").writes(Longs.field("meta.f0")).begin().abort();
        table.dropColumn("meta.f0");
        table.restore(both, List.of("meta.f0"));

        assertThat(table.latest().schema().findField("meta.f0")).isNotNull();
    }
}
