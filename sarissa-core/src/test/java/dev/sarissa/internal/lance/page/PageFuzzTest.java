package dev.sarissa.internal.lance.page;

import static dev.sarissa.internal.lance.page.FileLayout.COLUMN_PAGES;
import static dev.sarissa.internal.lance.page.FileLayout.FOOTER_BYTES;
import static dev.sarissa.internal.lance.page.FileLayout.FOOTER_COLUMN_TABLE;
import static dev.sarissa.internal.lance.page.FileLayout.PAGE_BUFFER_OFFSETS;
import static dev.sarissa.testing.SampleFields.INT;
import static dev.sarissa.testing.SampleFields.LONG;
import static dev.sarissa.testing.SampleFields.STRING;
import static dev.sarissa.testing.SampleFields.fixedList;
import static dev.sarissa.testing.SampleFields.of;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.sarissa.CorruptTableException;
import dev.sarissa.fuzz.Fuzz;
import dev.sarissa.fuzz.Mutator;
import dev.sarissa.fuzz.Outlines;
import dev.sarissa.internal.data.DataFileWriter;
import dev.sarissa.internal.lance.LanceFormat;
import dev.sarissa.internal.object.MalformedException;
import dev.sarissa.internal.object.ObjectId;
import dev.sarissa.internal.store.LocalStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;

/** Pages have no checksums, so damage may pass. But the vector is then a valid one, and the same however it is read. */
class PageFuzzTest {
    private static final int ROWS = 2500;
    private static final long ARROW_BYTES = 16 << 20;

    @TempDir
    Path directory;

    @SuppressWarnings("ArrayRecordComponent")
    private record Sample(Field field, int rows, byte[] file, List<Object> values) {}

    @Test
    void pages() throws IOException {
        List<Sample> samples = samples();
        for (Sample sample : samples) {
            assertThat(read(sample, sample.file(), all(sample))).isEqualTo(sample.values());
        }
        Fuzz.run(500, mutator -> {
            Sample sample = mutator.pick(samples);
            byte[] edited = edit(sample.file(), mutator);
            RoaringBitmap some = RoaringBitmap.bitmapOf(
                    mutator.random().ints(20, 0, sample.rows()).toArray());
            List<Object> whole;
            try {
                whole = Fuzz.parse(edited.length, () -> read(sample, edited, all(sample)));
            } catch (MalformedException damaged) {
                catchThrowableOfType(MalformedException.class, () -> read(sample, edited, some));
                throw new CorruptTableException(damaged.getMessage());
            }
            assertThat(read(sample, edited, some))
                    .isEqualTo(
                            whole.isEmpty()
                                    ? whole
                                    : some.stream().mapToObj(whole::get).toList());
        });
    }

    /** Edits the column's description, which then moves to the end, or the start of one of its buffers, or anything. */
    private static byte[] edit(byte[] file, Mutator mutator) {
        int footer = file.length - FOOTER_BYTES;
        int entry = Words.getInt(file, footer + FOOTER_COLUMN_TABLE, Long.BYTES);
        int start = Words.getInt(file, entry, Long.BYTES);
        byte[] description =
                Arrays.copyOfRange(file, start, start + Words.getInt(file, entry + Long.BYTES, Long.BYTES));
        long[] buffers =
                new Proto(ByteBuffer.wrap(description)).child(COLUMN_PAGES).numbers(PAGE_BUFFER_OFFSETS);
        if (buffers.length == 0 || mutator.oneIn(2)) {
            byte[] edited = mutator.edit(description, Outlines::protobuf, Outlines::protobuf);
            byte[] moved = Mutator.splice(file, footer, footer, edited);
            Words.setLong(moved, entry, footer);
            Words.setLong(moved, entry + Long.BYTES, edited.length);
            return moved;
        }
        int buffer = (int) buffers[mutator.random().nextInt(buffers.length)];
        return mutator.oneIn(3)
                ? mutator.overwrite(file, mutator.oneIn(5) ? entry : 0, file.length)
                : mutator.overwrite(file, buffer, buffer + 24);
    }

