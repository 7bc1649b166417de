package dev.sarissa.internal.file.lance;

import static dev.sarissa.testing.SampleFields.INT;
import static dev.sarissa.testing.SampleFields.LONG;
import static dev.sarissa.testing.SampleFields.STRING;
import static dev.sarissa.testing.SampleFields.list;
import static dev.sarissa.testing.SampleFields.of;
import static dev.sarissa.testing.SampleFields.required;
import static dev.sarissa.testing.SampleFields.struct;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import dev.sarissa.CorruptTableException;
import dev.sarissa.UnsupportedFeatureException;
import dev.sarissa.fuzz.Mutator;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.file.lance.decode.FileFooter;
import dev.sarissa.internal.file.lance.decode.Words;
import dev.sarissa.internal.file.lance.proto.ArrayProtos;
import dev.sarissa.internal.file.lance.proto.ArrayProtos.ArrayEncoding;
import dev.sarissa.internal.file.lance.proto.ArrayProtos.ColumnEncoding;
import dev.sarissa.internal.file.lance.proto.FileProtos;
import dev.sarissa.internal.file.lance.proto.FileProtos.ColumnMetadata;
import dev.sarissa.internal.file.lance.proto.FileProtos.PageMetadata;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.LocalStore;
import dev.sarissa.internal.storage.StoreWrapper;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.testing.DistantStore;
import dev.sarissa.testing.FileReads;
import dev.sarissa.testing.RandomBatches;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roaringbitmap.RoaringBitmap;

/** What random files of version 2.0 do not show: encodings that today's Lance does not choose, gaps, and costs. */
class ArrayEncodingsTest {
    private static final ColumnEncoding PLAIN = ColumnEncoding.newBuilder()
            .setValues(ArrayProtos.Nothing.getDefaultInstance())
            .build();

    @TempDir
    Path directory;

    private final BufferAllocator allocator = new RootAllocator();
    private final LanceFormat format = new LanceFormat(() -> allocator, 1 << 22, Runnable::run);

    @AfterEach
    void close() {
        format.close();
        allocator.close();
    }

    @ParameterizedTest
    @CsvSource({"1, false", "5, true", "13, false", "61, true", "64, true"})
    void integersThatArePackedBitByBit(int bits, boolean isSigned) throws Exception {
        long[] values = new SplittableRandom(bits)
                .longs(100)
                .map(value -> isSigned ? value >> -bits : value >>> -bits)
                .toArray();
        BitSet packed = new BitSet();
        for (int bit = 0; bit < values.length * bits; bit++) {
            packed.set(bit, (values[bit / bits] >>> (bit % bits) & 1) == 1);
        }
        ArrayEncoding.Builder page = ArrayEncoding.newBuilder();
        page.getBitStreamBuilder().setBits(64).setPackedBits(bits).setSigned(isSigned);

        assertThat(read(of(LONG), 100, PLAIN, page, Arrays.copyOf(packed.toByteArray(), (100 * bits + 7) / 8)))
                .isEqualTo(LongStream.of(values)
                        .mapToObj(value -> HexFormat.of().toHexDigits(Long.reverseBytes(value)))
                        .toList());
    }

    @ParameterizedTest
    @CsvSource({"0, 00000000", "3, 07000000"})
    void integersThatArePackedInLanes(int bits, String second) throws Exception {
        byte[] blocks = new byte[2 * 128 * bits];
        Arrays.fill(blocks, blocks.length / 2, blocks.length, (byte) -1);
        ArrayEncoding.Builder page = ArrayEncoding.newBuilder();
        page.getBitLanesBuilder().setBits(32).setPackedBits(bits);

        List<Object> values = read(of(INT), 1500, PLAIN, page, blocks);

        assertThat(values.subList(0, 1024)).containsOnly("00000000");
        assertThat(values.subList(1024, 1500)).containsOnly(second);
    }

    @Test
    void stringsOfOneLengthInAColumnWithZones() throws Exception {
        ArrayEncoding.Builder page = ArrayEncoding.newBuilder();
        page.getFixedSizeBinaryBuilder()
                .setWidth(2)
                .getBytesBuilder()
                .getFlatBuilder()
                .setBits(16);
        ColumnEncoding.Builder zoned = ColumnEncoding.newBuilder();
        zoned.getZoneIndexBuilder().setZoneRows(2).setInner(PLAIN);

        assertThat(read(of(STRING), 3, zoned.build(), page, HexFormat.of().parseHex("616263646566")))
                .containsExactly("6162", "6364", "6566");
    }

    @Test
    void constants() throws Exception {
        ArrayEncoding.Builder page = ArrayEncoding.newBuilder();
        page.getConstantBuilder().setValue(ByteString.copyFromUtf8("abcd"));

        assertThat(read(of(INT), 2, PLAIN, page, new byte[0])).containsExactly("61626364", "61626364");
        assertThat(read(of(STRING), 2, PLAIN, page, new byte[0])).containsExactly("61626364", "61626364");
        assertThatThrownBy(() -> read(of(LONG), 2, PLAIN, page, new byte[0])).isInstanceOf(CorruptTableException.class);
    }

