package dev.sarissa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.internal.storage.runtime.Workers;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.SampleFields;
import dev.sarissa.testing.TableFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The whole path on a real disk, with real Lance files. */
class LanceTableTest {
    @TempDir
    Path directory;

    private final Session session = Session.create();

    @AfterEach
    void close() {
        session.close();
    }

    private String location() {
        return directory.resolve("my table").toString();
    }

    private Table create(VectorSchemaRoot batch, int rowsPerFragment) throws IOException {
        try (ArrowReader rows = Longs.reader(batch, session.allocator())) {
            return session.createTable(
                    location(),
                    rows,
                    TableOptions.defaults(),
                    WriteOptions.defaults().withRowsPerFragment(rowsPerFragment));
        }
    }

    @Test
    void everyTypeSurvivesAJobAnUpdateAndACompaction() throws IOException {
        List<Field> types = new ArrayList<>(SampleFields.scalars());
        Field text = SampleFields.of(SampleFields.STRING);
        Field vector = SampleFields.fixedList(SampleFields.of(SampleFields.FLOAT), 4);
        types.addAll(List.of(
                vector,
                SampleFields.list(SampleFields.list(text)),
                SampleFields.largeList(SampleFields.struct(text, vector))));
        List<Field> fields = IntStream.range(0, types.size())
                .mapToObj(i -> SampleFields.named("c." + i, types.get(i)))
                .toList();
        String[] names = fields.stream().map(Field::getName).toArray(String[]::new);
        VectorSchemaRoot batch = new RandomBatches(1).next(fields, 50, session.allocator());
        List<List<Object>> rows = new ArrayList<>(RandomBatches.rows(batch));
        Table table = create(batch, 16);
        assertThat(table.latest().schema().getFields()).isEqualTo(fields);
        assertThat(Longs.exactRows(table.latest().scan())).isEqualTo(rows);

        Job job = table.job("copy").reads(names).writes(names).recompute().begin();
        job.run(input -> input);
        table.delete("_rowaddr = 1");
        rows.remove(1);
        table.update(table.latest().scan().where("_rowaddr IN (5, 7)"), List.of(names), input -> input);
        TableFixture.compact(table, 100);
        assertThat(table.publish(job).rows()).isEqualTo(47);
        assertThat(Longs.exactRows(table.latest().scan())).isEqualTo(rows);
        TableFixture.compact(table, 100);
        table.cleanup(Duration.ZERO);
        assertThat(Longs.exactRows(table.latest().scan())).isEqualTo(rows);
        assertThat(table.verify().problems()).isEmpty();
    }

    @Test
    void anotherTypeIsRefusedBeforeAnythingIsWritten() {
        Schema schema = new Schema(List.of(
                Field.nullable("span", new ArrowType.Interval(org.apache.arrow.vector.types.IntervalUnit.DAY_TIME))));
        assertThatThrownBy(() -> session.createTable(location(), schema))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("span")
                .hasMessageMatching("(?is).*interval.*");
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void tenWritersFillTenColumnsWithoutAConflict() throws IOException {
        create(Longs.batch(session.allocator(), 200, row -> (long) row, "id"), 20);
        Workers.run(10, IntStream.range(0, 10).iterator(), writer -> {
            try (Session own = Session.create()) {
                Table table = own.open(location());
                String column = "c" + writer;
                Job job = table.job(column)
                        .reads("id")
                        .writes(Longs.field(column))
                        .begin();
                while (job.isOpen()) {
                    job.run(
                            input -> Longs.batch(
                                    own.allocator(),
                                    input.getRowCount(),
                                    row -> writer + (Long) input.getVector(0).getObject(row),
                                    column),
                            RunOptions.defaults().withThreads(1).withMaxFragments(2));
                    table.publish(job);
                }
                assertThat(Longs.byId(table.latest(), column)).isEqualTo(Longs.expected(200, id -> id + writer));
            }
        });
        assertThat(session.open(location()).latest().columns()).hasSize(11);
        assertThat(session.open(location()).history().flatMap(version -> version.changes().stream()))
                .hasSize(51);
    }

    @Test
    void updatingOneRowOfAMillionWritesAboutOneRow() throws IOException {
        Random random = new Random(1);
        Table table = create(Longs.batch(session.allocator(), 1_000_000, row -> random.nextLong(), "x"), 1_000_000);
        long before = size();
        table.update(
                table.latest().scan().atAddresses(500_000),
                List.of("x"),
                input -> Longs.batch(session.allocator(), 1, row -> 7L, "x"));
        assertThat(before).isGreaterThan(7_000_000);
        assertThat(size() - before).isLessThan(2000);
        assertThat(Longs.values(table.latest().scan().select(Scan.ROW_ID).where("x = 7")))
                .containsExactly(500_000L);
    }

    @Test
    void aCopiedDirectoryIsAWorkingTableAndADroppedOneIsGone() throws IOException {
        create(Longs.batch(session.allocator(), 5, row -> (long) row, "id"), 2);
        Path copy = directory.resolve("copy");
        try (Stream<Path> paths = Files.walk(Path.of(location()))) {
            for (Path path : paths.toList()) {
                Files.copy(path, copy.resolve(Path.of(location()).relativize(path)));
            }
        }
        Path notes = Files.writeString(Path.of(location(), "data", "notes.lance"), "mine");
        session.dropTable(location());
        assertThat(session.exists(location())).isFalse();
        assertThat(notes).hasContent("mine");
        Table table = session.open(copy.toString());
        table.delete("id = 0");
        assertThat(Longs.values(table.latest().scan())).containsExactly(1L, 2L, 3L, 4L);
    }

    private long size() throws IOException {
        try (Stream<Path> paths = Files.walk(directory)) {
            return paths.filter(Files::isRegularFile)
                    .mapToLong(path -> path.toFile().length())
                    .sum();
        }
    }
}
