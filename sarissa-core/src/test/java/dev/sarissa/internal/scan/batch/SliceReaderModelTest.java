package dev.sarissa.internal.scan.batch;

import static dev.sarissa.testing.SampleFields.fixedList;
import static dev.sarissa.testing.SampleFields.largeList;
import static dev.sarissa.testing.SampleFields.list;
import static dev.sarissa.testing.SampleFields.named;
import static dev.sarissa.testing.SampleFields.of;
import static dev.sarissa.testing.SampleFields.struct;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.internal.file.DataFileWriter;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.file.DataFormat;
import dev.sarissa.internal.file.lance.LanceFormat;
import dev.sarissa.internal.filter.Filter;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.Ranks;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.storage.LocalStore;
import dev.sarissa.internal.storage.MemoryStore;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.runtime.Environment;
import dev.sarissa.internal.storage.runtime.SystemEnvironment;
import dev.sarissa.testing.ArrowIpcFormat;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.SampleFields;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;

/** Random layers, hidden rows, filters and limits must read as a table of plain lists does. */
class SliceReaderModelTest {
    private static final Field FLAG = of(ArrowType.Bool.INSTANCE);
    private static final Field TEXT = of(SampleFields.STRING);
    private static final Field NUMBER = of(SampleFields.FLOAT);
    private static final List<Field> NESTED = List.of(
            list(TEXT),
            list(list(NUMBER)),
            largeList(of(ArrowType.LargeBinary.INSTANCE)),
            largeList(struct(FLAG, TEXT)),
            fixedList(NUMBER, 3),
            fixedList(SampleFields.required(NUMBER), 16),
            struct(list(FLAG), struct(TEXT, fixedList(NUMBER, 2))),
            list(struct(largeList(TEXT), NUMBER)),
            of(ArrowType.Null.INSTANCE));

    private static final int KEY = 0;
    private static final int ROW_ID = 1;
    private static final int ROW_ADDRESS = 2;
    private static final String NULL = "null";

    private final BufferAllocator allocator = new RootAllocator();
    private final Environment environment = new SystemEnvironment(3);
    private final Map<ObjectId, RoaringBitmap> stored = new ConcurrentHashMap<>();
    private SplittableRandom random = new SplittableRandom(0);
    private long nextId;

    /** A slice, and its cells by column and row. */
    private record Modelled(FragmentSlice slice, Object[][] cells, RoaringBitmap hidden) {}

    private record PruningRule(@Nullable String sql, Predicate<Object> onKey) {}

    @AfterEach
    void leaksNothing() {
        environment.close();
        allocator.close();
    }

    @Test
    void readsWhatTheModelHolds() throws IOException {
        try (DataFormat format = new ArrowIpcFormat(() -> allocator)) {
            for (long seed = 0; seed < 250; seed++) {
                check(format.files(new MemoryStore("model")), seed);
            }
        }
    }

    @Test
    void readsLanceFilesAlike(@TempDir Path directory) throws IOException {
        try (DataFormat format = new LanceFormat(() -> allocator, 16 << 20, Runnable::run)) {
            DataFiles files = format.files(new LocalStore(directory));
            for (long seed = 1000; seed < 1080; seed++) {
                check(files, seed);
            }
        }
    }

    private void check(DataFiles files, long seed) throws IOException {
        random = new SplittableRandom(seed);
        List<Column> columns =
                new ArrayList<>(List.of(new Column(1, named("k", FLAG)), Column.ROW_ID, Column.ROW_ADDRESS));
        for (int id = 2; id < 5; id++) {
            columns.add(new Column(id, named("c" + id, pick(random.nextBoolean() ? NESTED : SampleFields.scalars()))));
        }
        List<Modelled> fragments = new ArrayList<>();
        for (int i = random.nextInt(4); i > 0; i--) {
            fragments.add(fragment(files, columns, Fragment.MAX_ID - i));
        }
        for (int query = 0; query < 3; query++) {
            ReadLimits limits = new ReadLimits(1 << random.nextInt(3, 9), 1L << random.nextInt(12, 24), 4, 1 << 20);
            Executor executor = random.nextBoolean() ? Runnable::run : environment.executor();
            query(new SliceReader(files, this::load, executor, limits), columns, fragments, "seed " + seed);
        }
    }

