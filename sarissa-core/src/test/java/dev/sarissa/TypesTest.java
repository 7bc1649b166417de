package dev.sarissa;

import static dev.sarissa.testing.SampleFields.INT;
import static dev.sarissa.testing.SampleFields.STRING;
import static dev.sarissa.testing.SampleFields.list;
import static dev.sarissa.testing.SampleFields.named;
import static dev.sarissa.testing.SampleFields.of;
import static dev.sarissa.testing.SampleFields.required;
import static dev.sarissa.testing.SampleFields.struct;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.testing.Longs;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.SampleFields;
import dev.sarissa.types.Batches;
import dev.sarissa.types.ColumnMatcher;
import dev.sarissa.types.ColumnTypes;
import dev.sarissa.types.PlainTypes;
import dev.sarissa.types.RowBytes;
import dev.sarissa.types.RowCopier;
import dev.sarissa.work.RowEditor;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.extension.OpaqueType;
import org.apache.arrow.vector.extension.OpaqueVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the ways of writing accept, and what comes back. */
class TypesTest {
    private static final DictionaryEncoding ENCODING = new DictionaryEncoding(3, false, null);
    private static final Field INDICES = new Field("word", new FieldType(true, INT, ENCODING), List.of());

    private final Session session = Session.create();
    private final BufferAllocator allocator = session.allocator();

    @TempDir
    Path directory;

    @AfterEach
    void leaksNothing() {
        session.close();
    }

    private Table create(Field... columns) {
        return session.createTable(directory.toString(), new Schema(List.of(columns)));
    }

    private void append(Table table, FieldVector... columns) throws IOException {
        try (ArrowReader rows = Longs.reader(VectorSchemaRoot.of(columns), allocator)) {
            table.append(rows);
        }
    }

    private Float8Vector doubles(String name, int rows, IntToDoubleFunction value) {
        Float8Vector vector = new Float8Vector(name, allocator);
        IntStream.range(0, rows).forEach(row -> vector.setSafe(row, value.applyAsDouble(row)));
        vector.setValueCount(rows);
        return vector;
    }

    private static List<String> texts(Table table) {
        return Longs.rows(table.latest().scan()).stream().map(Object::toString).toList();
    }

    private static void assertMisfit(ThrowingCallable write) {
        assertThatThrownBy(write).hasMessageContainingAll("'n' is int32", "cannot hold 0.5 exactly", "row 1");
    }

    @Test
    void everyWriteIsCastExactlyOrRefused() throws IOException {
        Table table = create(named("n", of(INT)));
        IntToDoubleFunction halves = row -> row / 2.0;
        BatchFunction lossy = input -> VectorSchemaRoot.of(doubles("n", input.getRowCount(), halves));

        assertMisfit(() -> append(table, doubles("n", 2, halves)));
        append(table, doubles("n", 2, row -> row + 1));
        assertThat(texts(table)).containsExactly("[1]", "[2]");

        assertMisfit(() -> table.update(table.latest().scan(), List.of("n"), lossy));
        table.update(table.latest().scan(), List.of("n"), input -> VectorSchemaRoot.of(doubles("n", 2, row -> 3)));
        assertThat(texts(table)).containsExactly("[3]", "[3]");

        Job job = table.job("j").writes("n").recompute().begin();
        assertMisfit(() -> job.run(lossy));
        long[] addresses = {0, 1};
        try (FieldVector bad = doubles("n", 2, halves);
                FieldVector good = doubles("n", 2, row -> 4);
                JobStager.Sink stager = job.stager(table.latest()).open(session);
                RowEditor.Sink editor = table.editor(table.latest()).open(session)) {
            assertMisfit(() -> editor.assign(addresses, bad));
            assertMisfit(() -> stager.write(addresses, VectorSchemaRoot.of(bad)));
            stager.write(addresses, VectorSchemaRoot.of(good));
            stager.flush();
        }
        table.publish(job);
        assertThat(texts(table)).containsExactly("[4]", "[4]");
    }

