package dev.sarissa.internal.scan.batch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.CorruptTableException;
import dev.sarissa.StorageException;
import dev.sarissa.internal.file.DataFileWriter;
import dev.sarissa.internal.filter.Filter;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.storage.MemoryStore;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.runtime.Environment;
import dev.sarissa.internal.storage.runtime.SystemEnvironment;
import dev.sarissa.testing.ArrowIpcFormat;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.SampleFields;
import java.io.IOException;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

/** What the reader costs, and what it does when things go wrong. */
class SliceReaderTest {
    private static final Column ID = new Column(1, Field.nullable("id", SampleFields.LONG));
    private static final Column TEXT = new Column(2, Field.nullable("text", SampleFields.STRING));
    private static final List<Column> COLUMNS = List.of(ID, TEXT);
    private static final List<Integer> BOTH = List.of(0, 1);
    private static final long ALL = Long.MAX_VALUE;

    private final BufferAllocator allocator = new RootAllocator();
    private final Environment environment = new SystemEnvironment(4);
    private final WatchedFiles files =
            new WatchedFiles(new ArrowIpcFormat(() -> allocator).files(new MemoryStore("t")));
    private final AtomicInteger slicesTaken = new AtomicInteger();
    private long nextId;

    @AfterEach
    void leaksNothing() {
        allocator.close();
        environment.close();
    }

    @Test
    void readsColumnsOfOneFileTogetherAndSkipsHiddenLayers() {
        WrittenFile hidden = write(100, 1);
        WrittenFile shown = write(100, 2);
        List<List<Values>> layers = BOTH.stream()
                .map(column -> List.of(Values.whole(hidden.column(column)), Values.whole(shown.column(column))))
                .toList();
        FragmentSlice slice = new FragmentSlice(0, 100, new RowSet.Range(10, 20), layers);

        assertThat(RandomBatches.rows(serial().read(List.of(slice).iterator(), COLUMNS, BOTH, null, ALL)))
                .hasSize(80);
        assertThat(files.reads())
                .containsExactly(new WatchedFiles.Read(
                        shown.file(), BOTH, RoaringBitmap.flip(RoaringBitmap.bitmapOfRange(10, 30), 0L, 100)));
    }

    @Test
    void mergesAndFiltersAFragmentOfManyBatches() throws IOException {
        int rows = 300_000;
        WrittenFile file = write(rows, 1);
        RowSet patched = new RowSet.Inline(multiples(1000, rows));
        List<Values> ids =
                List.of(Values.whole(file.column(0)), new Values(file.column(0), RowSet.all(patched.count()), patched));
        FragmentSlice slice = new FragmentSlice(
                0, rows, new RowSet.Inline(multiples(7, rows)), List.of(ids, List.of(Values.whole(file.column(1)))));
        Filter filter = where("id NOT BETWEEN 200 AND 70000");

        LongStream.Builder found = LongStream.builder();
        try (ArrowReader reader = parallel().read(List.of(slice).iterator(), COLUMNS, BOTH, filter, ALL)) {
            while (reader.loadNextBatch()) {
                BigIntVector vector =
                        (BigIntVector) reader.getVectorSchemaRoot().getVector(0);
                IntStream.range(0, vector.getValueCount())
                        .mapToLong(vector::get)
                        .forEach(found);
            }
        }
        assertThat(found.build().toArray())
                .isEqualTo(LongStream.range(0, rows)
                        .filter(row -> row % 7 != 0)
                        .map(row -> row % 1000 == 0 ? row / 1000 : row)
                        .filter(id -> id < 200 || id > 70_000)
                        .toArray());
    }

    private static RoaringBitmap multiples(int step, int end) {
        return RoaringBitmap.bitmapOf(
                IntStream.iterate(0, row -> row < end, row -> row + step).toArray());
    }

    @Test
    void readsOtherColumnsOnlyForMatches() {
        assertThat(RandomBatches.rows(
                        serial().read(repeat(write(1000, 1), 1), COLUMNS, BOTH, where("id IN (3, 700)"), ALL)))
                .hasSize(2);
        assertThat(files.rowsRead(0)).isEqualTo(1000);
        assertThat(files.rowsRead(1)).isEqualTo(2);
    }

    @Test
    void matchingReadsOnlyTheFiltersColumns() {
        FragmentSlice slice = slice(write(50, 1));
        assertThat(serial().matching(slice, COLUMNS, null).getCardinality()).isEqualTo(50);
        assertThat(files.reads()).isEmpty();
        assertThat(serial().matching(slice, COLUMNS, where("id >= 48")).toArray())
                .containsExactly(48, 49);
        assertThat(files.rowsRead(1)).isZero();
    }

    @Test
    void aLimitReadsNoMoreThanItsRows() {
        assertThat(RandomBatches.rows(parallel().read(repeat(write(16, 1), 1000), COLUMNS, BOTH, null, 40)))
                .hasSize(40);
        assertThat(slicesTaken).hasValue(3);
        assertThat(files.rowsRead(1)).isEqualTo(40);
    }

    @Test
    void aLimitWithAFilterStopsEarly() {
        assertThat(RandomBatches.rows(
                        parallel().read(repeat(write(10_000, 1), 1000), COLUMNS, BOTH, where("id > 5"), 3)))
                .hasSize(3);
        assertThat(slicesTaken).hasValue(1);
        assertThat(files.rowsRead(0)).isLessThan(5000);
        assertThat(files.rowsRead(1)).isEqualTo(3);
    }