    @Test
    void anUnknownCompressionIsNamed() {
        ArrayEncoding.Builder page = ArrayEncoding.newBuilder();
        page.getFlatBuilder().setBits(32).getCompressorBuilder().setScheme("brotli");

        assertThatThrownBy(() -> read(of(INT), 1, PLAIN, page, new byte[4]))
                .isInstanceOf(UnsupportedFeatureException.class)
                .hasMessageContaining("brotli");
    }

    @Test
    void aLeafThatTheFileLacksIsNull() throws Exception {
        Field item = required(struct(required(of(INT))));
        try (VectorSchemaRoot batch = new RandomBatches(1).next(List.of(list(item)), 50, allocator)) {
            DataFile written = StockFiles.write(directory, 0, List.of(batch), allocator);
            DataFile.Shape shape = new DataFile.Shape(0, List.of(List.of(2, -1)));
            DataFile file = StockFiles.describe(directory.resolve(written.path()), 50, written.bytes(), shape);
            List<Field> wider = List.of(list(struct(of(INT), list(of(STRING)))));
            DataFiles files = format.files(new LocalStore(directory));

            assertThat(FileReads.rows(files, file, wider, RoaringBitmap.bitmapOfRange(0, 50)))
                    .hasToString(RandomBatches.rows(batch).toString().replaceAll("(\\p{XDigit}{8})]", "$1, null]"));
        }
    }

    @Test
    void aTakeFetchesOnlyItsValueOnceItsOffsetsAreCached() throws Exception {
        List<Field> fields = List.of(list(of(STRING)));
        List<Integer> requests = new ArrayList<>();
        ObjectStore distant = new DistantStore(new LocalStore(directory));
        DataFiles files = format.files(new StoreWrapper() {
            @Override
            public ObjectStore delegate() {
                return distant;
            }

            @Override
            public byte[] read(String path, long offset, int length) {
                requests.add(length);
                return distant.read(path, offset, length);
            }
        });
        try (VectorSchemaRoot batch = new RandomBatches(1, depth -> 0, 12).next(fields, 20_000, allocator)) {
            DataFile file = StockFiles.write(directory, 0, List.of(batch), allocator);
            RoaringBitmap rows = RoaringBitmap.bitmapOf(1000, 1001);

            long measured = files.measure(file, List.of(0), fields, rows);
            assertThat(requests.stream().mapToLong(length -> length).sum()).isLessThan(file.bytes() / 4);
            requests.clear();

            assertThat(FileReads.rows(files, file, fields, rows))
                    .isEqualTo(List.of(
                            List.of(RandomBatches.value(batch.getVector(0), 1000)),
                            List.of(RandomBatches.value(batch.getVector(0), 1001))));
            assertThat(measured).isBetween(16L, 4096L);
            assertThat(requests).singleElement().matches(length -> length <= 8192);
        }
    }

    /** Reads a file that Lance wrote, after its column has been replaced by one page with one buffer. */
    private List<Object> read(Field field, int rows, ColumnEncoding column, ArrayEncoding.Builder page, byte[] buffer)
            throws Exception {
        DataFile written;
        try (VectorSchemaRoot batch = new RandomBatches(1).next(List.of(field), rows, allocator)) {
            written = StockFiles.write(directory, 0, List.of(batch), allocator);
        }
        Path path = directory.resolve(written.path());
        byte[] file = Files.readAllBytes(path);
        int entry = (int) FileFooter.parse(ByteBuffer.wrap(file), file.length).columnTable();
        int end = file.length - FileFooter.BYTES;
        byte[] description = ColumnMetadata.newBuilder()
                .setEncoding(direct(column))
                .addPages(PageMetadata.newBuilder()
                        .setRows(rows)
                        .addBufferOffsets(end)
                        .addBufferSizes(buffer.length)
                        .setEncoding(direct(page.build())))
                .build()
                .toByteArray();
        byte[] edited = Mutator.splice(Mutator.splice(file, end, end, description), end, end, buffer);
        Words.setLong(edited, entry, end + (long) buffer.length);
        Words.setLong(edited, entry + Long.BYTES, description.length);
        DataFile described = StockFiles.describe(
                Files.write(path, edited),
                rows,
                edited.length,
                written.foreign().shape());
        DataFiles files = format.files(new LocalStore(directory));
        return FileReads.rows(files, described, List.of(field), RoaringBitmap.bitmapOfRange(0, rows)).stream()
                .map(row -> row.get(0))
                .toList();
    }

    private static FileProtos.Encoding direct(Message message) {
        FileProtos.Encoding.Builder encoding = FileProtos.Encoding.newBuilder();
        encoding.getDirectBuilder().getEncodingBuilder().setValue(message.toByteString());
        return encoding.build();
    }
}
