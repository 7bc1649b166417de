package dev.sarissa.internal.file.lance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.internal.file.DataFileWriter;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.file.Gather;
import dev.sarissa.internal.file.Runs;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.LocalStore;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.testing.DistantStore;
import dev.sarissa.testing.FileReads;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.SampleFields;
import dev.sarissa.types.Batches;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.roaringbitmap.RoaringBitmap;

/**
 * Seeded random schemas and values, in files of several pages, must come back by scan, range and take. The property
 * {@code sarissa.files.seeds} runs more of them, from {@code sarissa.files.seed} on.
 */
class RandomFilesTest {
    private static final List<Map<String, String>> ENCODINGS = List.of(
            Map.of(),
            Map.of(),
            Map.of("lance-encoding:compression", "zstd"),
            Map.of("lance-encoding:compression", "lz4", "lance-encoding:bss", "on"),
            Map.of("lance-encoding:compression", "none"));

    /** Lance starts a page when a leaf has 8 MiB. */
    private static final long COLUMN_BYTES = 20 << 20;

    @TempDir
    Path directory;

    private final BufferAllocator allocator = new RootAllocator();
    private final LanceFormat format = new LanceFormat(() -> allocator, 1 << 22, Runnable::run);

    @AfterEach
    void close() {
        format.close();
        allocator.close();
    }

    static LongStream seeds() {
        long first = Long.getLong("sarissa.files.seed", 0);
        return LongStream.range(first, first + Long.getLong("sarissa.files.seeds", 24));
    }

    /** Any type that a table accepts, with any share of nulls. */
    @ParameterizedTest
    @MethodSource("seeds")
    void aTablesOwnFile(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Field field = SampleFields.random(random, 3, true);
        DataFiles files = format.files(store(random));
        try (Written written = new Written(field, random, List.of(0.0, 0.0, 0.2, 0.97, 1.0), seed % 4 == 0);
                DataFileWriter writer = files.create(new ObjectId(1, seed), List.of(field))) {
            written.batches.forEach(writer::write);
            written.check(files, writer.finish().file(), random);
        }
    }

    /** Lance's writer aborts on some types, and on long stretches of nulls, unless a table's writer steps in. */
    @ParameterizedTest
    @MethodSource("seeds")
    void aFileOfLancesOwn(long seed) throws Exception {
        SplittableRandom random = new SplittableRandom(seed);
        int minorVersion = 1 + random.nextInt(2);
        Field field = StockFiles.encoded(
                SampleFields.random(random, 3, false), ENCODINGS.get(random.nextInt(ENCODINGS.size())));
        try (Written written = new Written(field, random, List.of(0.0, 0.0, 0.1, 0.3), seed % 4 == 0)) {
            DataFile file = StockFiles.write(directory, minorVersion, written.batches, allocator);
            written.check(format.files(store(random)), file, random);
        }
    }

    /** Version 2.0 has no null structs. */
    @ParameterizedTest
    @MethodSource("seeds")
    void aFileOfVersion20(long seed) throws Exception {
        SplittableRandom random = new SplittableRandom(seed);
        Field field = StockFiles.encoded(
                StockFiles.withoutNullStructs(SampleFields.random(random, 3, false)),
                ENCODINGS.get(random.nextInt(ENCODINGS.size())));
        try (Written written = new Written(field, random, List.of(0.0, 0.0, 0.2, 0.97, 1.0), seed % 4 == 0)) {
            DataFile file = StockFiles.write(directory, 0, written.batches, allocator);
            written.check(format.files(store(random)), file, random);
        }
    }

    /** Lance stores no values for a page whose items are all null at some depth, and the depth must come back. */
    @ParameterizedTest
    @CsvSource({"2, 1, 0", "2, 2, 0", "2, 2, 0.3", "3, 1, 0", "3, 2, 0", "3, 3, 0", "3, 3, 0.3"})
    void vectorsOfVectorsWithOnlyNulls(int levels, int nullDepth, double nullsAbove) throws Exception {
        Field field = SampleFields.fixedList(SampleFields.of(SampleFields.FLOAT), 128);
        for (int level = 1; level < levels; level++) {
            field = SampleFields.fixedList(field, 3);
        }
        List<Field> fields = List.of(field);
        try (VectorSchemaRoot batch =
                new RandomBatches(1, depth -> depth >= nullDepth ? 1 : nullsAbove, 3).next(fields, 40, allocator)) {
            DataFile file = StockFiles.write(directory, 1, List.of(batch), allocator);
            DataFiles files = format.files(new LocalStore(directory));

            try (VectorSchemaRoot read =
                    FileReads.batch(files, file, List.of(0), fields, RoaringBitmap.bitmapOfRange(0, 40))) {
                assertThat(RandomBatches.rows(read)).isEqualTo(RandomBatches.rows(batch));
            }
        }
    }

