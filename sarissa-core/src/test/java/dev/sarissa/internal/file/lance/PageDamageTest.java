package dev.sarissa.internal.file.lance;

import static dev.sarissa.testing.SampleFields.STRING;
import static dev.sarissa.testing.SampleFields.of;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.CorruptTableException;
import dev.sarissa.UnsupportedFeatureException;
import dev.sarissa.internal.file.DataFileWriter;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.LocalStore;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.testing.FileReads;
import dev.sarissa.types.RowCopier;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roaringbitmap.RoaringBitmap;

/** An imported file is read before it has checksums, so damage may pass, but it must do no harm of its own. */
class PageDamageTest {
    private static final List<Field> FIELDS = List.of(of(STRING));

    @TempDir
    Path directory;

    private final BufferAllocator allocator = new RootAllocator(8 << 20);
    private final LanceFormat format = new LanceFormat(() -> allocator, 1 << 24, Runnable::run);
    private DataFiles files;
    private DataFile file;
    private byte[] sound;

    @BeforeEach
    void openStore() {
        files = format.files(new LocalStore(directory));
    }

    @AfterEach
    void close() {
        format.close();
        allocator.close();
    }

    /** The layouts are chunks, compressed chunks, a dictionary, and values that are kept apart. */
    @ParameterizedTest
    @CsvSource({"1000, 1000, 1", "3000, 3000, 5", "3000, 9, 5", "100, 100, 200"})
    void damageThatShowsIsReportedAsSuch(int rows, int distinct, int repeats) throws IOException {
        write(rows, row -> (row % distinct + " ").repeat(repeats));
        SplittableRandom random = new SplittableRandom(rows);
        int reported = 0;
        for (int attempt = 0; attempt < 25; attempt++) {
            byte[] damaged = sound.clone();
            random.ints(20, 0, sound.length).forEach(at -> damaged[at] = (byte) random.nextInt());
            store(damaged);
            try {
                assertThat(read()).hasSize(rows);
            } catch (CorruptTableException | UnsupportedFeatureException e) {
                assertThat(e).hasMessageContaining(file.path());
                reported++;
            }
        }
        assertThat(reported).isPositive();
    }

    @Test
    void refusesADictionaryItemThatRunsOverOthers() throws IOException {
        write(4000, row -> row < 3000 ? "first" : "%100d".formatted(row % 100));

        damage(find("first") - 101 * Integer.BYTES, 10_000);

        assertCorrupt();
    }

    @Test
    void refusesAWideValueOfAnotherLengthThanItsIndexGives() throws IOException {
        write(20, row -> "%-300s".formatted("row " + row));

        damage(find("row 7") - Integer.BYTES, 200);

        assertCorrupt();
    }

    @Test
    void refusesAValueThatEndsInTheNextChunk() throws IOException {
        write(1000, row -> "row %10d".formatted(row));
        int firstValue = find("row ");
        int end = ByteBuffer.wrap(sound).order(ByteOrder.LITTLE_ENDIAN).getInt(firstValue - Integer.BYTES);

        damage(firstValue - Integer.BYTES, end + 100);

        assertCorrupt();
    }

    /** The file starts with the index of its page, and the low bits of an entry give a chunk's rows. */
    @Test
    void forgetsADamagedIndexOnceTheFileIsRestored() throws IOException {
        write(1000, row -> "row %10d".formatted(row));
        List<List<Object>> written = read();
        byte[] damaged = sound.clone();
        damaged[0]--;
        store(damaged);
        assertCorrupt();

        Files.write(directory.resolve(file.path()), sound);

        assertThat(read()).isEqualTo(written);
    }

    private void write(int rows, IntFunction<String> value) throws IOException {
        try (VectorSchemaRoot batch = RowCopier.newBatch(new Schema(FIELDS), allocator);
                DataFileWriter writer = files.create(new ObjectId(1, 1), FIELDS)) {
            for (int row = 0; row < rows; row++) {
                ((VarCharVector) batch.getVector(0))
                        .setSafe(row, value.apply(row).getBytes(ISO_8859_1));
            }
            batch.setRowCount(rows);
            writer.write(batch);
            file = writer.finish().file();
        }
        sound = Files.readAllBytes(directory.resolve(file.path()));
    }

    private int find(String text) {
        return new String(sound, ISO_8859_1).indexOf(text);
    }

    private void damage(int at, int value) throws IOException {
        store(ByteBuffer.wrap(sound.clone())
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(at, value)
                .array());
    }

    /** Makes the file an imported one with this content, of which nothing is cached. */
    private void store(byte[] content) throws IOException {
        Path path = Files.write(directory.resolve("imported.lance"), content);
        file = StockFiles.describe(path, file.rows(), content.length, new DataFile.Shape(1, List.of(List.of(0))));
    }

    private List<List<Object>> read() {
        return FileReads.rows(files, file, FIELDS, RoaringBitmap.bitmapOfRange(0, file.rows()));
    }

    private void assertCorrupt() {
        assertThatThrownBy(() -> read())
                .isInstanceOf(CorruptTableException.class)
                .hasMessageContaining(file.path());
    }
}