    /** A stream of a column of words and one of lists of them, which share a dictionary. */
    private ArrowReader words(List<byte[]> dictionary, int... indices) throws IOException {
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        Schema schema = new Schema(List.of(INDICES, named("words", list(INDICES))));
        try (VarCharVector values = new VarCharVector("values", allocator);
                VectorSchemaRoot batch = VectorSchemaRoot.create(schema, allocator)) {
            IntStream.range(0, dictionary.size()).forEach(i -> values.setSafe(i, dictionary.get(i)));
            values.setValueCount(dictionary.size());
            ListVector lists = (ListVector) batch.getVector(1);
            for (int row = 0; row < indices.length; row++) {
                ((IntVector) batch.getVector(0)).setSafe(row, indices[row]);
                ((IntVector) lists.getDataVector()).setSafe(lists.startNewValue(row), 0);
                lists.endValue(row, 1);
            }
            batch.setRowCount(indices.length);
            DictionaryProvider provider =
                    new DictionaryProvider.MapDictionaryProvider(new Dictionary(values, ENCODING));
            try (ArrowStreamWriter writer = new ArrowStreamWriter(batch, provider, stream)) {
                writer.writeBatch();
            }
        }
        return new ArrowStreamReader(new ByteArrayInputStream(stream.toByteArray()), allocator);
    }

    @Test
    void dictionariesAreStoredAsTheirValues() throws IOException {
        List<byte[]> dictionary = List.of("de".getBytes(UTF_8), "en".getBytes(UTF_8));
        try (ArrowReader rows = words(dictionary, 1, 0);
                ArrowReader beyond = words(dictionary, 2)) {
            Table table = session.createTable(directory.toString(), rows);
            table.addColumn(new Field("more", new FieldType(true, STRING, ENCODING), List.of()));

            assertThat(table.latest().schema().getFields())
                    .map(ColumnTypes::describe)
                    .containsExactly("string", "list<string>", "string");
            assertThat(texts(table)).containsExactly("[en, [\"de\"], null]", "[de, [\"de\"], null]");
            assertThatThrownBy(() -> table.append(beyond)).hasMessageContaining("beyond its dictionary");
        }
    }

    @Test
    void indicesAreNeverTakenForValues() {
        Table table = create(named("word", of(INT)));
        FragmentWriter writer = table.writer(WriteOptions.defaults());
        try (VectorSchemaRoot batch = new RandomBatches(1).next(List.of(INDICES), 3, allocator);
                FragmentWriter.Sink sink = writer.open(session, table.latest().schema())) {
            assertThatThrownBy(() -> sink.write(batch)).hasMessageContaining("indices of a dictionary");
        }
        assertThatThrownBy(() -> table.addColumn(named("other", INDICES))).hasMessageContaining("indices");
    }

    @Test
    void aSmallBatchThatDecodesToMuchComesInPieces() throws IOException {
        int[] indices = IntStream.range(0, 150).map(row -> 1).toArray();
        List<Long> sizes = new ArrayList<>();
        try (ArrowReader rows = words(List.of(new byte[0], new byte[1 << 20]), indices)) {
            Schema schema = Batches.schema(rows);
            ColumnMatcher matcher =
                    ColumnMatcher.all(schema, rows, PlainTypes.of(schema, rows).getFields());
            Batches.forEach(
                    rows, batch -> matcher.arrange(batch, 0, allocator, piece -> sizes.add(Batches.bytes(piece))));
        }
        assertThat(sizes).allMatch(bytes -> bytes <= RowBytes.BATCH_BYTES).hasSizeBetween(3, 6);
        assertThat(sizes.stream().mapToLong(bytes -> bytes).sum() >> 20).isEqualTo(150);
    }

    @Test
    void aRegisteredExtensionTypeIsWrittenAsItsStorage() throws IOException {
        OpaqueType type = new OpaqueType(STRING, "label", "test");
        Field field = new Field("label", FieldType.nullable(type), List.of());
        Table table = create(field);
        OpaqueVector labels = (OpaqueVector) field.createVector(allocator);
        ((VarCharVector) labels.getUnderlyingVector()).setSafe(0, "cat".getBytes(UTF_8));
        labels.setValueCount(1);
        FragmentWriter writer = table.writer(WriteOptions.defaults());
        try (VectorSchemaRoot batch = VectorSchemaRoot.of(labels);
                FragmentWriter.Sink sink = writer.open(session, batch.getSchema())) {
            sink.write(batch);
            table.append(sink.finish());
        }

        assertThat(texts(table)).containsExactly("[cat]");
        assertThat(table.latest().schema().findField("label").getMetadata()).isEqualTo(field.getMetadata());
    }