    @Test
    void readsNothingAheadWithoutThreads() throws IOException {
        try (ArrowReader reader = serial().read(repeat(write(16, 1), 1000), COLUMNS, BOTH, null, ALL)) {
            for (int batches = 0; batches < 10; batches++) {
                assertThat(slicesTaken).hasValue(batches);
                assertThat(reader.loadNextBatch()).isTrue();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "id > 3"})
    void readsABoundedWayAheadAndReleasesItOnClose(String sql) throws IOException {
        try (ArrowReader reader = parallel().read(repeat(write(16, 1), 1000), COLUMNS, BOTH, where(sql), ALL)) {
            for (int batches = 0; batches < 20; batches++) {
                assertThat(reader.loadNextBatch()).isTrue();
            }
        }
        assertThat(slicesTaken.get()).isBetween(20, 20 + ReadLimits.DEFAULT.stepsAhead());
        assertThat(allocator.getAllocatedMemory()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "id >= 0"})
    void boundsBatchesByBytes(String sql) throws IOException {
        SliceReader wide = new SliceReader(files, this::load, Runnable::run, new ReadLimits(1000, 100_000, 4, 400_000));
        int rows = 0;
        try (ArrowReader reader = wide.read(repeat(write(40, 20_000), 1), COLUMNS, BOTH, where(sql), ALL)) {
            while (reader.loadNextBatch()) {
                assertThat(reader.getVectorSchemaRoot().getRowCount()).isLessThanOrEqualTo(5);
                rows += reader.getVectorSchemaRoot().getRowCount();
            }
        }
        assertThat(rows).isEqualTo(40);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "id > 3"})
    void aFailedReadReleasesEverythingAndEndsTheReader(String sql) throws IOException {
        AtomicInteger calls = new AtomicInteger();
        files.inject(read -> {
            if (calls.incrementAndGet() == 30) {
                throw new StorageException("The disk is gone.");
            }
            return read;
        });
        try (ArrowReader reader = parallel().read(repeat(write(16, 1), 1000), COLUMNS, BOTH, where(sql), ALL)) {
            assertThatThrownBy(() -> drain(reader))
                    .isInstanceOf(StorageException.class)
                    .hasMessage("The disk is gone.");
            assertThat(allocator.getAllocatedMemory()).isZero();
            assertThatThrownBy(reader::loadNextBatch).hasMessageContaining("has failed");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 7, 9})
    void aFileWithAnotherRowCountIsCorrupt(int rowsGiven) {
        WrittenFile file = write(16, 1);
        files.inject(read ->
                new WatchedFiles.Read(read.file(), read.positions(), RoaringBitmap.bitmapOfRange(0, rowsGiven)));
        assertThatThrownBy(() -> RandomBatches.rows(serial().read(repeat(file, 1), COLUMNS, BOTH, null, 8)))
                .isInstanceOf(CorruptTableException.class)
                .hasMessageContaining(file.file().path() + " gave " + rowsGiven + " rows");
    }

    @Test
    void aLayerThatDoesNotFitItsFileIsCorrupt() {
        WrittenFile file = write(14, 1);
        for (RowSet fileRows : List.of(RowSet.all(14), RowSet.all(16))) {
            List<Values> layers = List.of(new Values(file.column(0), fileRows, RowSet.all(16)));
            FragmentSlice slice = new FragmentSlice(0, 16, RowSet.EMPTY, List.of(layers, List.of()));
            assertThatThrownBy(() -> serial().matching(slice, COLUMNS, where("id > 0")))
                    .isInstanceOf(CorruptTableException.class)
                    .hasMessageContaining(file.file().path());
        }
    }

    private static void drain(ArrowReader reader) throws IOException {
        while (reader.loadNextBatch()) {
            assertThat(reader.getVectorSchemaRoot().getRowCount()).isPositive();
        }
    }

    private SliceReader serial() {
        return new SliceReader(files, this::load, Runnable::run);
    }

    private SliceReader parallel() {
        return new SliceReader(files, this::load, environment.executor());
    }

    private RoaringBitmap load(RowSet rows) {
        return rows instanceof RowSet.Range range ? range.bitmap() : ((RowSet.Inline) rows).rows();
    }

    private static @Nullable Filter where(String sql) {
        return sql.isEmpty() ? null : Filter.parse(sql, COLUMNS);
    }

    private Iterator<FragmentSlice> repeat(WrittenFile file, int times) {
        Iterator<FragmentSlice> slices = Collections.nCopies(times, slice(file)).iterator();
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return slices.hasNext();
            }

            @Override
            public FragmentSlice next() {
                slicesTaken.incrementAndGet();
                return slices.next();
            }
        };
    }

    private static FragmentSlice slice(WrittenFile file) {
        List<List<Values>> layers = BOTH.stream()
                .map(column -> List.of(Values.whole(file.column(column))))
                .toList();
        return new FragmentSlice(0, file.file().rows(), RowSet.EMPTY, layers);
    }

    private WrittenFile write(int rows, int textBytes) {
        List<Field> fields = List.of(ID.field(), TEXT.field());
        try (VectorSchemaRoot batch = VectorSchemaRoot.create(new Schema(fields), allocator);
                DataFileWriter writer = files.create(new ObjectId(0, nextId++), fields)) {
            for (int row = 0; row < rows; row++) {
                ((BigIntVector) batch.getVector(0)).setSafe(row, row);
                ((VarCharVector) batch.getVector(1))
                        .setSafe(row, "x".repeat(textBytes).getBytes(UTF_8));
            }
            batch.setRowCount(rows);
            writer.write(batch);
            return writer.finish();
        }
    }
}
