package dev.sarissa.internal.file.lance;

import static dev.sarissa.testing.SampleFields.FLOAT;
import static dev.sarissa.testing.SampleFields.STRING;
import static dev.sarissa.testing.SampleFields.fixedList;
import static dev.sarissa.testing.SampleFields.named;
import static dev.sarissa.testing.SampleFields.of;
import static dev.sarissa.testing.SampleFields.required;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.internal.file.DataFileWriter;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.LocalStore;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.runtime.Parallel;
import dev.sarissa.testing.FileReads;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.SampleFields;
import dev.sarissa.types.RowCopier;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.compare.Range;
import org.apache.arrow.vector.compare.RangeEqualsVisitor;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

/** Whatever layout Lance chooses for a flat column, any of its rows must be decoded to what was written. */
class PageReaderTest {
    @TempDir
    Path directory;

    private final SplittableRandom random = new SplittableRandom(1);
    private final BufferAllocator allocator = new RootAllocator();
    private final LanceFormat format = new LanceFormat(() -> allocator, 1 << 24, Runnable::run);
    private DataFiles files;

    @BeforeEach
    void openStore() {
        files = format.files(new LocalStore(directory));
    }

    @AfterEach
    void close() {
        format.close();
        allocator.close();
    }

    /** Values come from a palette in runs, which leads Lance to its dictionaries and run lengths. */
    @ParameterizedTest
    @CsvSource({
        "1, 1, 1, 0",
        "700, 700, 1, 0.2",
        "2500, 2500, 1, 0",
        "5000, 9, 1, 0.2",
        "5000, 40, 300, 0.1",
        "9, 9, 1, 1"
    })
    void decodesEveryFlatType(int rows, int distinct, int run, double nullShare) {
        List<Field> fields = new ArrayList<>();
        fields.addAll(SampleFields.scalars());
        fields.add(required(fixedList(required(of(FLOAT)), 3)));
        fields.add(required(fixedList(required(of(FLOAT)), 128)));
        try (VectorSchemaRoot palette =
                        new RandomBatches(rows, depth -> nullShare, 5).next(fields, distinct, allocator);
                VectorSchemaRoot batch = spread(palette, rows, row -> row / run * 7 % distinct)) {
            check(batch);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {8, 16, 32, 64})
    void unpacksIntegersOfEveryWidth(int bits) {
        Field field = of(new ArrowType.Int(bits, false));
        try (VectorSchemaRoot batch =
                RowCopier.newBatch(new Schema(List.of(field, named("sparse", field))), allocator)) {
            int rows = 1024 * bits + 900;
            for (int row = 0; row < rows; row++) {
                long value = row < 1024 ? 0 : random.nextLong() >>> (Long.SIZE - row / 1024);
                ((BaseIntVector) batch.getVector(0)).setWithPossibleTruncate(row, value);
                if (random.nextInt(5) > 0) {
                    ((BaseIntVector) batch.getVector(1)).setWithPossibleTruncate(row, value);
                }
            }
            batch.setRowCount(rows);
            check(batch);
        }
    }

    /** Lance compresses text from 32 KiB on, keeps values of 256 bytes apart, and starts a page after 8 MiB. */
    @ParameterizedTest
    @CsvSource({
        "4000, 9, 0",
        "4000, 9, 0.3",
        "30, 100, 0.3",
        "2000, 100, 0",
        "2000, 100, 0.3",
        "30000, 200, 0.01",
        "200000, 20, 0.01"
    })
    void decodesText(int rows, int wordsMax, double nullShare) {
        try (VectorSchemaRoot batch = text(rows, wordsMax, nullShare)) {
            check(batch);
        }
    }

    /** Items of up to 16 bytes, of up to 64 and of more are each copied their own way. */
    @ParameterizedTest
    @ValueSource(ints = {1, 8, 16, 17, 64, 70})
    void decodesDictionariesOfShortText(int bytesMax) {
        try (VectorSchemaRoot batch =
                RowCopier.newBatch(new Schema(List.of(of(STRING), of(ArrowType.LargeUtf8.INSTANCE))), allocator)) {
            int rows = 20_000;
            for (int row = 0; row < rows; row++) {
                byte[] text = "abcdefghijklmn"
                        .repeat(5)
                        .substring(70 - random.nextInt(bytesMax + 1))
                        .getBytes(UTF_8);
                for (FieldVector vector : batch.getFieldVectors()) {
                    if (random.nextInt(10) > 0) {
                        ((VariableWidthFieldVector) vector).setSafe(row, text);
                    }
                }
            }
            batch.setRowCount(rows);
            check(batch);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 128})
    void decodesNullVectorsThatHaveItems(int size) {
        List<Field> fields = List.of(fixedList(of(FLOAT), size));
        try (VectorSchemaRoot batch = new RandomBatches(1, depth -> 0, 5).next(fields, 1500, allocator)) {
            random.ints(300, 0, 1500)
                    .forEach(row -> BitVectorHelper.unsetBit(batch.getVector(0).getValidityBuffer(), row));
            check(batch);
        }
    }

    @Test
    void readsOneFileOnManyThreads() {
        try (VectorSchemaRoot batch = text(3000, 9, 0.2)) {
            DataFile file = write(batch);
            List<Field> fields = batch.getSchema().getFields();
            List<List<Object>> written = RandomBatches.rows(batch);
            ExecutorService threads = Executors.newFixedThreadPool(4);
            try {
                Parallel.map(threads, IntStream.range(0, 200).boxed().toList(), seed -> {
                    RoaringBitmap wanted = RoaringBitmap.bitmapOfUnordered(
                            new SplittableRandom(seed).ints(20, 0, 3000).toArray());
                    return assertThat(FileReads.rows(files, file, fields, wanted))
                            .isEqualTo(wanted.stream().mapToObj(written::get).toList());
                });
            } finally {
                threads.shutdown();
            }
        }
    }

    private VectorSchemaRoot spread(VectorSchemaRoot palette, int rows, IntUnaryOperator source) {
        VectorSchemaRoot batch = RowCopier.newBatch(palette.getSchema(), allocator);
        for (int row = 0; row < rows; row++) {
            RowCopier.copy(palette, source.applyAsInt(row), 1, batch, row);
        }
        batch.setRowCount(rows);
        return batch;
    }

    private VectorSchemaRoot text(int rows, int wordsMax, double nullShare) {
        List<String> words = Stream.generate(() -> Long.toString(random.nextLong(1L << 26), 36))
                .limit(300)
                .toList();
        VectorSchemaRoot batch =
                RowCopier.newBatch(new Schema(List.of(of(STRING), of(ArrowType.LargeUtf8.INSTANCE))), allocator);
        for (int row = 0; row < rows; row++) {
            StringBuilder text =
                    new StringBuilder(row % 50 == 0 ? Character.toString(0x4e00 + random.nextInt(9999)) : "");
            random.ints(random.nextInt(wordsMax), 0, words.size()).forEach(word -> text.append(words.get(word)));
            for (FieldVector vector : batch.getFieldVectors()) {
                if (random.nextDouble() >= nullShare) {
                    ((VariableWidthFieldVector) vector)
                            .setSafe(row, text.toString().getBytes(UTF_8));
                }
            }
        }
        batch.setRowCount(rows);
        return batch;
    }

    private DataFile write(VectorSchemaRoot batch) {
        try (DataFileWriter writer =
                files.create(new ObjectId(1, 1), batch.getSchema().getFields())) {
            for (int start = 0; start < batch.getRowCount(); start += 10_000) {
                try (VectorSchemaRoot part = batch.slice(start, Math.min(10_000, batch.getRowCount() - start))) {
                    writer.write(part);
                }
            }
            return writer.finish().file();
        }
    }

    private void check(VectorSchemaRoot batch) {
        DataFile file = write(batch);
        int rows = batch.getRowCount();
        List<RoaringBitmap> choices = List.of(
                RoaringBitmap.bitmapOfRange(0, rows),
                RoaringBitmap.bitmapOf(rows - 1),
                RoaringBitmap.bitmapOfRange(rows / 3, rows - rows / 7),
                RoaringBitmap.bitmapOfUnordered(
                        random.ints(1 + rows / 100, 0, rows).toArray()),
                RoaringBitmap.bitmapOfUnordered(
                        random.ints(1 + rows / 2, 0, rows).toArray()));
        for (int position = 0; position < batch.getFieldVectors().size(); position++) {
            FieldVector written = batch.getVector(position);
            List<Field> field = List.of(written.getField());
            for (RoaringBitmap wanted : choices) {
                var row = wanted.getIntIterator();
                try (VectorSchemaRoot read = FileReads.batch(files, file, List.of(position), field, wanted)) {
                    RangeEqualsVisitor equality = new RangeEqualsVisitor(read.getVector(0), written, null);
                    assertThat(IntStream.range(0, read.getRowCount())
                                    .filter(i -> !equality.rangeEquals(new Range(i, row.next(), 1)))
                                    .findFirst())
                            .as("the first difference in %s", field)
                            .isEmpty();
                }
                assertThat(row.hasNext()).isFalse();
            }
        }
    }
}