    private static RoaringBitmap all(Sample sample) {
        return RoaringBitmap.bitmapOfRange(0, sample.rows());
    }

    /** The values of some rows, or none if the layout is left to Lance. */
    private List<Object> read(Sample sample, byte[] content, RoaringBitmap rows) throws IOException {
        Path path = Files.write(directory.resolve("edited"), content);
        try (BufferAllocator allocator = new RootAllocator(ARROW_BYTES);
                FieldVector vector = sample.field().createVector(allocator);
                FileWindow file = new FileWindow(path, content.length)) {
            Optional<ColumnPages> pages = ColumnPages.open(file, 0, 1, sample.field(), sample.rows());
            if (pages.isEmpty()) {
                return List.of();
            }
            pages.get().read(file, new RowRuns(rows), vector);
            return values(vector);
        }
    }

    private static List<Object> values(FieldVector vector) {
        return IntStream.range(0, vector.getValueCount())
                .mapToObj(vector::getObject)
                .toList();
    }

    /** Columns that Lance packs, run-length encodes, looks up in a dictionary, compresses, keeps apart or leaves out. */
    private List<Sample> samples() throws IOException {
        List<Sample> samples = new ArrayList<>();
        for (int nullEvery : new int[] {0, 7}) {
            samples.add(sample(of(LONG), ROWS, nullEvery, row -> row * 31L));
            samples.add(sample(of(LONG), ROWS, nullEvery, row -> row * 0x9e37_79b9_7f4a_7c15L));
            samples.add(sample(of(INT), ROWS, nullEvery, row -> row / 100L));
            samples.add(sample(of(ArrowType.Bool.INSTANCE), ROWS, nullEvery, row -> row % 3 == 0));
            samples.add(sample(of(STRING), 700, nullEvery, row -> "row " + row));
            samples.add(sample(of(STRING), ROWS, nullEvery, row -> "kind " + row % 9));
            samples.add(sample(of(STRING), 1500, nullEvery, row -> (row + " ").repeat(8)));
            samples.add(sample(of(STRING), 30, nullEvery, row -> (row + " ").repeat(200)));
            samples.add(sample(of(STRING), 100, nullEvery, row -> (row + " ").repeat(200)));
            samples.add(sample(fixedList(of(INT), 80), 30, nullEvery, row -> Collections.nCopies(80, row)));
        }
        samples.add(sample(of(LONG), 100, 1, row -> 0L));
        return samples;
    }

    private Sample sample(Field field, int rows, int nullEvery, IntFunction<Object> value) throws IOException {
        try (BufferAllocator allocator = new RootAllocator();
                LanceFormat format = new LanceFormat(() -> allocator, 0);
                VectorSchemaRoot batch = VectorSchemaRoot.create(new Schema(List.of(field)), allocator);
                DataFileWriter writer =
                        format.files(new LocalStore(directory)).create(new ObjectId(1, 1), List.of(field))) {
            batch.allocateNew();
            for (int row = 0; row < rows; row++) {
                set(batch.getVector(0), row, value.apply(row));
                if (nullEvery > 0 && row % nullEvery == 0) {
                    BitVectorHelper.unsetBit(batch.getVector(0).getValidityBuffer(), row);
                }
            }
            batch.setRowCount(rows);
            writer.write(batch);
            Path path = directory.resolve(writer.finish().file().path());
            Sample sample = new Sample(field, rows, Files.readAllBytes(path), values(batch.getVector(0)));
            Files.delete(path);
            return sample;
        }
    }

    private static void set(FieldVector vector, int row, Object value) {
        if (vector instanceof BaseIntVector numbers) {
            numbers.setWithPossibleTruncate(row, ((Number) value).longValue());
        } else if (vector instanceof BitVector bits) {
            bits.setSafe(row, value.equals(true) ? 1 : 0);
        } else if (vector instanceof FixedSizeListVector list) {
            int start = list.startNewValue(row);
            IntStream.range(0, list.getListSize())
                    .forEach(i -> set(list.getDataVector(), start + i, ((List<?>) value).get(i)));
        } else {
            ((VarCharVector) vector).setSafe(row, value.toString().getBytes(UTF_8));
        }
    }
}
