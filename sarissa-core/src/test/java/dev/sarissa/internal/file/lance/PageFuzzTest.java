package dev.sarissa.internal.file.lance;

import static dev.sarissa.testing.SampleFields.FLOAT;
import static dev.sarissa.testing.SampleFields.INT;
import static dev.sarissa.testing.SampleFields.LONG;
import static dev.sarissa.testing.SampleFields.STRING;
import static dev.sarissa.testing.SampleFields.fixedList;
import static dev.sarissa.testing.SampleFields.list;
import static dev.sarissa.testing.SampleFields.of;
import static dev.sarissa.testing.SampleFields.required;
import static dev.sarissa.testing.SampleFields.struct;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.sarissa.InvalidInputException;
import dev.sarissa.SarissaException;
import dev.sarissa.fuzz.Fuzz;
import dev.sarissa.fuzz.Mutator;
import dev.sarissa.fuzz.Outlines;
import dev.sarissa.internal.file.ByteBudget;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.file.lance.decode.FileFooter;
import dev.sarissa.internal.file.lance.decode.Words;
import dev.sarissa.internal.file.lance.proto.FileProtos.ColumnMetadata;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.LocalStore;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.types.RowCopier;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;

/**
 * An imported file may have no checksums, so damage may pass. But the vector is then a valid one, and the same however it
 * is read.
 */
class PageFuzzTest {
    private static final long BATCH_BYTES = 4 << 20;
    private static final long ARROW_BYTES = 256 << 20;

    @TempDir
    Path directory;

    @SuppressWarnings("ArrayRecordComponent")
    private record Sample(Field field, DataFile described, byte[] file, List<List<Object>> values) {}

    @Test
    void pages() throws Exception {
        List<Sample> samples = samples();
        for (Sample sample : samples) {
            assertThat(read(sample, sample.file(), all(sample))).isEqualTo(sample.values());
        }
        Fuzz.run(2000, mutator -> {
            Sample sample = mutator.pick(samples);
            byte[] edited = edit(sample.file(), mutator);
            RoaringBitmap some = RoaringBitmap.bitmapOf(
                    mutator.random().ints(20, 0, sample.values().size()).toArray());
            List<List<Object>> whole;
            try {
                whole = read(sample, edited, all(sample));
            } catch (SarissaException damaged) {
                assertThat(damaged).hasMessageContaining("edited");
                catchThrowableOfType(SarissaException.class, () -> read(sample, edited, some));
                throw damaged;
            }
            assertThat(read(sample, edited, some))
                    .isEqualTo(some.stream().mapToObj(whole::get).toList());
        });
    }

    /** Edits a column's description, which then moves to the end, or the start of one of its buffers, or anything. */
    private static byte[] edit(byte[] file, Mutator mutator) throws IOException {
        FileFooter footer = FileFooter.parse(ByteBuffer.wrap(file), file.length);
        int entry = (int) footer.columnTable() + mutator.random().nextInt(footer.columns()) * FileFooter.ENTRY_BYTES;
        int start = (int) Words.getLong(file, entry);
        byte[] description = Arrays.copyOfRange(file, start, start + (int) Words.getLong(file, entry + Long.BYTES));
        List<Long> buffers = ColumnMetadata.parseFrom(description).getPagesList().stream()
                .flatMap(page -> page.getBufferOffsetsList().stream())
                .toList();
        if (buffers.isEmpty() || mutator.oneIn(2)) {
            int end = file.length - FileFooter.BYTES;
            byte[] edited = mutator.edit(description, Outlines::protobuf, Outlines::protobuf);
            byte[] moved = Mutator.splice(file, end, end, edited);
            Words.setLong(moved, entry, end);
            Words.setLong(moved, entry + Long.BYTES, edited.length);
            return moved;
        }
        int buffer = mutator.pick(buffers).intValue();
        return mutator.oneIn(3)
                ? mutator.overwrite(
                        file, mutator.oneIn(5) ? Math.max(0, (int) footer.metadataStart() - 200) : 0, file.length)
                : mutator.overwrite(file, buffer, buffer + 24);
    }

    private static RoaringBitmap all(Sample sample) {
        return RoaringBitmap.bitmapOfRange(0, sample.values().size());
    }

    private List<List<Object>> read(Sample sample, byte[] content, RoaringBitmap rows) throws Exception {
        Path path = Files.write(directory.resolve("edited.lance"), content);
        DataFile file = StockFiles.describe(
                path,
                sample.values().size(),
                content.length,
                sample.described().foreign().shape());
        try (BufferAllocator allocator = new RootAllocator(ARROW_BYTES);
                LanceFormat format = new LanceFormat(() -> allocator, 0, Runnable::run)) {
            DataFiles files = format.files(new LocalStore(directory));
            List<Field> fields = List.of(sample.field());
            List<FieldVector> read = Fuzz.parse(content.length, () -> {
                files.measure(file, List.of(0), fields, rows);
                return files.read(file, List.of(0), fields, rows, new ByteBudget(BATCH_BYTES));
            });
            try (VectorSchemaRoot batch = new VectorSchemaRoot(fields, read, rows.getCardinality())) {
                return RandomBatches.rows(batch);
            }
        } catch (ByteBudget.ExceededException e) {
            throw new InvalidInputException("The edited file claims more than a batch holds.");
        }
    }

