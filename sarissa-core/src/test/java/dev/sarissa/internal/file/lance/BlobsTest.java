package dev.sarissa.internal.file.lance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.CorruptTableException;
import dev.sarissa.UnsupportedFeatureException;
import dev.sarissa.internal.file.ByteBudget;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.LocalStore;
import dev.sarissa.internal.storage.StoreWrapper;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.testing.DistantStore;
import dev.sarissa.testing.FileReads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.LargeVarBinaryVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

/** Blobs of both versions are read as bytes, and their sidecar files are checked like any other. */
class BlobsTest {
    private static final List<Field> FIELDS = List.of(SidecarBlobs.FIELD);
    private static final List<byte[]> VALUES = SidecarBlobs.values(2, 0, -1, 5000, 20_000, 70, 5000, 9000, -1);
    private static final RoaringBitmap ALL = RoaringBitmap.bitmapOfRange(0, VALUES.size());
    private static final int DEDICATED = SidecarBlobs.PACK + 1;

    @TempDir
    Path directory;

    @TempDir
    Path table;

    private final BufferAllocator allocator = new RootAllocator();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final LanceFormat format = new LanceFormat(() -> allocator, 1 << 22, threads);

    @AfterEach
    void close() {
        threads.shutdownNow();
        format.close();
        allocator.close();
    }

    private DataFiles files(boolean isDistant) {
        LocalStore data = new LocalStore(directory);
        return format.files(new LocalStore(table), base -> isDistant ? new DistantStore(data) : data);
    }

    private DataFile write(List<byte[]> values) throws Exception {
        return SidecarBlobs.write(directory.resolve("blobs"), values, allocator);
    }

    private Path sidecar(int number) {
        return SidecarBlobs.sidecar(directory.resolve("blobs"), number);
    }

