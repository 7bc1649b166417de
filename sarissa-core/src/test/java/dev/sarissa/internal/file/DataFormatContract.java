package dev.sarissa.internal.file;

import static dev.sarissa.testing.SampleFields.FLOAT;
import static dev.sarissa.testing.SampleFields.INT;
import static dev.sarissa.testing.SampleFields.STRING;
import static dev.sarissa.testing.SampleFields.fixedList;
import static dev.sarissa.testing.SampleFields.list;
import static dev.sarissa.testing.SampleFields.named;
import static dev.sarissa.testing.SampleFields.of;
import static dev.sarissa.testing.SampleFields.required;
import static dev.sarissa.testing.SampleFields.struct;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.roaringbitmap.RoaringBitmap.bitmapOfRange;

import dev.sarissa.CorruptTableException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.testing.FileReads;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.SampleFields;
import dev.sarissa.types.Batches;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roaringbitmap.RoaringBitmap;

/** What every data format must do, on any store. Each test ends by checking that no Arrow memory is held. */
public abstract class DataFormatContract {
    protected static final List<Field> FIELDS = List.of(
            named("id", required(of(INT))), named("text", of(STRING)), named("vector", fixedList(of(FLOAT), 4)));

    protected final BufferAllocator allocator = new RootAllocator();
    protected DataFormat format;
    protected ObjectStore store;
    protected DataFiles files;
    private long ids;

    protected abstract DataFormat newFormat(Supplier<BufferAllocator> memory);

    protected abstract ObjectStore newStore();

    @BeforeEach
    protected void open() {
        format = newFormat(() -> allocator);
        store = newStore();
        files = format.files(store);
    }

    @AfterEach
    protected void close() {
        format.close();
        allocator.close();
    }

    @Test
    protected void takesNoAllocatorUntilRowsMove() {
        try (DataFormat lazy = newFormat(() -> {
            throw new AssertionError("The allocator was asked for");
        })) {
            lazy.files(store).verify(write(FIELDS, new RandomBatches(1), 3).file());
        }
    }

    @ParameterizedTest
    @CsvSource({"0, 0, 3", "0.2, 0.2, 3", "1, 1, 3", "0, 1, 3", "0.3, 1, 3", "0.3, 0.3, 0"})
    protected void everyTypeComesBack(double topNulls, double nestedNulls, int lengthMax) {
        RandomBatches random = new RandomBatches(1, depth -> depth == 0 ? topNulls : nestedNulls, lengthMax);
        Sample sample = write(SampleFields.all(), random, 0, 1, 37, 0, 20);

        assertThat(read(sample, bitmapOfRange(0, 58))).isEqualTo(sample.rows());
        RoaringBitmap some = RoaringBitmap.bitmapOf(0, 5, 6, 7, 38, 57);
        assertThat(read(sample, some)).isEqualTo(sample.rows(some));
    }

    @Test
    protected void aFileMayHaveNoRows() {
        Sample sample = write(SampleFields.all(), new RandomBatches(1));
        files.verify(sample.file());
        assertThat(sample.file().rows()).isZero();
        assertThat(read(sample, new RoaringBitmap())).isEmpty();
    }

    @Test
    protected void readsColumnsByPositionUnderNewNames() {
        Sample sample = write(FIELDS, new RandomBatches(1), 10);
        List<Field> as = List.of(named("id", FIELDS.get(1)), named("b", FIELDS.get(0)), named("c", FIELDS.get(1)));

        try (VectorSchemaRoot batch =
                FileReads.batch(files, sample.file(), List.of(1, 0, 1), as, bitmapOfRange(0, 10))) {
            assertThat(batch.getFieldVectors())
                    .extracting(FieldVector::getField)
                    .isEqualTo(as);
            assertThat(RandomBatches.rows(batch))
                    .isEqualTo(sample.rows().stream()
                            .map(row -> List.of(row.get(1), row.get(0), row.get(1)))
                            .toList());
        }
    }