    /** Columns that take every layout and every encoding. */
    private List<Sample> samples() throws Exception {
        Field packed = new Field(
                "packed",
                new FieldType(false, ArrowType.Struct.INSTANCE, null, Map.of("packed", "true")),
                List.of(required(of(LONG)), required(of(INT))));
        List<Sample> samples = new ArrayList<>(List.of(sample(packed, 1, 0, 3, 300, 1)));
        for (int minorVersion = 1; minorVersion <= 2; minorVersion++) {
            for (double nulls : new double[] {0, 0.2}) {
                for (Field field : List.of(
                        of(LONG),
                        of(ArrowType.Bool.INSTANCE),
                        of(STRING),
                        list(of(new ArrowType.Int(8, false))),
                        struct(list(list(of(INT))), of(STRING)),
                        list(fixedList(of(INT), 3)))) {
                    samples.add(sample(field, minorVersion, nulls, 4, 1500, 1));
                    samples.add(sample(field, minorVersion, nulls, 4, 9, 150));
                    samples.add(sample(field, minorVersion, nulls, 4, 1, 200));
                }
                samples.add(sample(of(STRING), minorVersion, nulls, 200, 80, 1));
                samples.add(sample(list(of(ArrowType.LargeBinary.INSTANCE)), minorVersion, nulls, 30, 8, 1));
                samples.add(sample(list(fixedList(of(INT), 80)), minorVersion, nulls, 3, 30, 1));
            }
            for (String scheme : List.of("zstd", "lz4")) {
                Map<String, String> encoding = Map.of("lance-encoding:compression", scheme, "lance-encoding:bss", "on");
                samples.add(sample(StockFiles.encoded(of(FLOAT), encoding), minorVersion, 0.1, 4, 2000, 1));
                samples.add(sample(StockFiles.encoded(of(STRING), encoding), minorVersion, 0.1, 4, 1000, 1));
                samples.add(sample(StockFiles.encoded(of(STRING), encoding), minorVersion, 0.1, 200, 80, 1));
            }
            samples.add(sample(of(LONG), minorVersion, 1, 4, 100, 1));
            samples.add(sample(list(of(LONG)), minorVersion, 0.5, 0, 1000, 1));
        }
        samples.add(sample(packed, 0, 0, 3, 300, 1));
        samples.addAll(samplesOfVersion20());
        samples.addAll(samplesOfBlobs());
        return samples;
    }

    private List<Sample> samplesOfVersion20() throws Exception {
        List<Sample> samples = new ArrayList<>();
        for (double nulls : new double[] {0, 0.2, 1}) {
            for (Field field : List.of(
                    of(LONG),
                    of(ArrowType.Bool.INSTANCE),
                    of(STRING),
                    required(struct(list(list(of(INT))), of(STRING))),
                    list(fixedList(of(INT), 3)))) {
                samples.add(sample(field, 0, nulls, 4, 600, 1));
            }
            samples.add(sample(list(of(STRING)), 0, nulls, 4, 9, 50));
        }
        for (String scheme : List.of("zstd", "lz4", "fsst")) {
            Field compressed = StockFiles.encoded(of(STRING), Map.of("lance-encoding:compression", scheme));
            samples.add(sample(compressed, 0, 0.1, 30, 400, 1));
        }
        return samples;
    }

    private List<Sample> samplesOfBlobs() throws Exception {
        List<Sample> samples = new ArrayList<>();
        Field blob = StockFiles.encoded(SidecarBlobs.FIELD, StockFiles.BLOB);
        for (int minorVersion = 0; minorVersion <= 1; minorVersion++) {
            samples.add(sample(blob, minorVersion, 0.2, 4, 30, 1));
            samples.add(sample(required(struct(blob)), minorVersion, 0.2, 4, 30, 1));
        }
        List<byte[]> values = SidecarBlobs.values(200, 7000, -1, 3, 0, 300, 8000, 9);
        try (BufferAllocator allocator = new RootAllocator()) {
            DataFile file = SidecarBlobs.write(directory.resolve("edited"), values, allocator);
            byte[] content = Files.readAllBytes(directory.resolve(file.path()));
            samples.addAll(
                    Collections.nCopies(4, new Sample(SidecarBlobs.FIELD, file, content, SidecarBlobs.rows(values))));
        }
        return samples;
    }

    private Sample sample(Field field, int minorVersion, double nulls, int lengthMax, int distinct, int run)
            throws Exception {
        List<Field> fields = List.of(field);
        try (BufferAllocator allocator = new RootAllocator();
                VectorSchemaRoot pattern =
                        new RandomBatches(distinct, depth -> nulls, lengthMax).next(fields, distinct, allocator);
                VectorSchemaRoot batch = RowCopier.newBatch(new Schema(fields), allocator)) {
            for (int row = 0; row < distinct * run; row++) {
                RowCopier.copy(pattern, row / run, 1, batch, row);
            }
            batch.setRowCount(distinct * run);
            DataFile file = StockFiles.write(directory, minorVersion, List.of(batch), allocator);
            return new Sample(
                    field, file, Files.readAllBytes(directory.resolve(file.path())), RandomBatches.rows(batch));
        }
    }
}