    private static void flip(Path file, int at) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[at] ^= 1;
        Files.write(file, bytes);
    }

    private static void assertHolds(DataFiles files, DataFile file, List<byte[]> values) {
        List<List<Object>> rows = SidecarBlobs.rows(values);
        assertThat(FileReads.rows(files, file, FIELDS, RoaringBitmap.bitmapOfRange(0, rows.size())))
                .isEqualTo(rows);
        for (int row = 0; row < rows.size(); row++) {
            RoaringBitmap one = RoaringBitmap.bitmapOf(row);
            assertThat(FileReads.rows(files, file, FIELDS, one)).containsExactly(rows.get(row));
            assertThat(files.measure(file, List.of(0), FIELDS, one))
                    .isEqualTo(Long.BYTES + (values.get(row) == null ? 0 : values.get(row).length));
        }
    }

    private static void assertNames(Path file, Runnable use) {
        assertThatThrownBy(use::run).isInstanceOf(CorruptTableException.class).hasMessageContaining(file.toString());
    }

    /** The first batch has no null, which Lance takes to hold for all. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void theFirstVersionKeepsEmptyValuesAndNullsApart(int minorVersion) throws Exception {
        Schema schema = new Schema(List.of(StockFiles.encoded(SidecarBlobs.FIELD, StockFiles.BLOB)));
        List<byte[]> values = SidecarBlobs.values(2, 0, 2, 2, -1, 200_000, 0, -1);
        try (VectorSchemaRoot batch = VectorSchemaRoot.create(schema, allocator)) {
            for (int row = 0; row < values.size(); row++) {
                if (values.get(row) != null) {
                    ((LargeVarBinaryVector) batch.getVector(0)).setSafe(row, values.get(row));
                }
            }
            batch.setRowCount(values.size());
            try (VectorSchemaRoot first = batch.slice(0, 4);
                    VectorSchemaRoot second = batch.slice(4, 4)) {
                DataFile file = StockFiles.write(directory, minorVersion, List.of(first, second), allocator);

                assertHolds(files(false), file, values);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyKindOfTheSecondVersionIsReadAndMeasured(boolean isDistant) throws Exception {
        DataFiles files = files(isDistant);
        DataFile file = write(VALUES);

        assertHolds(files, file, VALUES);
        assertHolds(files, files.recordChecksums(file), VALUES);
    }

    @Test
    void noSidecarIsNeededToMeasureBlobsOrToFindThemTooLarge() throws Exception {
        DataFile file = write(VALUES);
        Files.delete(sidecar(DEDICATED));

        assertThat(files(false).measure(file, List.of(0), FIELDS, ALL)).isGreaterThan(39_000);
        assertThatThrownBy(() -> files(false).read(file, List.of(0), FIELDS, ALL, new ByteBudget(30_000)))
                .isInstanceOf(ByteBudget.ExceededException.class);
    }

    @Test
    void sidecarsAreRequestedSideBySide() throws Exception {
        DataFile file = write(VALUES);
        CyclicBarrier together = new CyclicBarrier(3);
        ObjectStore distant = new DistantStore(new LocalStore(directory));
        ObjectStore meeting = new StoreWrapper() {
            @Override
            public ObjectStore delegate() {
                return distant;
            }

            @Override
            public byte[] read(String path, long offset, int length) {
                if (path.endsWith(".blob")) {
                    assertThatCode(() -> together.await(1, TimeUnit.MINUTES)).doesNotThrowAnyException();
                }
                return distant.read(path, offset, length);
            }
        };

        assertThat(FileReads.rows(format.files(meeting), file, FIELDS, ALL)).isEqualTo(SidecarBlobs.rows(VALUES));
    }

    @Test
    void anExternalBlobIsRefusedOnlyWhenItIsRead() throws Exception {
        List<byte[]> values = SidecarBlobs.values(3, SidecarBlobs.EXTERNAL_BYTES);
        DataFiles files = files(false);
        DataFile file = files.recordChecksums(write(values));

        files.verify(file);
        assertHolds(files, file, values.subList(0, 1));
        assertThatThrownBy(() -> FileReads.rows(files, file, FIELDS, RoaringBitmap.bitmapOf(1)))
                .isInstanceOf(UnsupportedFeatureException.class)
                .hasMessageContainingAll("external", file.path());
    }

    @ParameterizedTest
    @CsvSource({"1, false", "1, true", "2, false", "2, true"})
    void damageToASidecarIsAnErrorThatNamesIt(int number, boolean isDistant) throws Exception {
        DataFiles files = files(isDistant);
        DataFile file = files.recordChecksums(write(VALUES));
        flip(sidecar(number), 9999);

        assertNames(sidecar(number), () -> FileReads.rows(files, file, FIELDS, ALL));
        assertNames(sidecar(number), () -> files.verify(file));

        flip(sidecar(number), 9999);
        files.verify(file);
        assertHolds(files, file, VALUES);
    }

    @ParameterizedTest
    @CsvSource({"1, false", "1, true", "2, false", "2, true"})
    void aSidecarThatIsShortOrMissingIsNamedWithoutChecksumsToo(int number, boolean isMissing) throws Exception {
        DataFiles files = files(false);
        DataFile file = write(VALUES);
        Files.write(sidecar(number), new byte[5000]);
        if (isMissing) {
            Files.delete(sidecar(number));
        }

        assertNames(sidecar(number), () -> FileReads.rows(files, file, FIELDS, ALL));
        assertNames(sidecar(number), () -> files.verify(file));
        assertNames(sidecar(number), () -> files.recordChecksums(file));
        assertThat(table.resolve(file.checksumsPath())).doesNotExist();
    }

    @Test
    void aRepairOfOneTableOfChecksumsDoesNotVouchForDamageElsewhere() throws Exception {
        DataFiles files = files(false);
        DataFile file = files.recordChecksums(write(VALUES));
        Path lost = table.resolve(file.checksumsPath(SidecarBlobs.PACK));
        assertThat(files.hasChecksumsBeside(file)).isTrue();
        Files.delete(lost);
        flip(sidecar(DEDICATED), 0);

        assertThat(files.hasChecksumsBeside(file)).isFalse();
        assertNames(lost, () -> FileReads.rows(files, file, FIELDS, RoaringBitmap.bitmapOf(3)));

        files.recordChecksums(file);
        assertThat(files.hasChecksumsBeside(file)).isTrue();
        assertNames(sidecar(DEDICATED), () -> files.verify(file));
    }
}
