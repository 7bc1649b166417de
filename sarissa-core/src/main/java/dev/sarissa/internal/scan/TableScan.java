package dev.sarissa.internal.scan;

import dev.sarissa.InvalidInputException;
import dev.sarissa.Scan;
import dev.sarissa.ScanPlan;
import dev.sarissa.ScanTask;
import dev.sarissa.Shuffle;
import dev.sarissa.SplitPlan;
import dev.sarissa.internal.computed.ColumnGraph;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.filter.Filter;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Addresses;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.storage.runtime.Pull;
import dev.sarissa.types.Batches;
import dev.sarissa.types.Names;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.SortedMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A scan of one row source.
 *
 * @param output the columns to return, or null for all
 * @param addressed the offsets to keep in each fragment, or null for all rows
 * @param predicate the filter's text, for history
 */
public record TableScan(
        TableContext table,
        RowSource source,
        @Nullable List<Column> output,
        @Nullable Filter filter,
        String predicate,
        @Nullable SortedMap<Long, RoaringBitmap> addressed,
        long maxRows)
        implements Scan {
    /** Rows of one fragment that a scan selects. */
    public record Match(FragmentSlice slice, RoaringBitmap rows) {}

    static TableScan all(TableContext table, RowSource source) {
        return new TableScan(table, source, null, null, "", null, Long.MAX_VALUE);
    }

    @Override
    public TableScan select(List<String> names) {
        Names.checkDistinct(names);
        TableSchema schema = source.schema().withRowColumns();
        return new TableScan(
                table, source, names.stream().map(schema::select).toList(), filter, predicate, addressed, maxRows);
    }

    @Override
    public TableScan where(String sql) {
        return where(Filter.parse(sql, source.schema().withRowColumns().columns()), sql);
    }

    /** Adds a filter that is already bound to the source's columns. {@code sql} describes it in history. */
    TableScan where(Filter parsed, String sql) {
        return filter == null
                ? new TableScan(table, source, output, parsed, sql, addressed, maxRows)
                : new TableScan(
                        table,
                        source,
                        output,
                        filter.and(parsed),
                        "(%s) AND (%s)".formatted(predicate, sql),
                        addressed,
                        maxRows);
    }

    @Override
    public TableScan atAddresses(long... rowAddresses) {
        SortedMap<Long, RoaringBitmap> offsets = Addresses.byFragment(rowAddresses);
        offsets.forEach((id, rows) -> {
            Addresses.check(
                    source.content().root().version(),
                    id,
                    rows,
                    source.content().fragment(id));
            if (addressed != null) {
                rows.and(addressed.getOrDefault(id, new RoaringBitmap()));
            }
        });
        return new TableScan(table, source, output, filter, predicate, offsets, maxRows);
    }

    @Override
    public Scan limit(long rows) {
        if (rows < 0) {
            throw new InvalidInputException("A limit cannot be negative, but is " + rows + ".");
        }
        return new TableScan(table, source, output, filter, predicate, addressed, Math.min(rows, maxRows));
    }

    @Override
    public Schema schema() {
        return source.schema().arrowOf(outputColumns());
    }

    @Override
    public List<String> columnsRead() {
        return inputs().stream()
                .filter(column -> column.id() > Column.ROW_ID.id())
                .map(column -> column.stored().getName())
                .distinct()
                .toList();
    }

    @Override
    public ArrowReader read() {
        return readFragments(0, Long.MAX_VALUE);
    }

    private ArrowReader read(Iterator<FragmentSlice> slices) {
        return table.reader().read(slices, columns(), outputPositions(), filter, maxRows, schema().getCustomMetadata());
    }

    @Override
    public ArrowReader readFragments(long firstId, long lastId) {
        if (firstId < 0 || firstId > lastId) {
            throw new InvalidInputException(
                    "%d and %d are not the first and the last id of a range of fragments.".formatted(firstId, lastId));
        }
        List<Column> columns = columns();
        return read(new ScanPlanner(this, columns, firstId, lastId).slices());
    }

    @Override
    public ArrowReader readShare(long fragmentId, long index, long count) {
        if (fragmentId < 0 || index < 0 || index >= count || count > Integer.MAX_VALUE) {
            throw new InvalidInputException(
                    "There is no share %d of %d in fragment %d.".formatted(index, count, fragmentId));
        }
        List<Column> columns = columns();
        Iterator<FragmentSlice> whole = new ScanPlanner(this, columns, fragmentId, fragmentId).slices();
        List<FragmentSlice> share = new ArrayList<>();
        whole.forEachRemaining(slice -> {
            RoaringBitmap rows =
                    RoaringBitmap.bitmapOfRange(slice.rows() * index / count, slice.rows() * (index + 1) / count);
            share.add(slice.showing(RoaringBitmap.and(rows, slice.visible(table.storage()))));
        });
        return read(share.iterator());
    }

    /** The rows that bounds and indexes cannot tell from those that pass a filter. Their slices describe {@code columns}. */
    public static Iterator<FragmentSlice> candidates(
            TableContext table, RootContent content, List<Column> columns, Filter filter) {
        return new ScanPlanner(all(table, new RowSource.Committed(content)).where(filter, ""), columns).slices();
    }

    /** Where the returned columns are among {@link #columns}. */
    public List<Integer> outputPositions() {
        return IntStream.range(0, outputColumns().size()).boxed().toList();
    }

    @Override
    public long count() {
        if (isWholeVersion()) {
            return Math.min(maxRows, source.content().fragments().totals().rows());
        }
        if (filter == null) {
            return Math.min(
                    maxRows,
                    new ScanPlanner(this, List.of())
                            .candidates()
                            .mapToLong(FragmentSlice::visibleRows)
                            .sum());
        }
        AtomicLong rows = new AtomicLong();
        Batches.drain(select(List.of()).read(), batch -> rows.addAndGet(batch.getRowCount()));
        return rows.get();
    }

    @Override
    public ScanPlan explain() {
        return new ScanPlanner(this, select(List.of()).columns()).explain();
    }

    @Override
    public Stream<ScanTask> tasks() {
        return tasks(shared()).map(ScanTask.class::cast);
    }

    Stream<SliceTask> tasks(SliceTask.Shared shared) {
        return new ScanPlanner(this, columns())
                .candidates()
                .map(slice -> new SliceTask(shared, slice, 0, slice.rows()));
    }

    SliceTask.Shared shared() {
        return new SliceTask.Shared(
                table.address(), new TableSchema(columns()), outputColumns().size(), filter, maxRows);
    }

    @Override
    public SplitPlan splits(long bytes, long rowsMax, int workers) {
        return SplitPlanner.plan(this, bytes, rowsMax, workers);
    }

    @Override
    public ArrowReader take(long... positions) {
        return new Lookup(this).atPositions(positions);
    }

    @Override
    public ArrowReader takeByAddress(long... rowAddresses) {
        return new Lookup(this).atAddresses(rowAddresses);
    }

    @Override
    public ArrowReader takeById(long... rowIds) {
        return new Lookup(this).withIds(rowIds);
    }

    @Override
    public ArrowReader sample(long rows, long seed) {
        return new Lookup(this).sample(rows, seed);
    }

    @Override
    public Shuffle shuffle() {
        return new ScanShuffle(this, Positions.of(this));
    }

    /** Whether it has every row of a version, its limit aside. */
    boolean isWholeVersion() {
        return filter == null && addressed == null && source.isCommitted();
    }

    public List<Column> outputColumns() {
        return output == null ? source.schema().columns() : output;
    }

    /** The columns that are returned, then those that only the filter reads. */
    public List<Column> columns() {
        return filter == null
                ? outputColumns()
                : Stream.concat(outputColumns().stream(), filter.columns().stream())
                        .distinct()
                        .toList();
    }

    /** The columns in which a later write conflicts with an edit that it feeds. */
    public List<Column> inputs() {
        return new ColumnGraph(source.content()).behind(columns());
    }

    /** The selected rows of each fragment that has any. Their slices describe {@link #columns}. */
    public void forEachMatch(Consumer<Match> action) {
        try (Matches matches = new Matches(this)) {
            Pull.iterator(matches::next).forEachRemaining(action);
        }
    }
}
