package dev.sarissa.internal.write.sink;

import static dev.sarissa.testing.SampleFields.INT;
import static dev.sarissa.testing.SampleFields.STRING;
import static dev.sarissa.testing.SampleFields.list;
import static dev.sarissa.testing.SampleFields.of;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.InvalidInputException;
import dev.sarissa.StorageException;
import dev.sarissa.WriteOptions;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.file.index.NewFiles;
import dev.sarissa.internal.metadata.model.BirthFile;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.storage.Faults.Fault;
import dev.sarissa.internal.storage.Faults.Operation;
import dev.sarissa.internal.storage.FaultyStore;
import dev.sarissa.internal.storage.MemoryStore;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.testing.ArrowIpcFormat;
import dev.sarissa.testing.FileReads;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.SampleFields;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

class FragmentSinkTest {
    private static final List<Column> COLUMNS =
            List.of(new Column(1, of(INT)), new Column(2, of(STRING)), new Column(3, list(of(STRING))));
    private static final WriteOptions DEFAULTS = WriteOptions.defaults();

    private final BufferAllocator allocator = new RootAllocator();
    private final RandomBatches random = new RandomBatches(1);
    private final List<List<Object>> written = new ArrayList<>();
    private final MemoryStore store = new MemoryStore("memory://test");
    private long ids;
    private long putsLeft = Long.MAX_VALUE;
    private final DataFiles files = new ArrowIpcFormat(() -> allocator)
            .files(new FaultyStore(
                    store,
                    (operation, path) -> operation == Operation.PUT && putsLeft-- <= 0 ? Fault.FAIL : Fault.NONE));

    @AfterEach
    void close() {
        allocator.close();
    }

    @Test
    void cutsAtExactlyTheRowLimit() {
        List<Column> columns = everyType();
        try (FragmentSink sink = sink(columns, List.of(), DEFAULTS.withRowsPerFragment(16), 1)) {
            List.of(5, 0, 40, 3, 16, 1).forEach(rows -> write(sink, columns, rows, batch -> {}));
            List<Fragment> fragments = sink.finish();

            assertThat(fragments).map(Fragment::rows).containsExactly(16, 16, 16, 16, 1);
            assertThat(fragments).map(Fragment::cluster).containsOnly("");
            assertThat(fragments).flatMap(fragment -> rows(fragment, columns)).isEqualTo(written);
        }
    }

    @Test
    void cutsAfterTheByteLimit() {
        List<Column> columns = COLUMNS.subList(0, 1);
        try (FragmentSink sink = sink(columns, List.of(), DEFAULTS.withBytesPerFragment(1000), 1)) {
            IntStream.range(0, 7).forEach(i -> write(sink, columns, 100, batch -> {}));
            assertThat(sink.finish()).map(Fragment::rows).containsExactly(300, 300, 100);
        }
    }

    @Test
    void noRowsMakeNoFragments() {
        try (FragmentSink sink = sink(COLUMNS, List.of(1), DEFAULTS, 1)) {
            write(sink, COLUMNS, 0, batch -> {});
            assertThat(sink.finish()).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 30_000, 1 << 30})
    void shuffledInputMakesOneFragmentForEachValue(long bufferBytes) {
        Random keys = new Random(1);
        try (FragmentSink sink = sink(COLUMNS, List.of(1), DEFAULTS, bufferBytes)) {
            IntStream.range(0, 20)
                    .forEach(i -> writeKeys(sink, keys.ints(200, 0, 100).toArray()));
            List<Fragment> fragments = sink.finish();

            assertThat(fragments).hasSize(100);
            assertClustered(fragments, COLUMNS, 0);
        }
    }

    @Test
    void longRunsAreWrittenAsTheyCome() {
        try (FragmentSink sink = sink(COLUMNS, List.of(1), DEFAULTS, 30_000)) {
            for (int batch = 0; batch < 100; batch++) {
                writeKeys(
                        sink,
                        IntStream.range(batch * 70, batch * 70 + 70)
                                .map(row -> row / 1000)
                                .toArray());
            }
            assertThat(store.list(DataFile.DIRECTORY)).hasSizeGreaterThanOrEqualTo(5);
            List<Fragment> fragments = sink.finish();

            assertThat(fragments).hasSize(7);
            assertClustered(fragments, COLUMNS, 0);
        }
    }

    @Test
    void skewedInputKeepsEachValuesOrder() {
        for (int seed = 0; seed < 20; seed++) {
            Random keys = new Random(seed);
            written.clear();
            try (FragmentSink sink = sink(COLUMNS, List.of(1), DEFAULTS.withRowsPerFragment(90), 8_000)) {
                for (int batch = 0; batch < 12; batch++) {
                    int common = keys.nextInt(6);
                    writeKeys(
                            sink,
                            keys.ints(40, 0, 100)
                                    .map(key -> key < 6 ? key : common)
                                    .toArray());
                }
                assertClustered(sink.finish(), COLUMNS, 0);
            }
        }
    }

    @Test
    void clustersByEveryComparableType() {
        for (Field scalar : SampleFields.scalars()) {
            List<Column> columns = List.of(new Column(1, of(ArrowType.Bool.INSTANCE)), new Column(2, scalar));
            written.clear();
            try (FragmentSink sink = sink(columns, List.of(2, 1), DEFAULTS, 1)) {
                List.of(30, 30).forEach(rows -> write(sink, columns, rows, batch -> {}));
                assertClustered(sink.finish(), columns, 0, 1);
            }
        }
    }

