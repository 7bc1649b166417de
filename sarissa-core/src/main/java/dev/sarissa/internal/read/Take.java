package dev.sarissa.internal.read;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.model.Fragment;
import dev.sarissa.internal.model.FragmentSlice;
import dev.sarissa.internal.runtime.Workers;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Reads picked rows a batch at a time: each fragment's in one request and in their own order, and then rearranged. */
final class Take implements BatchSource {
    private final Iterator<Picks> source;
    private final CellReader cells;
    private final Executor executor;
    private final ReadLimits limits;
    private final List<Integer> allColumns;
    private Picks picks = new Picks(new long[0], Map.of());
    private int next;
    private boolean closed;

    /** What one fragment gives to a batch. */
    private static final class Share {
        final FragmentSlice slice;
        final int index;
        final long rowBytes;
        final RoaringBitmap rows = new RoaringBitmap();

        @Nullable
        Batch batch;

        Share(FragmentSlice slice, int index, long rowBytes) {
            this.slice = slice;
            this.index = index;
            this.rowBytes = rowBytes;
        }
    }

    Take(Iterator<Picks> source, CellReader cells, Executor executor, ReadLimits limits) {
        this.source = source;
        this.cells = cells;
        this.executor = executor;
        this.limits = limits;
        allColumns = IntStream.range(0, cells.columns().size()).boxed().toList();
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
        int start = next;
        Map<Long, Share> shares = claim();
        try {
            Workers.run(
                    executor,
                    Math.min(shares.size(), limits.stepsAhead()),
                    shares.values().iterator(),
                    share -> share.batch = cells.read(share.slice, allColumns, share.rows));
            return arrange(shares, start);
        } finally {
            shares.values().stream()
                    .map(share -> share.batch)
                    .filter(Objects::nonNull)
                    .forEach(Batch::close);
        }
    }

    /** Moves past as many picks as fit a batch, and shares them out by fragment id. */
    private Map<Long, Share> claim() {
        Map<Long, Share> shares = new LinkedHashMap<>();
        int end = next + Math.min(picks.addresses().length - next, limits.batchRows());
        for (long bytes = 0; next < end && bytes < limits.bytesAhead(); next++) {
            long address = picks.addresses()[next];
            Share share = shares.get(Fragment.idOf(address));
            if (share == null) {
                FragmentSlice slice = requireNonNull(picks.slices().get(Fragment.idOf(address)));
                share = new Share(slice, shares.size(), cells.rowBytes(slice, allColumns));
                shares.put(slice.fragmentId(), share);
            }
            share.rows.add(Fragment.offsetOf(address));
            bytes += share.rowBytes;
        }
        return shares;
    }

    private Batch arrange(Map<Long, Share> shares, int start) {
        Runs runs = new Runs();
        for (int i = start; i < next; i++) {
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