    /** A wrapped store is read as an object store is. */
    private ObjectStore store(SplittableRandom random) {
        LocalStore local = new LocalStore(directory);
        return random.nextBoolean() ? local : new DistantStore(local);
    }

    /** A column in a few stretches, each with its own nulls and lengths, and each a pattern that repeats in runs. */
    private final class Written implements AutoCloseable {
        private final Field field;
        private final List<VectorSchemaRoot> batches = new ArrayList<>();
        private final List<List<Object>> rows = new ArrayList<>();

        Written(Field field, SplittableRandom random, List<Double> nullShares, boolean isLarge) {
            this.field = field;
            for (int stretches = 1 + random.nextInt(3); stretches > 0; stretches--) {
                double[] nulls = random.ints(8, 0, nullShares.size())
                        .mapToDouble(nullShares::get)
                        .toArray();
                int lengthMax = List.of(1, 3, 12, StoredFields.listDepth(field) > 1 ? 12 : 90)
                        .get(random.nextInt(4));
                int distinct = List.of(1, 7, 300).get(random.nextInt(3));
                try (VectorSchemaRoot pattern = new RandomBatches(random.nextLong(), depth -> nulls[depth], lengthMax)
                        .next(List.of(field), distinct, allocator)) {
                    long rowBytes = 16 + Batches.bytes(pattern) / distinct;
                    long count = isLarge ? COLUMN_BYTES / 2 / rowBytes : random.nextLong(1 + (1 << 20) / rowBytes);
                    repeat(pattern, 1 + (int) count, random.nextBoolean() ? 1 : 1 + random.nextInt(600));
                }
            }
        }

        private void repeat(VectorSchemaRoot pattern, int count, int run) {
            List<List<Object>> values = RandomBatches.rows(pattern);
            Runs runs = new Runs();
            for (int row = 0; row < count; row++) {
                runs.add(0, row / run % values.size(), 1);
                rows.add(values.get(row / run % values.size()));
            }
            VectorSchemaRoot batch = VectorSchemaRoot.create(pattern.getSchema(), allocator);
            batches.add(batch);
            Gather.copy(pattern.getFieldVectors(), runs, batch.getVector(0));
            batch.setRowCount(count);
        }

        void check(DataFiles files, DataFile file, SplittableRandom random) {
            int count = rows.size();
            int start = random.nextInt(count);
            List<RoaringBitmap> choices = List.of(
                    RoaringBitmap.bitmapOf(random.nextInt(count)),
                    RoaringBitmap.bitmapOfRange(start, start + 1L + random.nextInt(count - start)),
                    RoaringBitmap.bitmapOfRange(0, count),
                    RoaringBitmap.bitmapOfUnordered(random.ints(256, 0, count).toArray()),
                    RoaringBitmap.bitmapOfUnordered(
                            random.ints(Math.min(count, 20_000), 0, count).toArray()));
            for (RoaringBitmap wanted : choices) {
                try (VectorSchemaRoot read = FileReads.batch(files, file, List.of(0), List.of(field), wanted)) {
                    int[] numbers = wanted.toArray();
                    // Comparing is far slower than reading, so a long read is compared at a prime stride.
                    int stride = Batches.bytes(read) > 1 << 20 ? 37 : 1;
                    for (int i = numbers.length - 1; i >= 0; i -= stride) {
                        Object value = RandomBatches.value(read.getVector(0), i);
                        if (!value.equals(rows.get(numbers[i]).get(0))) {
                            assertThat(value)
                                    .as("row %d of %s", numbers[i], field)
                                    .isEqualTo(rows.get(numbers[i]).get(0));
                        }
                    }
                    assertThat(read.getVector(0).getValueCount()).isEqualTo(numbers.length);
                }
            }
        }

        @Override
        public void close() {
            batches.forEach(VectorSchemaRoot::close);
        }
    }
}
