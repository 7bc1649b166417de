package dev.sarissa.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.sarissa.InvalidInputException;
import dev.sarissa.Scan;
import dev.sarissa.internal.filter.Filter;
import dev.sarissa.internal.model.Column;
import dev.sarissa.internal.model.Fragment;
import dev.sarissa.internal.model.FragmentSlice;
import dev.sarissa.internal.model.TableSchema;
import dev.sarissa.internal.read.SliceReader;
import dev.sarissa.internal.table.Names;
import dev.sarissa.internal.table.TableContext;
import dev.sarissa.internal.tree.Tree;
import dev.sarissa.internal.write.Batches;
import java.util.Iterator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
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
                table, source, names.stream().map(schema::require).toList(), filter, predicate, addressed, maxRows);
    }

    @Override
    public Scan where(String sql) {
        Filter parsed = Filter.parse(sql, source.schema().withRowColumns().columns());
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
    public Scan atAddresses(long... rowAddresses) {
        SortedMap<Long, RoaringBitmap> offsets = new TreeMap<>();
        for (long address : rowAddresses) {
            offsets.computeIfAbsent(Fragment.idOf(address), id -> new RoaringBitmap())
                    .add(Fragment.offsetOf(address));
        }
        offsets.forEach((id, rows) -> {
            Fragment fragment = source.content().fragment(id);
            if (fragment == null || Integer.toUnsignedLong(rows.last()) >= fragment.rows()) {
                throw new InvalidInputException(
                        "Version %d has no row at offset %s of fragment %d. Use the version that the addresses came from."
                                .formatted(
                                        source.content().root().version(), Integer.toUnsignedString(rows.last()), id));
            }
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
        return source.schema().withColumns(outputColumns()).arrow();
    }

    @Override
    public ArrowReader read() {
        List<Column> columns = columns();
        List<Integer> positions =
                IntStream.range(0, outputColumns().size()).boxed().toList();
        return table.reader().read(slices(columns).iterator(), columns, positions, filter, maxRows);
    }

    @Override
    public long count() {
        if (filter == null && addressed == null && source.isCommitted()) {
            return Math.min(
                    maxRows,
                    source.content().root().state().fragments().totals().rows());
        }
        if (filter == null) {
            return Math.min(
                    maxRows,
                    slices(List.of())
                            .mapToLong(slice -> slice.rows() - slice.hidden().count())
                            .sum());
        }
        AtomicLong rows = new AtomicLong();
        Batches.drain(select(List.of()).read(), batch -> rows.addAndGet(batch.getRowCount()));
        return rows.get();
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

    /** The selected rows of each fragment that has any. Their slices describe {@link #columns}. */
    public void forEachMatch(Consumer<Match> action) {
        List<Column> columns = columns();
        SliceReader reader = table.reader();
        long remaining = maxRows;
        for (Iterator<FragmentSlice> slices = slices(columns).iterator(); remaining > 0 && slices.hasNext(); ) {
            FragmentSlice slice = slices.next();
            RoaringBitmap rows = reader.matching(slice, columns, filter);
            if (!rows.isEmpty()) {
                action.accept(new Match(slice, remaining < rows.getCardinality() ? rows.limit((int) remaining) : rows));
                remaining -= rows.getCardinality();
            }
        }
    }

    private Stream<FragmentSlice> slices(List<Column> columns) {
        Pruner pruner = filter == null ? null : new Pruner(source, filter, columns);
        Tree<Fragment> fragments = source.content().root().state().fragments();
        Stream<FragmentSlice> slices;
        if (addressed == null) {
            slices = fragments
                    .scan(0, Long.MAX_VALUE, subtree -> pruner == null || pruner.mayMatch(subtree))
                    .map(entry -> source.slice(entry.key(), entry.value(), columns));
        } else {
            slices = addressed.entrySet().stream().map(entry -> {
                FragmentSlice slice =
                        source.slice(entry.getKey(), requireNonNull(fragments.get(entry.getKey())), columns);
                return slice.showing(
                        RoaringBitmap.andNot(entry.getValue(), table.storage().load(slice.hidden())));
            });
        }
        return slices.filter(
                slice -> slice.hidden().count() < slice.rows() && (pruner == null || pruner.mayMatch(slice)));
    }
}
