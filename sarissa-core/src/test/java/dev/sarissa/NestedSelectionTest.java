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
}