    @Test
    void everyTypeSurvivesASpill() {
        List<Column> columns = everyType();
        int flag = SampleFields.all().indexOf(of(ArrowType.Bool.INSTANCE));
        try (FragmentSink sink = sink(columns, List.of(columns.get(flag).id()), DEFAULTS, 1)) {
            List.of(20, 20, 20, 20).forEach(rows -> write(sink, columns, rows, batch -> {}));
            assertClustered(sink.finish(), columns, flag);
        }
    }

    @Test
    void theDigestIsFixedAndTakesAnAbsentColumnAsNull() {
        try (FragmentSink with = sink(COLUMNS, List.of(1), DEFAULTS, 1);
                FragmentSink without = sink(COLUMNS.subList(1, 3), List.of(1), DEFAULTS, 1)) {
            writeKeys(with, 7, 0);
            write(without, COLUMNS.subList(1, 3), 3, batch -> {});

            assertThat(with.finish())
                    .map(Fragment::cluster)
                    .containsExactly("43b19b0bf2e187fc621796e5dbd2d7b9", "102245a7156595b5282b6e88d1bb9545");
            assertThat(without.finish()).map(Fragment::cluster).containsExactly("102245a7156595b5282b6e88d1bb9545");
        }
    }

    @Test
    void refusesToClusterByAList() {
        assertThatThrownBy(() -> sink(COLUMNS, List.of(3), DEFAULTS, 1))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("list<string>");
    }

    @Test
    void closingWithoutFinishingLeavesNothing() {
        try (FragmentSink sink = sink(COLUMNS, List.of(1), DEFAULTS.withRowsPerFragment(2), 1)) {
            writeKeys(sink, 1, 1, 1, 2, 3);
            writeKeys(sink, 1, 1, 2, 3);
            assertThat(store.list(DataFile.DIRECTORY)).hasSize(2);
        }
        assertThat(store.list(DataFile.DIRECTORY)).isEmpty();
    }

    @Test
    void aFailedWriteCannotBeFinished() {
        putsLeft = 2;
        try (FragmentSink sink = sink(COLUMNS, List.of(), DEFAULTS.withRowsPerFragment(2), 1)) {
            assertThatThrownBy(() -> writeKeys(sink, new int[10])).isInstanceOf(StorageException.class);
            assertThatThrownBy(sink::finish).isInstanceOf(IllegalStateException.class);
        }
        assertThat(store.list(DataFile.DIRECTORY)).isEmpty();
    }

    /** Checks that fragments have one value each, named by their digest, and together hold its rows in order. */
    private void assertClustered(List<Fragment> fragments, List<Column> columns, int... positions) {
        Function<List<Object>, List<Object>> value =
                row -> IntStream.of(positions).mapToObj(row::get).toList();
        Map<String, List<List<Object>>> byDigest = new HashMap<>();
        for (Fragment fragment : fragments) {
            byDigest.computeIfAbsent(fragment.cluster(), key -> new ArrayList<>())
                    .addAll(rows(fragment, columns));
        }
        assertThat(byDigest.values())
                .containsExactlyInAnyOrderElementsOf(
                        written.stream().collect(Collectors.groupingBy(value)).values());
    }

    private FragmentSink sink(List<Column> columns, List<Integer> cluster, WriteOptions options, long bufferBytes) {
        return new FragmentSink(
                new NewFiles(files, null, (id, failure) -> failure),
                columns,
                cluster,
                options,
                () -> new ObjectId(1, ids++),
                bufferBytes);
    }

    /** Writes rows with these values in the first column, where 0 stands for null. */
    private void writeKeys(FragmentSink sink, int... keys) {
        write(sink, COLUMNS, keys.length, batch -> {
            for (int row = 0; row < keys.length; row++) {
                ((IntVector) batch.getVector(0)).set(row, keys[row] == 0 ? 0 : 1, keys[row]);
            }
        });
    }

    private void write(FragmentSink sink, List<Column> columns, int rows, Consumer<VectorSchemaRoot> edit) {
        try (BufferAllocator other = new RootAllocator();
                VectorSchemaRoot batch = random.next(fields(columns), rows, other)) {
            edit.accept(batch);
            written.addAll(RandomBatches.rows(batch));
            sink.write(batch);
        }
    }

    private List<List<Object>> rows(Fragment fragment, List<Column> columns) {
        BirthFile birth = fragment.files().get(0);
        List<Integer> positions = columns.stream()
                .map(column -> birth.fieldIds().indexOf(column.id()))
                .toList();
        RoaringBitmap all = RoaringBitmap.bitmapOfRange(0, fragment.rows());
        return FileReads.rows(files, birth.file(), positions, fields(columns), all);
    }

    private static List<Field> fields(List<Column> columns) {
        return columns.stream().map(Column::field).toList();
    }

    private static List<Column> everyType() {
        List<Field> fields = SampleFields.all();
        return IntStream.range(0, fields.size())
                .mapToObj(i -> new Column(i + 1, fields.get(i)))
                .toList();
    }
}
