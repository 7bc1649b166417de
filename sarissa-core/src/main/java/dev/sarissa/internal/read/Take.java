package dev.sarissa.internal.read;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.data.ByteBudget;
import dev.sarissa.internal.data.Gather;
import dev.sarissa.internal.data.PlainTypes;
import dev.sarissa.internal.data.RowBytes;
import dev.sarissa.internal.data.RowWidths;
import dev.sarissa.internal.data.Runs;
import dev.sarissa.internal.model.Fragment;
import dev.sarissa.internal.model.FragmentSlice;
import dev.sarissa.internal.runtime.Workers;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads picked rows a batch at a time: each fragment's in one request and in their own order, and then rearranged.
 *
 * <p>Measuring scattered rows would cost as much as reading them. So a batch tries as many picks as the last one bore
 * out, and fewer if they exceed its budget, which the page indexes show before any value is fetched.
 */
final class Take implements BatchSource {
    private static final int FIRST_ROWS = 4096;

    private final Iterator<Picks> source;
    private final CellReader cells;
    private final Executor executor;
    private final ReadLimits limits;
    private final List<Integer> allColumns;
    private Picks picks = new Picks(new long[0], Map.of());
    private final long rowsMax;
    private long rowsToTry = FIRST_ROWS;
    private int next;
    private boolean hasOverflowed;
    private boolean closed;

    /** What one fragment gives to a batch. */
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
    }

    Take(Iterator<Picks> source, CellReader cells, Executor executor, ReadLimits limits) {
        this.source = source;
        this.cells = cells;
        this.executor = executor;
        this.limits = limits;
        allColumns = IntStream.range(0, cells.columns().size()).boxed().toList();
        long rowBytes = cells.columns().stream()
                .mapToLong(column -> RowWidths.leastBytes(column.field()))
                .sum();
        rowsMax = Math.min(limits.batchRows(), limits.bytesAhead() / Math.max(1, rowBytes));
    }

    @Override
    public @Nullable Batch next() {
        while (!closed && next == picks.addresses().length && source.hasNext()) {
            picks = source.next();
            next = 0;
        }
        if (closed || next == picks.addresses().length) {
            return null;
        }
        while (true) {
            int count = (int) Math.max(1, Math.min(Math.min(rowsToTry, rowsMax), picks.addresses().length - next));
            try {
                Batch batch = read(next + count);
                next += count;
                rowsToTry = count * limits.bytesAhead() / Math.max(1, batch.bytes());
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
        Map<Long, Share> shares = share(end);
        ByteBudget budget = ReadLimits.budget(end - next, limits.bytesAhead());
        boolean isDistant = shares.size() > limits.stepsAhead()
                && cells.readsDistantFiles(shares.values().iterator().next().slice, allColumns);
        try {
            Workers.run(
                    executor,
                    Math.min(shares.size(), (isDistant ? limits.distant() : limits).stepsAhead()),
                    shares.values().iterator(),
                    share -> share.batch = cells.read(share.slice, allColumns, share.rows, budget));
            spendOnRepeats(shares, end, budget);
            return arrange(shares, end);
        } finally {
            shares.values().stream()
                    .map(share -> share.batch)
                    .filter(Objects::nonNull)
                    .forEach(Batch::close);
        }
    }

    /** Shares the next picks out by fragment id. */
    private Map<Long, Share> share(int end) {
        Map<Long, Share> shares = new LinkedHashMap<>();
        for (int i = next; i < end; i++) {
            long address = picks.addresses()[i];
            Share share = shares.get(Fragment.idOf(address));
            if (share == null) {
                share = new Share(requireNonNull(picks.slices().get(Fragment.idOf(address))), shares.size());
                shares.put(share.slice.fragmentId(), share);
            }
            share.rows.add(Fragment.offsetOf(address));
        }
        return shares;
    }

    /** A row that is picked many times is read once, and copied each time. */
    private void spendOnRepeats(Map<Long, Share> shares, int end, ByteBudget budget) {
        if (shares.values().stream()
                        .mapToInt(share -> share.rows.getCardinality())
                        .sum()
                == end - next) {
            return;
        }
        Set<Long> seen = new HashSet<>();
        for (int i = next; i < end; i++) {
            long address = picks.addresses()[i];
            if (!seen.add(address)) {
                Share share = requireNonNull(shares.get(Fragment.idOf(address)));
                RowBytes rows = new RowBytes(requireNonNull(share.batch).vectors(), PlainTypes.NO_DICTIONARIES, 0);
                budget.spend(rows.of(share.rows.rank(Fragment.offsetOf(address)) - 1, 1));
            }
        }
    }

    private Batch arrange(Map<Long, Share> shares, int end) {
        Runs runs = new Runs();
        for (int i = next; i < end; i++) {
            long address = picks.addresses()[i];
            Share share = requireNonNull(shares.get(Fragment.idOf(address)));
            runs.add(share.index, share.rows.rank(Fragment.offsetOf(address)) - 1, 1);
        }
        Batch batch = new Batch(cells.allocator(), runs.values());
        try {
            for (int column : allColumns) {
                List<FieldVector> sources = new ArrayList<>(shares.size());
                shares.values()
                        .forEach(share -> sources.add(
                                requireNonNull(share.batch).vectors().get(column)));
                FieldVector target = batch.add(cells.columns().get(column).field());
                if (runs.size() == 1) {
                    Gather.share(sources.get(0), target);
                } else {
                    Gather.copy(sources, runs, target);
                }
            }
            return batch;
        } catch (RuntimeException | Error e) {
            batch.close();
            throw e;
        }
    }

    @Override
    public void close() {
        closed = true;
    }
}
