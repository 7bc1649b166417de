package dev.sarissa.internal.scan;

import dev.sarissa.InvalidInputException;
import dev.sarissa.ScanTask;
import dev.sarissa.Session;
import dev.sarissa.SplitPlan;
import dev.sarissa.internal.context.Handles;
import dev.sarissa.internal.context.TableAddress;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.filter.Filter;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.RowSets;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A scan task. Its worker consults the indexes, so that planning reads none.
 *
 * @param start the first physical row that it covers
 * @param end the physical row after the last that it covers
 */
public record SliceTask(Shared shared, FragmentSlice slice, int start, int end) implements ScanTask {
    /**
     * What all tasks of a scan have in common. Tasks that are serialized together carry it once.
     *
     * @param columns those that are returned, of which there are {@code outputCount}, then the filter's
     */
    public record Shared(
            TableAddress table,
            TableSchema columns,
            int outputCount,
            @Nullable Filter filter,
            long limit) implements SplitPlan.Reader {
        @Override
        public ArrowReader read(Session session, SplitPlan.Split split) {
            return SliceTask.read(
                    session, Handles.unwrap(split, PackedSplit.class).tasks(this));
        }
    }

    @Override
    public long fragmentId() {
        return slice.fragmentId();
    }

    @Override
    public long rows() {
        return ((long) slice.visibleRows() * (end - start) + slice.rows() - 1) / slice.rows();
    }

    @Override
    public long bytes() {
        Map<ObjectId, Long> files = new HashMap<>();
        slice.layers()
                .forEach(layers -> layers.forEach(
                        layer -> files.merge(layer.column().file().id(), layer.bytes(), Math::max)));
        return Math.round(
                (double) files.values().stream().mapToLong(Long::longValue).sum() * (end - start) / slice.rows());
    }

    @Override
    public List<ScanTask> split(long maxRows) {
        if (maxRows < 1) {
            throw new InvalidInputException("A task must span at least one row, not " + maxRows + ".");
        }
        long span = (long) end - start;
        long count = (span - 1) / maxRows + 1;
        return LongStream.range(0, count)
                .<ScanTask>mapToObj(i -> new SliceTask(
                        shared, slice, start + (int) (span * i / count), start + (int) (span * (i + 1) / count)))
                .toList();
    }

    @Override
    public ArrowReader read(Session session) {
        return read(session, List.of(this));
    }

    /** Reads some tasks of one scan in turn, as one stream that reads ahead across them. There must be at least one. */
    private static ArrowReader read(Session session, List<SliceTask> tasks) {
        Shared shared = tasks.get(0).shared;
        TableContext table = shared.table().in(session);
        List<Column> columns = shared.columns().columns();
        Filter filter = shared.filter();
        UnaryOperator<FragmentSlice> narrow =
                filter == null ? UnaryOperator.identity() : new SlicePruner(table.storage(), filter, columns)::narrow;
        return table.reader()
                .read(
                        tasks.stream()
                                .map(task -> narrow.apply(task.covered(table.storage())))
                                .iterator(),
                        columns,
                        IntStream.range(0, shared.outputCount()).boxed().toList(),
                        filter,
                        shared.limit());
    }

    private FragmentSlice covered(RowSets rowSets) {
        return end - start == slice.rows()
                ? slice
                : slice.showing(RoaringBitmap.and(RoaringBitmap.bitmapOfRange(start, end), slice.visible(rowSets)));
    }
}
