package dev.sarissa.internal.scan.batch;

import dev.sarissa.CorruptTableException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.SarissaException;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.filter.Filter;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.RowSets;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Reads the rows of {@link FragmentSlice}s. Thread-safe; each reader that it returns is for one thread at a time. */
public final class SliceReader {
    private final DataFiles files;
    private final RowSets rowSets;
    private final Executor executor;
    private final ReadLimits limits;

    /** The executor must run work on a free thread or else on the caller, and never queue it. */
    public SliceReader(DataFiles files, RowSets rowSets, Executor executor) {
        this(files, rowSets, executor, ReadLimits.DEFAULT);
    }

    SliceReader(DataFiles files, RowSets rowSets, Executor executor, ReadLimits limits) {
        this.files = files;
        this.rowSets = rowSets;
        this.executor = executor;
        this.limits = limits;
    }

    /**
     * Streams the visible rows that match, in order. A batch is never empty and never spans fragments; where batches
     * end within a fragment is unspecified.
     *
     * @param slices consumed as needed, on the thread that calls the reader
     * @param columns what each slice's layers describe, in order, with no repeats; the filter's columns are among them
     * @param output indexes into {@code columns}; if empty, batches have only a row count
     * @param limit the most rows to return, or {@link Long#MAX_VALUE} for all
     */
    public ArrowReader read(
            Iterator<FragmentSlice> slices,
            List<Column> columns,
            List<Integer> output,
            @Nullable Filter filter,
            long limit) {
        return read(slices, columns, output, filter, limit, Map.of());
    }

    /** The same, under a schema that has this metadata. */
    public ArrowReader read(
            Iterator<FragmentSlice> slices,
            List<Column> columns,
            List<Integer> output,
            @Nullable Filter filter,
            long limit,
            Map<String, String> metadata) {
        if (limit < 0) {
            throw new InvalidInputException("A limit cannot be negative, but it is " + limit + ".");
        }
        Query query = query(columns, output, filter);
        return new BatchStream(
                files.allocator(),
                new Schema(query.schema().getFields(), metadata),
                new ReadAhead(slices, query, limit, executor, limits));
    }

    /** Streams every column of all visible rows. */
    public ArrowReader readAll(Iterator<FragmentSlice> slices, List<Column> columns) {
        return readAll(slices, columns, damage -> damage);
    }

    /** The same, where {@code explain} gives the error for a file that is missing or damaged. */
    public ArrowReader readAll(
            Iterator<FragmentSlice> slices,
            List<Column> columns,
            Function<CorruptTableException, SarissaException> explain) {
        Query query = query(columns, IntStream.range(0, columns.size()).boxed().toList(), null);
        BatchSource batches = new ReadAhead(slices, query, Long.MAX_VALUE, executor, limits);
        return new BatchStream(files.allocator(), query.schema(), batches, explain);
    }

    /** Streams rows in the order given, under {@code schema}. Their slices describe exactly {@code columns}. */
    public ArrowReader take(Iterator<RowsToTake> wanted, Schema schema, List<Column> columns) {
        CellReader cells = new CellReader(files, rowSets, executor, columns);
        return new BatchStream(cells.allocator(), schema, new Take(wanted, cells, limits));
    }

    /** Streams rows in the order given, with far fewer reads than a take if they lie in clusters. None may come twice in a load. */
    public ArrowReader rearrange(ScatteredRows wanted, Schema schema) {
        return new BatchStream(
                files.allocator(), schema, new Rearrangement(wanted, schema, files.allocator(), executor));
    }

    /** The offsets of the slice's visible rows that match. Reads only the filter's columns, and no file without one. */
    public RoaringBitmap matching(FragmentSlice slice, List<Column> columns, @Nullable Filter filter) {
        if (filter == null) {
            return slice.visible(rowSets);
        }
        Query query = query(columns, List.of(), filter);
        SliceRows visible = query.visibleRows(slice);
        RoaringBitmap matches = new RoaringBitmap();
        while (!visible.isEmpty()) {
            matches.or(query.match(query.tested().cut(visible, Long.MAX_VALUE)));
        }
        return matches;
    }

    private Query query(List<Column> columns, List<Integer> output, @Nullable Filter filter) {
        return new Query(new CellReader(files, rowSets, executor, columns), output, filter, limits);
    }
}