    private void query(SliceReader reader, List<Column> columns, List<Modelled> fragments, String seed)
            throws IOException {
        PruningRule condition = pick(List.of(
                new PruningRule(null, key -> true),
                new PruningRule("k", Boolean.TRUE::equals),
                new PruningRule("k IS NULL AND _rowaddr IS NOT NULL", NULL::equals),
                new PruningRule("c2 IS NULL OR c2 IS NOT NULL", key -> true),
                new PruningRule("1 = 1", key -> true)));
        Filter filter = condition.sql() == null ? null : Filter.parse(condition.sql(), columns);
        List<Integer> output =
                random.ints(random.nextInt(8), 0, columns.size()).boxed().toList();
        long limit = random.nextInt(3) == 0 ? random.nextInt(100) : Long.MAX_VALUE;
        List<List<Object>> expected = new ArrayList<>();
        for (Modelled fragment : fragments) {
            int[] rows = IntStream.range(0, fragment.slice().rows())
                    .filter(row -> !fragment.hidden().contains(row)
                            && condition.onKey().test(fragment.cells()[KEY][row]))
                    .toArray();
            assertThat(reader.matching(fragment.slice(), columns, filter).toArray())
                    .as(seed)
                    .isEqualTo(rows);
            for (int row : rows) {
                expected.add(output.stream()
                        .map(column -> fragment.cells()[column][row])
                        .toList());
            }
        }
        List<List<Object>> actual = new ArrayList<>();
        try (ArrowReader batches =
                reader.read(fragments.stream().map(Modelled::slice).iterator(), columns, output, filter, limit)) {
            VectorSchemaRoot root = batches.getVectorSchemaRoot();
            while (batches.loadNextBatch()) {
                assertThat(root.getRowCount()).as(seed).isPositive();
                assertThat(root.getFieldVectors()).allMatch(vector -> vector.getValueCount() == root.getRowCount());
                actual.addAll(rowsAfterTransport(root));
            }
            assertThat(root.getSchema().getFields())
                    .isEqualTo(output.stream()
                            .map(column -> columns.get(column).field())
                            .toList());
        }
        assertThat(actual).as(seed).isEqualTo(expected.stream().limit(limit).toList());
    }

    /** Serializing checks the buffers' lengths and null counts, which reading values does not. */
    private List<List<Object>> rowsAfterTransport(VectorSchemaRoot root) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ArrowStreamWriter writer = new ArrowStreamWriter(root, null, bytes)) {
            writer.writeBatch();
        }
        return RandomBatches.rows(new ArrowStreamReader(new ByteArrayInputStream(bytes.toByteArray()), allocator));
    }

    private Modelled fragment(DataFiles files, List<Column> columns, long id) {
        int rows = random.nextInt(1, 150);
        Object[][] cells = new Object[columns.size()][rows];
        List<List<Values>> layers = new ArrayList<>();
        for (int column = 0; column < columns.size(); column++) {
            boolean address = column == ROW_ID || column == ROW_ADDRESS;
            Arrays.setAll(cells[column], row -> address ? littleEndian(Fragment.address(id, row)) : NULL);
            layers.add(new ArrayList<>());
        }
        for (int i = random.nextInt(5); i > 0; i--) {
            List<Integer> held = IntStream.range(0, columns.size())
                    .filter(column -> column != ROW_ADDRESS && random.nextInt(3) > 0)
                    .boxed()
                    .toList();
            RoaringBitmap covered = subset(rows);
            if (held.isEmpty() || covered.isEmpty()) {
                continue;
            }
            RoaringBitmap fileRows = spread(covered.getCardinality());
            List<Field> fields =
                    held.stream().map(column -> columns.get(column).field()).toList();
            try (VectorSchemaRoot batch =
                            new RandomBatches(random.nextLong()).next(fields, fileRows.last() + 1, allocator);
                    DataFileWriter writer = files.create(new ObjectId(0, nextId++), fields)) {
                List<List<Object>> values = RandomBatches.rows(batch);
                writer.write(batch);
                WrittenFile file = writer.finish();
                for (int position = 0; position < held.size(); position++) {
                    layers.get(held.get(position))
                            .add(new Values(file.column(position), rowSet(fileRows), rowSet(covered)));
                    for (int k = 0; k < covered.getCardinality(); k++) {
                        cells[held.get(position)][covered.select(k)] =
                                values.get(fileRows.select(k)).get(position);
                    }
                }
            }
        }
        RoaringBitmap hidden = RoaringBitmap.flip(subset(rows), 0L, rows);
        return new Modelled(new FragmentSlice(id, rows, rowSet(hidden), layers), cells, hidden);
    }

    private RoaringBitmap subset(int rows) {
        int start = random.nextInt(rows);
        double share = random.nextDouble();
        return switch (random.nextInt(4)) {
            case 0 -> RoaringBitmap.bitmapOfRange(0, rows);
            case 1 -> RoaringBitmap.bitmapOfRange(start, random.nextInt(start, rows + 1));
            default ->
                RoaringBitmap.bitmapOf(IntStream.range(0, rows)
                        .filter(row -> random.nextDouble() < share)
                        .toArray());
        };
    }

    /** So many rows of a file, with or without gaps. */
    private RoaringBitmap spread(int count) {
        int stepMax = random.nextInt(1, 4);
        int first = random.nextInt(2) * random.nextInt(20);
        return RoaringBitmap.bitmapOf(IntStream.iterate(first, row -> row + 1 + random.nextInt(stepMax))
                .limit(count)
                .toArray());
    }

    private RowSet rowSet(RoaringBitmap rows) {
        if (rows.isEmpty()) {
            return RowSet.EMPTY;
        } else if (Ranks.isRange(rows)) {
            return new RowSet.Range(rows.first(), rows.getCardinality());
        } else if (random.nextBoolean()) {
            return new RowSet.Inline(rows.clone());
        }
        ObjectId id = new ObjectId(0, nextId++);
        stored.put(id, rows.clone());
        return new RowSet.Stored(id, rows.getCardinality());
    }

    private RoaringBitmap load(RowSet rows) {
        if (rows instanceof RowSet.Range range) {
            return range.bitmap();
        }
        return rows instanceof RowSet.Inline inline
                ? inline.rows()
                : requireNonNull(stored.get(((RowSet.Stored) rows).id()));
    }

    private static String littleEndian(long value) {
        return HexFormat.of().toHexDigits(Long.reverseBytes(value));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