    private static Field randomType(SplittableRandom random, int depth) {
        List<Field> scalars = SampleFields.scalars();
        return switch (random.nextInt(depth == 0 ? 5 : 0, 8)) {
            case 0 -> list(randomType(random, depth - 1));
            case 1 -> SampleFields.largeList(randomType(random, depth - 1));
            case 2 -> SampleFields.fixedList(randomType(random, depth - 1), random.nextInt(1, 4));
            case 3 -> struct(randomType(random, depth - 1), randomType(random, depth - 1));
            case 4 ->
                of(
                        new ArrowType.Map(false),
                        named("entries", required(struct(required(of(STRING)), randomType(random, depth - 1)))));
            case 5 -> of(random.nextBoolean() ? ArrowType.Null.INSTANCE : STRING);
            default -> scalars.get(random.nextInt(scalars.size()));
        };
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void everyTypeSurvivesClusteringUpdatesAndCompaction(int typeSeed) throws IOException {
        SplittableRandom random = new SplittableRandom(typeSeed);
        List<String> names = IntStream.range(0, 30).mapToObj(i -> "c" + i).toList();
        List<Field> columns = new ArrayList<>(List.of(named("flag", of(ArrowType.Bool.INSTANCE))));
        names.forEach(name -> columns.add(named(name, randomType(random, 3))));
        Table table = session.createTable(
                directory.toString(),
                new Schema(columns),
                TableOptions.defaults().withClusterColumns(List.of("flag")));
        List<List<Object>> written = new ArrayList<>();
        for (int seed = 0; seed < 3; seed++) {
            VectorSchemaRoot batch = new RandomBatches(seed).next(columns, 60, allocator);
            written.addAll(RandomBatches.rows(batch));
            append(table, batch.getFieldVectors().toArray(FieldVector[]::new));
        }
        table.update(table.latest().scan().where("flag"), names, input -> {
            VectorSchemaRoot same = RowCopier.newBatch(new Schema(columns.subList(1, columns.size())), allocator);
            names.forEach(
                    name -> RowCopier.copy(input.getVector(name), 0, input.getRowCount(), same.getVector(name), 0));
            same.setRowCount(input.getRowCount());
            return same;
        });
        table.compact();

        assertThat(Longs.exactRows(table.latest().scan())).containsExactlyInAnyOrderElementsOf(written);
        assertThat(table.latest().schema().getFields()).isEqualTo(columns);
        assertThat(table.verify().problems()).isEmpty();
    }

    @Test
    void aBatchThatWouldEndTheProcessIsRefused() {
        Table table = create(named("text", of(STRING)));
        Map<String, Consumer<VarCharVector>> damage = Map.of(
                "an offset is beyond its buffer", text -> text.getOffsetBuffer().setInt(8, 1 << 30),
                "its offsets do not rise", text -> text.getOffsetBuffer().setInt(4, -5),
                "not valid UTF-8", text -> text.getOffsetBuffer().setInt(4, 1));
        FragmentWriter writer = table.writer(WriteOptions.defaults());
        damage.forEach((message, harm) -> {
            try (VarCharVector text = new VarCharVector("text", allocator);
                    FragmentWriter.Sink sink =
                            writer.open(session, table.latest().schema())) {
                text.setSafe(0, "\u00e9".getBytes(UTF_8));
                text.setSafe(1, "x".getBytes(UTF_8));
                text.setValueCount(2);
                harm.accept(text);
                assertThatThrownBy(() -> sink.write(VectorSchemaRoot.of(text)))
                        .isInstanceOf(InvalidInputException.class)
                        .hasMessageContainingAll("'text'", message);
            }
        });
    }

    @Test
    void aFunctionWithLargeResultsGetsFewRows() {
        Table table = create(named("id", of(INT)));
        table.appendEmpty(200, WriteOptions.defaults());
        List<Integer> sizes = new ArrayList<>();
        byte[] image = new byte[600_000];

        table.job("j")
                .writes(named("image", of(ArrowType.Binary.INSTANCE)))
                .begin()
                .run(input -> {
                    sizes.add(input.getRowCount());
                    VarBinaryVector images = new VarBinaryVector("image", allocator);
                    IntStream.range(0, input.getRowCount()).forEach(row -> images.setSafe(row, image));
                    images.setValueCount(input.getRowCount());
                    return VectorSchemaRoot.of(images);
                });

        assertThat(sizes).containsExactly(64, 111, 25);
    }
}
