package dev.sarissa.internal.scan.batch;

import dev.sarissa.internal.file.Gather;
import dev.sarissa.internal.file.Runs;
import dev.sarissa.internal.storage.runtime.Parallel;
import dev.sarissa.internal.storage.runtime.Workers;
import dev.sarissa.types.Batches;
import dev.sarissa.types.Casts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Hands out the rows of one load in the order asked, while the next load is read in the background. */
final class Rearrangement implements BatchSource {
    private static final long BATCH_BYTES = 4 << 20;
    private static final long BATCH_BYTES_MAX = 64 << 20;

    /** A load of rows that are far larger than foreseen is cut to this size, at the cost of reading blocks again. */
    private static final long LOAD_BYTES = 256 << 20;

    /** A load that grows beyond this is given up, and begun again with fewer rows. */
    private static final long LOAD_BYTES_MAX = 384 << 20;

    private final ScatteredRows wanted;
    private final Schema schema;
    private final BufferAllocator allocator;
    private final Executor executor;
    private @Nullable Load current;
    private @Nullable CompletableFuture<Load> ahead;

    /** The positions that have been asked for, and the first of them that is in no load yet. One load at a time uses these. */
    private long[] asked = {};

    private int unloaded;
    private int next;
    private long rowsGiven;
    private volatile boolean closed;

    Rearrangement(ScatteredRows wanted, Schema schema, BufferAllocator allocator, Executor executor) {
        this.wanted = wanted;
        this.schema = schema;
        this.allocator = allocator;
        this.executor = executor;
    }

    @Override
    public @Nullable Batch next() {
        if (closed) {
            return null;
        }
        Load load = current != null && next < current.rows() ? current : advance();
        if (load.rows() == 0) {
            return null;
        }
        long steps = Math.max(1, BATCH_BYTES / load.rowBytes / wanted.stepRows());
        long toStepEnd = steps * wanted.stepRows() - rowsGiven % wanted.stepRows();
        int count =
                (int) Math.min(Math.min(toStepEnd, Math.max(1, BATCH_BYTES_MAX / load.rowBytes)), load.rows() - next);
        Batch batch = load.gather(next, count);
        next += count;
        rowsGiven += count;
        return batch;
    }

    private Load advance() {
        if (current != null) {
            current.close();
        }
        Load load = ahead == null ? load(0) : Parallel.join(ahead);
        current = load;
        next = 0;
        ahead = load.rows() == 0 ? null : CompletableFuture.supplyAsync(() -> load(load.rowBytes), executor);
        return load;
    }

    private Load load(long lastRowBytes) {
        if (unloaded == asked.length) {
            asked = wanted.loads().apply(lastRowBytes);
            unloaded = 0;
        }
        int rows = rowsWithin(asked.length - unloaded, lastRowBytes);
        while (true) {
            Load load = new Load(Arrays.copyOfRange(asked, unloaded, unloaded + rows));
            try {
                load.read();
            } catch (RuntimeException | Error e) {
                load.close();
                throw e;
            }
            if (!load.isTooLarge()) {
                unloaded += rows;
                return load;
            }
            load.close();
            rows = rowsWithin(rows / 2, load.rowBytes);
        }
    }

    private static int rowsWithin(int rowsMax, long rowBytes) {
        return rowBytes == 0 ? rowsMax : (int) Math.min(rowsMax, Math.max(1, LOAD_BYTES / rowBytes));
    }

    /** Waits for the reads in progress, so that no buffer outlives the reader. */
    @Override
    public void close() {
        closed = true;
        if (current != null) {
            current.close();
        }
        if (ahead != null) {
            ahead.thenAccept(Load::close).exceptionally(unwanted -> null).join();
        }
    }

    private final class Load implements AutoCloseable {
        private final Ordering ordering;
        private final long[] sorted;

        /** By the index in {@link #sorted} of its first row. */
        private final SortedMap<Integer, Batch> batches = new ConcurrentSkipListMap<>();

        /** For each row in the order asked, its batch and its index there. */
        private final int[] sources;

        private final int[] indexes;
        private final List<Gather.Sources> columns = new ArrayList<>();
        private final AtomicLong bytes = new AtomicLong();
        private long rowBytes = 1;

        Load(long[] positions) {
            ordering = Ordering.of(positions);
            sorted = ordering.sorted();
            sources = new int[positions.length];
            indexes = new int[positions.length];
        }

        int rows() {
            return sorted.length;
        }

        boolean isTooLarge() {
            return rows() > 1 && bytes.get() > LOAD_BYTES_MAX;
        }

        private boolean isWanted() {
            return !closed && !isTooLarge();
        }

        void read() {
            List<int[]> clusters = clusters();
            Workers.run(
                    executor,
                    Math.max(1, Math.min(wanted.threads(), clusters.size())),
                    clusters.iterator(),
                    range -> read(range[0], range[1]));
            long rowsRead = batches.values().stream().mapToLong(Batch::rows).sum();
            rowBytes = Math.max(1, bytes.get() / Math.max(1, rowsRead));
            if (!isWanted()) {
                return;
            }
            int source = 0;
            for (Map.Entry<Integer, Batch> entry : batches.entrySet()) {
                int[] origins = ordering.origins();
                for (int index = 0, first = entry.getKey();
                        index < entry.getValue().rows();
                        index++) {
                    sources[origins[first + index]] = source;
                    indexes[origins[first + index]] = index;
                }
                source++;
            }
            for (int column = 0; column < schema.getFields().size(); column++) {
                columns.add(new Gather.Sources(Batch.column(batches.values(), column)));
            }
        }

        /** Ranges of {@link #sorted} that end at a gap. Where clusters touch, a few are read together. */
        private List<int[]> clusters() {
            List<int[]> ranges = new ArrayList<>();
            for (int start = 0, end = 1; end <= rows(); end++) {
                if (end == rows()
                        || sorted[end] - sorted[end - 1] > wanted.clusterRows()
                        || end - start == 4 * wanted.clusterRows()) {
                    ranges.add(new int[] {start, end});
                    start = end;
                }
            }
            return ranges;
        }

        private void read(int start, int end) {
            if (!isWanted()) {
                return;
            }
            AtomicInteger first = new AtomicInteger(start);
            Batches.drainWhile(wanted.reader().apply(Arrays.copyOfRange(sorted, start, end)), rows -> {
                Batch kept = Batch.of(
                        allocator,
                        rows.getRowCount(),
                        schema.getFields(),
                        (target, i) -> Casts.share(rows.getVector(i), target));
                batches.put(first.getAndAdd(kept.rows()), kept);
                bytes.addAndGet(kept.bytes());
                return isWanted();
            });
        }

        Batch gather(int start, int count) {
            Runs runs = new Runs();
            for (int row = start; row < start + count; row++) {
                runs.add(sources[row], indexes[row], 1);
            }
            return Batch.of(
                    allocator,
                    count,
                    schema.getFields(),
                    (target, column) -> Gather.copy(columns.get(column), runs, target));
        }

        @Override
        public void close() {
            batches.values().forEach(Batch::close);
        }
    }
}