    @Test
    protected void aReadKeepsToItsBudget() {
        Sample sample = write(FIELDS, new RandomBatches(1), 700, 300);
        RoaringBitmap rows = bitmapOfRange(3, 1000);
        rows.remove(100L, 500L);
        RoaringBitmap asked = rows.clone();
        List<Integer> all = List.of(0, 1, 2);
        long bytes;
        try (VectorSchemaRoot batch = FileReads.batch(files, sample.file(), all, FIELDS, rows)) {
            bytes = Batches.bytes(batch);
        }

        assertThat(files.measure(sample.file(), all, FIELDS, rows)).isBetween(bytes * 3 / 4, bytes * 4 / 3);
        files.read(sample.file(), all, FIELDS, rows, new ByteBudget(bytes * 4 / 3))
                .forEach(FieldVector::close);
        assertThatThrownBy(() -> files.read(sample.file(), all, FIELDS, rows, new ByteBudget(bytes * 3 / 4)))
                .isInstanceOf(ByteBudget.ExceededException.class);
        assertThat(rows).isEqualTo(asked);
    }

    @Test
    protected void refusesRowsPastTheEnd() {
        Sample sample = write(FIELDS, new RandomBatches(1), 10);
        assertThatThrownBy(() -> read(sample, RoaringBitmap.bitmapOf(10))).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    protected void anyNameWorksAtAnyDepth() {
        List<Field> leaves = Stream.of(
                        "a.b",
                        "a b",
                        "`",
                        "`a`",
                        "語😀",
                        "",
                        "A",
                        "a",
                        "\"",
                        "_rowid",
                        "_rowaddr",
                        "column_0",
                        "a\0b",
                        "*",
                        "_sarissa_valid")
                .map(name -> named(name, of(INT)))
                .toList();
        List<Field> children = new ArrayList<>(leaves);
        children.add(named("x.y", list(of(INT))));
        List<Field> fields = new ArrayList<>(leaves);
        fields.add(named("s.`t`", of(ArrowType.Struct.INSTANCE, children.toArray(Field[]::new))));
        Sample sample = write(fields, new RandomBatches(1), 10);

        for (int i = 0; i < fields.size(); i++) {
            int position = i;
            assertThat(FileReads.rows(files, sample.file(), List.of(i), List.of(fields.get(i)), bitmapOfRange(0, 10)))
                    .isEqualTo(sample.rows().stream()
                            .map(row -> List.of(row.get(position)))
                            .toList());
        }
    }

    @Test
    protected void fieldMetadataChangesNothing() {
        List<Field> fields = List.of(
                tagged(ArrowType.LargeBinary.INSTANCE, "lance-encoding:blob", "true"),
                tagged(STRING, "ARROW:extension:name", "arrow.json"),
                tagged(INT, "lance-encoding:compression", "unheard-of"));
        Sample sample = write(fields, new RandomBatches(1), 20);
        assertThat(read(sample, bitmapOfRange(0, 20))).isEqualTo(sample.rows());
    }

    @Test
    protected void describesWhatItWrote() {
        try (DataFileWriter writer = files.create(nextId(), FIELDS);
                VectorSchemaRoot batch = new RandomBatches(1).next(FIELDS, 50, allocator)) {
            writer.write(batch);
            long once = writer.bytesInMemory();
            writer.write(batch);
            assertThat(writer.rows()).isEqualTo(100);
            assertThat(writer.bytesInMemory()).isEqualTo(2 * once).isGreaterThan(100 * 20);

            WrittenFile written = writer.finish();
            BoundsCollector bounds = new BoundsCollector(FIELDS);
            bounds.add(batch);
            assertThat(written.bounds()).isEqualTo(bounds.bounds());
            byte[] stored = store.read(written.file().path()).orElseThrow();
            assertThat(written.file())
                    .isEqualTo(Checksums.describe(written.file().id(), 100, stored));
        }
    }

    @Test
    protected void unfinishedAndDiscardedFilesVanish() {
        try (DataFileWriter writer = files.create(nextId(), FIELDS);
                VectorSchemaRoot batch = new RandomBatches(1).next(FIELDS, 50, allocator)) {
            writer.write(batch);
        }
        Sample sample = write(FIELDS, new RandomBatches(1), 5);
        read(sample, bitmapOfRange(0, 5));
        files.discard(sample.file());

        try (Stream<String> names = store.list(DataFile.DIRECTORY)) {
            assertThat(names).isEmpty();
        }
        assertCorrupt(sample, "is missing");
    }

    @Test
    protected void refusesATypeBeforeWriting() {
        assertThatThrownBy(() -> files.create(nextId(), List.of(named("tags", fixedList(of(STRING), 0)))))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("'tags'");
        try (Stream<String> names = store.list("")) {
            assertThat(names).isEmpty();
        }
    }

    @Test
    protected void anyDamageToASmallFileIsFound() {
        Sample sample = write(FIELDS, new RandomBatches(1), 16);
        byte[] whole = store.read(sample.file().path()).orElseThrow();
        for (int at = 0; at < whole.length; at += 97) {
            byte[] damaged = whole.clone();
            damaged[at] ^= 1;
            store.put(sample.file().path(), damaged);
            assertCorrupt(sample, "checksum");
        }
        store.put(sample.file().path(), Arrays.copyOf(whole, whole.length - 1));
        assertCorrupt(sample, whole.length + " were written");

        store.put(sample.file().path(), whole);
        assertThat(read(sample, bitmapOfRange(0, 16))).isEqualTo(sample.rows());
    }

    @Test
    protected void damageToALargeFileIsFound() {
        Sample sample = write(List.of(of(new ArrowType.FixedSizeBinary(4096))), new RandomBatches(1), 600);
        byte[] whole = store.read(sample.file().path()).orElseThrow();
        assertThat(sample.file().checksum()).isEqualTo(Checksums.checksum(whole, 0));

        for (int at : new int[] {whole.length - 50, 50, whole.length / 2}) {
            whole[at] ^= 1;
            store.put(sample.file().path(), whole);
            assertCorrupt(sample, "checksum");
            whole[at] ^= 1;
        }
    }

    @Test
    protected void readsOfOneFileAreIndependent() {
        Sample sample = write(List.of(struct(list(of(STRING)), of(INT))), new RandomBatches(1), 200);
        RoaringBitmap all = bitmapOfRange(0, 200);

        try (VectorSchemaRoot held = FileReads.batch(files, sample.file(), List.of(0), sample.fields(), all)) {
            IntStream.range(0, 40)
                    .parallel()
                    .forEach(i -> assertThat(read(sample, all)).isEqualTo(sample.rows()));
            assertThat(RandomBatches.rows(held)).isEqualTo(sample.rows());
        }
    }

    /** Writes a file from batches that each have their own root allocator, and are overwritten and freed at once. */
    protected Sample write(List<Field> fields, RandomBatches random, int... batchRows) {
        List<List<Object>> rows = new ArrayList<>();
        try (DataFileWriter writer = files.create(nextId(), fields)) {
            for (int count : batchRows) {
                try (BufferAllocator other = new RootAllocator();
                        VectorSchemaRoot batch = random.next(fields, count, other)) {
                    rows.addAll(RandomBatches.rows(batch));
                    writer.write(batch);
                    batch.getFieldVectors().forEach(DataFormatContract::overwrite);
                }
            }
            return new Sample(writer.finish().file(), fields, rows);
        }
    }

    protected List<List<Object>> read(Sample sample, RoaringBitmap rows) {
        return FileReads.rows(files, sample.file(), sample.fields(), rows);
    }

    protected ObjectId nextId() {
        return new ObjectId(1, ids++);
    }

    private void assertCorrupt(Sample sample, String fault) {
        assertThatThrownBy(() -> read(sample, bitmapOfRange(0, sample.file().rows())))
                .isInstanceOf(CorruptTableException.class)
                .hasMessageContainingAll(sample.file().path(), fault);
        assertThatThrownBy(() -> files.verify(sample.file()))
                .isInstanceOf(CorruptTableException.class)
                .hasMessageContainingAll(sample.file().path(), fault);
    }

    private static void overwrite(FieldVector vector) {
        for (ArrowBuf buffer : vector.getFieldBuffers()) {
            buffer.setZero(0, buffer.capacity());
        }
        vector.getChildrenFromFields().forEach(DataFormatContract::overwrite);
    }

    private static Field tagged(ArrowType type, String key, String value) {
        return new Field(key, new FieldType(true, type, null, Map.of(key, value)), List.of());
    }

    /** A file and what it should hold. */
    public record Sample(DataFile file, List<Field> fields, List<List<Object>> rows) {
        public List<List<Object>> rows(RoaringBitmap chosen) {
            return chosen.stream().mapToObj(rows::get).toList();
        }
    }
}
