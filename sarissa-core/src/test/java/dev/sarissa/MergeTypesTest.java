package dev.sarissa;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.testing.Longs;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.SampleFields;
import dev.sarissa.types.RowCopier;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Merges of every type in real files, in memory and spilled, beside a map. */
class MergeTypesTest {
    @TempDir
    Path directory;

    private static Field named(String name, Field field) {
        return SampleFields.named(name, field);
    }

    /** The rows of a batch at some positions. */
    private static ArrowReader picked(VectorSchemaRoot from, List<Integer> rows, BufferAllocator allocator) {
        VectorSchemaRoot batch = RowCopier.newBatch(from.getSchema(), allocator);
        IntStream.range(0, rows.size()).forEach(i -> RowCopier.copy(from, rows.get(i), 1, batch, i));
        batch.setRowCount(rows.size());
        return Longs.reader(batch, allocator);
    }

    @ParameterizedTest
    @ValueSource(longs = {1 << 30, 4096})
    void everyTypeOfValueIsComparedAndWritten(long memoryBytes) throws IOException {
        List<Field> fields = new ArrayList<>(List.of(Longs.field("id")));
        SampleFields.all().forEach(field -> fields.add(named("c" + fields.size(), field)));
        try (Session session = Session.create();
                VectorSchemaRoot old = new RandomBatches(1).next(fields, 90, session.allocator());
                VectorSchemaRoot fresh = new RandomBatches(2).next(fields, 90, session.allocator())) {
            IntStream.range(0, 90)
                    .forEach(row ->
                            Stream.of(old, fresh).forEach(batch -> ((BigIntVector) batch.getVector(0)).set(row, row)));
            List<Integer> shuffled =
                    new ArrayList<>(IntStream.range(30, 90).boxed().toList());
            Collections.shuffle(shuffled, new Random(3));
            MergeOptions options = MergeOptions.on("id").withMemoryBytes(memoryBytes);
            try (ArrowReader first = picked(old, IntStream.range(0, 60).boxed().toList(), session.allocator());
                    ArrowReader given = picked(fresh, shuffled, session.allocator());
                    ArrowReader again = picked(fresh, shuffled, session.allocator())) {
                Table table = session.createTable(
                        directory.toString(),
                        first,
                        TableOptions.defaults(),
                        WriteOptions.defaults().withRowsPerFragment(25));

                MergeReport report = table.merge(given, options);

                List<List<Object>> expected =
                        new ArrayList<>(RandomBatches.rows(old).subList(0, 30));
                expected.addAll(RandomBatches.rows(fresh).subList(30, 60));
                shuffled.stream()
                        .filter(row -> row >= 60)
                        .map(RandomBatches.rows(fresh)::get)
                        .forEach(expected::add);
                assertThat(Longs.exactRows(table.latest().scan())).isEqualTo(expected);
                assertThat(table.latest().columns()).allMatch(column -> column.patches() <= 2);
                assertThat(table.merge(again, options))
                        .isEqualTo(new MergeReport(report.version(), 0, 0, 0, 60, 0, 0, false));
                assertThat(RandomBatches.rows(table.changes(1).read())).hasSize(60);
            }
        }
    }

    @Test
    void everyTypeOfKeyFindsItsRowsThroughBoundsAndBlooms() throws IOException {
        try (Session session = Session.create()) {
            for (Field type : SampleFields.scalars()) {
                try (VectorSchemaRoot all = new RandomBatches(5, depth -> 0, 400)
                                .next(List.of(named("k", type)), 60, session.allocator());
                        ArrowReader rows =
                                picked(all, IntStream.range(0, 60).boxed().toList(), session.allocator())) {
                    Table table = session.createTable(
                            Files.createTempDirectory(directory, "t").toString(),
                            rows,
                            TableOptions.defaults(),
                            WriteOptions.defaults().withRowsPerFragment(20));
                    table.createIndex("k", IndexType.BLOOM);
                    long deleted = 0;
                    for (int row = 0; row < 60; row++) {
                        try (ArrowReader key = picked(all, List.of(row), session.allocator())) {
                            deleted += table.merge(
                                            key, MergeOptions.on("k").withWhenMatched(MergeOptions.WhenMatched.DELETE))
                                    .deleted();
                        }
                        assertThat(deleted).as("%s, row %d", type, row).isGreaterThan(row);
                    }
                    assertThat(deleted).isEqualTo(60);
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1 << 30, 1 << 20})
    void manyShuffledTextKeysAttachAColumnWithOnePatchForEachFragment(long memoryBytes) throws IOException {
        int count = 150_000;
        try (Session session = Session.create();
                VectorSchemaRoot all = VectorSchemaRoot.create(
                        new Schema(List.of(Field.nullable("url", ArrowType.Utf8.INSTANCE), Longs.field("label"))),
                        session.allocator())) {
            for (int row = 0; row < count; row++) {
                ((VarCharVector) all.getVector(0))
                        .setSafe(row, ("https://example.org/" + row).getBytes(StandardCharsets.UTF_8));
                ((BigIntVector) all.getVector(1)).setSafe(row, row);
            }
            all.setRowCount(count);
            List<Integer> order =
                    new ArrayList<>(IntStream.range(0, count).boxed().toList());
            Table table;
            try (ArrowReader rows =
                    picked(new VectorSchemaRoot(List.of(all.getVector(0))), order, session.allocator())) {
                table = session.createTable(
                        directory.toString(),
                        rows,
                        TableOptions.defaults(),
                        WriteOptions.defaults().withRowsPerFragment(50_000));
            }
            Collections.shuffle(order, new Random(1));
            try (ArrowReader labels = picked(all, order, session.allocator())) {
                assertThat(table.merge(
                                        labels,
                                        MergeOptions.on("url")
                                                .withAddColumns(true)
                                                .withMemoryBytes(memoryBytes))
                                .updated())
                        .isEqualTo(count);
            }

            assertThat(Longs.values(table.latest().scan().select("label")))
                    .isEqualTo(LongStream.range(0, count).boxed().toList());
            assertThat(table.latest().columns().get(1).patches()).isEqualTo(3);
        }
    }
}
