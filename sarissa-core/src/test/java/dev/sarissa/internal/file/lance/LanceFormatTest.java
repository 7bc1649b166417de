package dev.sarissa.internal.file.lance;

import static dev.sarissa.testing.SampleFields.INT;
import static dev.sarissa.testing.SampleFields.STRING;
import static dev.sarissa.testing.SampleFields.fixedList;
import static dev.sarissa.testing.SampleFields.largeList;
import static dev.sarissa.testing.SampleFields.list;
import static dev.sarissa.testing.SampleFields.of;
import static dev.sarissa.testing.SampleFields.struct;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.roaringbitmap.RoaringBitmap.bitmapOfRange;

import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.file.DataFileWriter;
import dev.sarissa.internal.file.DataFormat;
import dev.sarissa.internal.file.DataFormatContract;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.LocalStore;
import dev.sarissa.internal.storage.MemoryStore;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.testing.FileReads;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.types.RowCopier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.file.LanceFileReader;
import org.roaringbitmap.RoaringBitmap;

class LanceFormatTest extends DataFormatContract {
    @TempDir
    Path directory;

    @Override
    protected DataFormat newFormat(Supplier<BufferAllocator> memory) {
        return new LanceFormat(memory, 1 << 20, Runnable::run);
    }

    @Override
    protected ObjectStore newStore() {
        return new LocalStore(directory);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a b",
                "a#b",
                "50%",
                "a%20b%2F",
                "a?b=c",
                "'\"`",
                "語/é😀",
                "a\\b",
                "a:b",
                "~",
                "[*]{^}|<>",
                "a\nb",
                " a "
            })
    void anyDirectoryWorks(String name) {
        files = format.files(new LocalStore(directory.resolve(name)));
        Sample sample = write(FIELDS, new RandomBatches(1), 16);

        assertThat(read(sample, bitmapOfRange(0, 16))).isEqualTo(sample.rows());
        assertThat(directory.toFile().list()).hasSize(1);
        assertThat(directory.resolve(name).resolve("data").toFile().list())
                .containsExactly(sample.file().id() + ".lance");
    }

    /** The larger file holds block checksums. */
    @ParameterizedTest
    @ValueSource(ints = {16, 5000})
    void filesAreOrdinaryVersion21Files(int rows) throws Exception {
        Sample sample = write(FIELDS, new RandomBatches(1), rows);
        assertThat(sample.file().blocks()).isEqualTo(rows > 16 ? DataFile.Blocks.INSIDE : DataFile.Blocks.UNCHECKED);
        Path path = directory.resolve(sample.file().path());

        assertThat(Files.readAllBytes(path)).endsWith(2, 0, 1, 0, 'L', 'A', 'N', 'C');
        assertThat(Files.getPosixFilePermissions(path))
                .isEqualTo(Files.getPosixFilePermissions(Files.createFile(directory.resolve("plain"))));
        try (LanceFileReader lance = LanceFileReader.open(path.toString(), allocator)) {
            assertThat(lance.schema().getFields()).extracting(Field::getName).containsExactly("id", "text", "vector");
            assertThat(RandomBatches.rows(lance.readAll(null, null, 100))).isEqualTo(sample.rows());
        }
    }

    @Test
    void anAbandonedWriteLeavesNoHiddenFile() {
        try (DataFileWriter writer = files.create(nextId(), FIELDS);
                VectorSchemaRoot batch = new RandomBatches(1).next(FIELDS, 50, allocator)) {
            writer.write(batch);
        }
        files.create(nextId(), FIELDS).close();
        assertThat(directory.resolve("data")).isEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource({"0.3, 60", "0.9, 3"})
    void nullStructsAboveWideOrSparseListsComeBack(double nulls, int lengthMax) {
        List<Field> fields = List.of(struct(list(of(STRING))), struct(struct(largeList(fixedList(of(INT), 70)))));
        Sample sample = write(fields, new RandomBatches(1, depth -> nulls, lengthMax), 300);
        assertThat(read(sample, bitmapOfRange(0, 300))).isEqualTo(sample.rows());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLongStretchOfEmptyListsComesBack(boolean first) {
        List<Field> fields =
                List.of(list(of(INT)), list(of(STRING)), struct(list(list(of(ArrowType.Bool.INSTANCE)))), of(INT));
        try (VectorSchemaRoot empty = new RandomBatches(1, depth -> 0.2, 0).next(fields, 100, allocator);
                VectorSchemaRoot dense = new RandomBatches(1, depth -> 0, 12).next(fields, 100, allocator)) {
            assertRepeatsComeBack(fields, first ? List.of(empty, dense) : List.of(dense, empty), 700);
        }
        assertThat(directory.resolve("data").toFile().list()).hasSize(1);
    }

    @Test
    void aBatchMayRunAcrossPagesWithAndWithoutNullItems() {
        List<Field> fields = List.of(list(fixedList(of(INT), 128)), of(STRING));
        try (VectorSchemaRoot full = new RandomBatches(1, depth -> 0, 8).next(fields, 30, allocator);
                VectorSchemaRoot holed = new RandomBatches(1, depth -> 0.2, 8).next(fields, 30, allocator)) {
            assertRepeatsComeBack(fields, List.of(full, holed), 200);
        }
    }

    /** Writes each pattern many times over as one batch, and reads the first and last copy of each. */
    private void assertRepeatsComeBack(List<Field> fields, List<VectorSchemaRoot> patterns, int repeats) {
        List<List<Object>> expected = new ArrayList<>();
        RoaringBitmap ends = new RoaringBitmap();
        try (DataFileWriter writer = files.create(nextId(), fields)) {
            for (VectorSchemaRoot pattern : patterns) {
                int rows = pattern.getRowCount();
                ends.add((long) writer.rows(), (long) writer.rows() + rows);
                try (VectorSchemaRoot batch = RowCopier.newBatch(new Schema(fields), allocator)) {
                    IntStream.range(0, repeats).forEach(i -> RowCopier.copy(pattern, 0, rows, batch, i * rows));
                    batch.setRowCount(repeats * rows);
                    writer.write(batch);
                }
                ends.add((long) writer.rows() - rows, (long) writer.rows());
                expected.addAll(RandomBatches.rows(pattern));
                expected.addAll(RandomBatches.rows(pattern));
            }
            assertThat(read(new Sample(writer.finish().file(), fields, expected), ends))
                    .isEqualTo(expected);
        }
    }

    /** Lance has a layout for each of these sizes, and another for a page in which no item has a value. */
    @ParameterizedTest
    @ValueSource(ints = {2, 3, 128, 600})
    void fixedSizeListsOfOnlyNullsComeBack(int size) {
        for (ArrowType item : List.of(INT, ArrowType.Bool.INSTANCE)) {
            List<Field> fields = List.of(fixedList(of(item), size), list(fixedList(of(item), size)));
            for (double nullLists : new double[] {0, 0.3}) {
                Sample sample =
                        write(fields.subList(0, 1), new RandomBatches(1, depth -> depth > 0 ? 1 : nullLists, 3), 40);
                assertThat(read(sample, bitmapOfRange(0, 40))).isEqualTo(sample.rows());
                sample = write(fields.subList(1, 2), new RandomBatches(1, depth -> depth > 1 ? 1 : nullLists, 3), 40);
                assertThat(read(sample, bitmapOfRange(0, 40))).isEqualTo(sample.rows());
            }
        }
    }

    /** Lance's writer aborts on the first, and fails on the second, if they are given to it as they are. */
    @Test
    void nullsAmongManyBooleansAndAroundAFieldOfTypeNullComeBack() {
        List<Field> fields = List.of(
                fixedList(of(ArrowType.Bool.INSTANCE), 4096), struct(struct(of(ArrowType.Null.INSTANCE), of(INT))));
        Sample sample = write(fields, new RandomBatches(1), 40);

        assertThat(read(sample, bitmapOfRange(0, 40))).isEqualTo(sample.rows());
    }

    @ParameterizedTest
    @CsvSource({"256, false", "4, true"})
    void binariesAreCompressedOnlyIfThatPays(int distinctBytes, boolean compressed) {
        int valueBytes = 100_000;
        List<Field> fields = List.of(of(ArrowType.Binary.INSTANCE));
        SplittableRandom random = new SplittableRandom(1);
        try (DataFileWriter writer = files.create(nextId(), fields);
                VectorSchemaRoot batch = VectorSchemaRoot.create(new Schema(fields), allocator)) {
            int rows = 1_000_000 / valueBytes;
            for (int row = 0; row < rows; row++) {
                byte[] value = new byte[valueBytes];
                IntStream.range(0, valueBytes).forEach(i -> value[i] = (byte) random.nextInt(distinctBytes));
                ((VarBinaryVector) batch.getVector(0)).setSafe(row, value);
            }
            batch.setRowCount(rows);
            writer.write(batch);
            Sample sample = new Sample(writer.finish().file(), fields, RandomBatches.rows(batch));

            String content = new String(store.read(sample.file().path()).orElseThrow(), ISO_8859_1);
            String zstdMagic = new String(HexFormat.of().parseHex("28b52ffd"), ISO_8859_1);
            assertThat(content.contains(zstdMagic)).isEqualTo(compressed);
            assertThat(read(sample, bitmapOfRange(0, rows))).isEqualTo(sample.rows());
        }
    }

    @Test
    void takesBuffersThatAreSlicedOrLooselyAligned() {
        List<Field> fields = List.of(of(STRING), list(of(STRING)), of(new ArrowType.Decimal(38, 0, 128)));
        RandomBatches random = new RandomBatches(1, depth -> 0, 5);
        try (DataFileWriter writer = files.create(nextId(), fields);
                VectorSchemaRoot batch = random.next(fields, 20, allocator);
                ArrowBuf spare = allocator.buffer(1024)) {
            // Offsets that do not start at zero, as in a slice from another language, and decimals on 8-byte bounds.
            ArrowBuf decimals = spare.slice(8, 20 * 16);
            decimals.setBytes(0, batch.getVector(2).getDataBuffer(), 0, 20 * 16);
            for (FieldVector vector : batch.getFieldVectors()) {
                List<ArrowBuf> buffers = vector.getFieldBuffers();
                buffers.set(
                        1,
                        vector == batch.getVector(2) ? decimals : buffers.get(1).slice(12, 18 * 4));
                buffers.forEach(buffer -> buffer.getReferenceManager().retain());
                vector.loadFieldBuffers(new ArrowFieldNode(17, 0), buffers);
                buffers.forEach(ArrowBuf::close);
            }
            VectorSchemaRoot sliced = new VectorSchemaRoot(fields, batch.getFieldVectors(), 17);
            writer.write(sliced);
            Sample sample = new Sample(writer.finish().file(), fields, RandomBatches.rows(sliced));
            assertThat(read(sample, bitmapOfRange(0, 17))).isEqualTo(sample.rows());
        }
    }

    @Test
    void refusesAFileWithOtherColumnsThanExpected() {
        DataFile file = write(FIELDS, new RandomBatches(1), 16).file();
        for (int position : List.of(1, 3)) {
            assertThatThrownBy(() ->
                            FileReads.rows(files, file, List.of(position), FIELDS.subList(0, 1), bitmapOfRange(0, 1)))
                    .isInstanceOf(CorruptTableException.class)
                    .hasMessageContainingAll(file.path(), "int32", "'id'");
        }
    }

    @Test
    void explainsAnUnsupportedPlatform() {
        assertThatThrownBy(() -> NativeLibraries.checkPlatform("Windows 11 amd64"))
                .hasMessageContainingAll("Windows 11 amd64", "Linux");
    }

    @Test
    void explainsAMissingAddOpens() throws Exception {
        Process java = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        WithoutAddOpens.class.getName())
                .redirectErrorStream(true)
                .start();
        assertThat(new String(java.getInputStream().readAllBytes(), UTF_8))
                .contains("InvalidInputException", "--add-opens=java.base/java.nio=ALL-UNNAMED");
        assertThat(java.waitFor()).isNotZero();
    }

    static final class WithoutAddOpens {
        public static void main(String[] arguments) {
            new LanceFormat(RootAllocator::new, 0, Runnable::run)
                    .files(new MemoryStore("memory://test"))
                    .allocator();
        }
    }
}
