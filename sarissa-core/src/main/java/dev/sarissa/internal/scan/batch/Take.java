package dev.sarissa.internal.scan.batch;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.file.ByteBudget;
import dev.sarissa.internal.file.Gather;
import dev.sarissa.internal.file.Runs;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.storage.runtime.Workers;
import dev.sarissa.types.ColumnTypes;
import dev.sarissa.types.PlainTypes;
import dev.sarissa.types.RowBytes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads the rows of a take a batch at a time: each fragment's together and in their own order, and then rearranged.
 *
 * <p>Measuring scattered rows would cost as much as reading them. So a batch tries as many rows as the last one bore
 * out, and fewer if they exceed its budget, which the page indexes show before any value is fetched.
 */
final class Take implements BatchSource {
    private static final int FIRST_ROWS = 4096;

    /** Reading this many scattered rows takes longer than handing them to another thread. */
    private static final int SHARE_ROWS_MIN = 32;

    private static final int PROCESSORS = Runtime.getRuntime().availableProcessors();

    private final Iterator<RowsToTake> source;
    private final CellReader cells;
    private final ReadLimits limits;
    private final List<Integer> allColumns = new ArrayList<>();
    private RowsToTake wanted = new RowsToTake(new long[0], Map.of());
    private final long rowsMax;
    private long rowsToTry = FIRST_ROWS;
    private int next;
    private boolean hasOverflowed;

    /** What one fragment, or one stretch of it, gives to a batch. */
    private static final class Share {
        final FragmentSlice slice;
        final int index;
        final RoaringBitmap rows = new RoaringBitmap();

        @Nullable
        Batch batch;

        Share(FragmentSlice slice, int index) {
            this.slice = slice;
            this.index = index;
        }

        /** Where a row of the take is in the share's batch. */
        int rowOf(long address) {
            return rows.rank(Fragment.offsetOf(address)) - 1;
        }

        void close() {
            if (batch != null) {
                batch.close();
            }
        }
    }

    Take(Iterator<RowsToTake> source, CellReader cells, ReadLimits limits) {
        this.source = source;
        this.cells = cells;
        this.limits = limits;
        long rowBytes = 0;
        for (int position = 0; position < cells.columns().size(); position++) {
            allColumns.add(position);
            rowBytes += ColumnTypes.fixedBytes(cells.columns().get(position).field());
        }
        rowsMax = Math.min(limits.batchRows(), limits.takeBytes() / Math.max(1, rowBytes));
    }

    @Override
    public @Nullable Batch next() {
        while (next == wanted.addresses().length && source.hasNext()) {
            wanted = source.next();
            next = 0;
        }
        if (next == wanted.addresses().length) {
            return null;
        }
        while (true) {
            int count = (int) Math.max(1, Math.min(Math.min(rowsToTry, rowsMax), wanted.addresses().length - next));
            try {
                Batch batch = read(next + count);
                next += count;
                rowsToTry = count * limits.takeBytes() / Math.max(1, batch.bytes());
                // The values' size does not tell what their chunks take, so only a gentle rise is likely to fit.
                rowsToTry = hasOverflowed ? Math.min(rowsToTry, count + count / 4 + 1) : rowsToTry;
                return batch;
            } catch (ByteBudget.ExceededException e) {
                hasOverflowed = true;
                rowsToTry = count / 2;
            }
        }
    }

    private Batch read(int end) {
        FragmentSlice first = slice(wanted.addresses()[next]);
        boolean isDistant = end - next > limits.stepsAhead() && cells.readsDistantFiles(first, allColumns);
        Share[] shareOfRow = new Share[end - next];
        List<Share> shares = share(shareOfRow, isDistant ? 1 : stretches(end - next));
        ByteBudget budget = ReadLimits.budget(end - next, limits.takeBytes());
        try {
            Workers.run(
                    cells.executor(),
                    Math.min(shares.size(), (isDistant ? limits.distant() : limits).stepsAhead()),
                    shares.iterator(),
                    share -> share.batch = cells.read(share.slice, allColumns, share.rows, budget));
            spendOnRepeats(shares, shareOfRow, budget);
            return arrange(shares, shareOfRow);
        } finally {
            shares.forEach(Share::close);
        }
    }

    private FragmentSlice slice(long address) {
        return requireNonNull(wanted.slices().get(Fragment.idOf(address)));
    }

    /** Into how many stretches a local fragment is cut, so that a take from few fragments uses every processor. */
    private int stretches(int rows) {
        return Math.max(
                1, Math.min(PROCESSORS, rows / SHARE_ROWS_MIN) / wanted.slices().size());
    }

    /** Shares the next rows out, and notes the share of each. */
    private List<Share> share(Share[] shareOfRow, int stretches) {
        Map<Long, Share> shares = new LinkedHashMap<>();
        for (int i = 0; i < shareOfRow.length; i++) {
            long address = wanted.addresses()[next + i];
            FragmentSlice slice = slice(address);
            int offset = Fragment.offsetOf(address);
            long stretch = slice.fragmentId() * stretches + (long) offset * stretches / slice.rows();
            shareOfRow[i] = shares.computeIfAbsent(stretch, key -> new Share(slice, shares.size()));
            shareOfRow[i].rows.add(offset);
        }
        return List.copyOf(shares.values());
    }

    /** A row that is taken many times is read once, and copied each time. */
    private void spendOnRepeats(List<Share> shares, Share[] shareOfRow, ByteBudget budget) {
        int distinct = 0;
        for (Share share : shares) {
            distinct += share.rows.getCardinality();
        }
        if (distinct == shareOfRow.length) {
            return;
        }
        Set<Long> seen = new HashSet<>();
        for (int i = 0; i < shareOfRow.length; i++) {
            long address = wanted.addresses()[next + i];
            if (!seen.add(address)) {
                Share share = shareOfRow[i];
                RowBytes rows = new RowBytes(requireNonNull(share.batch).vectors(), PlainTypes.NO_DICTIONARIES, 0);
                budget.spend(rows.of(share.rowOf(address), 1));
            }
        }
    }

    private Batch arrange(List<Share> shares, Share[] shareOfRow) {
        Runs runs = new Runs();
        for (int i = 0; i < shareOfRow.length; i++) {
            runs.add(shareOfRow[i].index, shareOfRow[i].rowOf(wanted.addresses()[next + i]), 1);
        }
        if (runs.size() == 1) {
            Batch inOrder = requireNonNull(shares.get(0).batch);
            shares.get(0).batch = null;
            return inOrder;
        }
        List<Batch> read =
                shares.stream().map(share -> requireNonNull(share.batch)).toList();
        List<Field> fields = cells.columns().stream().map(Column::field).toList();
        return Batch.of(
                cells.allocator(),
                runs.values(),
                fields,
                (target, column) -> Gather.copy(Batch.column(read, column), runs, target));
    }
}
