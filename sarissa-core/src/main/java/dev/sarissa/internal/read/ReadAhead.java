package dev.sarissa.internal.read;

import dev.sarissa.internal.model.FragmentSlice;
import dev.sarissa.internal.runtime.Parallel;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Cuts slices into steps of at most one batch, runs a bounded number of them ahead of the consumer, and hands their
 * results over in order.
 *
 * <p>A step opens its files, reads, and closes them, so nothing stays open between steps and steps never wait for each
 * other. All planning happens on the consumer's thread.
 */
final class ReadAhead implements BatchSource {
    /** With a limit and a filter, the first step tests this many rows, and each further one twice as many. */
    private static final int FIRST_TESTED_ROWS = 4096;

    private final Iterator<FragmentSlice> slices;
    private final Query query;
    private final Executor executor;
    private final ReadLimits limits;
    private final boolean limited;

    /** Steps that read the output of {@link #matched}. Their rows come before those of {@link #testing}. */
    private final Lane reading = new Lane();

    /** Steps that apply the filter. */
    private final Lane testing = new Lane();

    private @Nullable SliceRows matched;
    private @Nullable SliceRows untested;
    private long rowsLeft;
    private long testedRowsMax;

    /** Starts at one and doubles, so that a consumer who wants little causes little to be read. */
    private int depth = 1;

    private record Step(CompletableFuture<Query.Found> result, long bytes) {}

    ReadAhead(Iterator<FragmentSlice> slices, Query query, long limit, Executor executor, ReadLimits limits) {
        this.slices = slices;
        this.query = query;
        this.executor = executor;
        this.limits = limits;
        this.limited = limit != Long.MAX_VALUE;
        this.rowsLeft = limit;
        this.testedRowsMax = limited ? FIRST_TESTED_ROWS : limits.batchRows();
    }

    @Override
    public @Nullable Batch next() {
        while (true) {
            boolean more = true;
            while (more && reading.hasRoom()) {
                more = startReading();
            }
            Lane lane = reading;
            if (reading.steps.isEmpty()) {
                more = query.hasFilter() && rowsLeft > 0;
                while (more && testing.hasRoom()) {
                    more = startTesting();
                }
                if (testing.steps.isEmpty() || rowsLeft == 0) {
                    return null;
                }
                lane = testing;
            }
            Query.Found found = lane.take();
            depth = Math.min(2 * depth, limits.stepsAhead());
            if (found.rest() != null) {
                matched = found.rest();
            }
            if (found.batch() != null) {
                return found.batch();
            }
        }
    }

    /** Starts a step if there is one to start, and tells whether it is worth trying another. */
    private boolean startReading() {
        if (rowsLeft == 0) {
            return false;
        }
        if (!query.hasFilter()) {
            matched = refill(matched, reading);
        }
        if (matched == null || matched.isEmpty()) {
            return false;
        }
        FragmentSlice slice = matched.slice();
        long rowBytes = query.outputRowBytes(slice);
        RoaringBitmap rows = matched.take(Math.min(rowsLeft, limits.rowsPerBatch(rowBytes)));
        if (limited) {
            rowsLeft -= rows.getCardinality();
        }
        long bytes = rowBytes * rows.getCardinality();
        return reading.start(() -> query.read(slice, rows), bytes, query.outputReadsFiles(slice));
    }

    private boolean startTesting() {
        untested = refill(untested, testing);
        if (untested == null) {
            return false;
        }
        FragmentSlice slice = untested.slice();
        long rowBytes = query.filterRowBytes(slice);
        RoaringBitmap rows = untested.take(Math.min(testedRowsMax, limits.rowsPerBatch(rowBytes)));
        testedRowsMax = Math.min(2 * testedRowsMax, limits.batchRows());
        long bytes = rowBytes * rows.getCardinality();
        if (limited) {
            // Whether these rows are within the limit is known only in order, so their output has to wait.
            return testing.start(
                    () -> new Query.Found(null, new SliceRows(slice, query.match(slice, rows))), bytes, true);
        }
        long outputBytes = Math.min(limits.batchBytes(), query.outputRowBytes(slice) * rows.getCardinality());
        return testing.start(() -> query.matchAndRead(slice, rows), Math.max(bytes, outputBytes), true);
    }

    /**
     * The same rows if any are left, else those of the next slice that has any, else null. The rest of the plan may be
     * long and have none, so the search is also put off at an empty slice once the lane has a result to hand over.
     */
    private @Nullable SliceRows refill(@Nullable SliceRows current, Lane lane) {
        if (current != null && !current.isEmpty()) {
            return current;
        }
        while (slices.hasNext()) {
            FragmentSlice slice = slices.next();
            if (slice.visibleRows() > 0) {
                return query.visibleRows(slice);
            }
            if (lane.hasResult()) {
                break;
            }
        }
        return null;
    }

    /** Waits for the steps in progress, so that no buffer outlives the reader. */
    @Override
    public void close() {
        rowsLeft = 0;
        reading.discard();
        testing.discard();
    }

    /** Steps whose results are due in the order in which they were started. */
    private final class Lane {
        private final Deque<Step> steps = new ArrayDeque<>();
        private long bytes;

        boolean hasRoom() {
            return steps.size() < depth && bytes < limits.bytesAhead();
        }

        boolean hasResult() {
            return !steps.isEmpty() && steps.element().result().isDone();
        }

        /** Returns false if the step ran on this thread: with no thread free, going further ahead gains nothing. */
        boolean start(Supplier<Query.Found> work, long stepBytes, boolean slow) {
            // The consumer would only wait for a lone step or a quick one, so it is spared the change of threads.
            CompletableFuture<Query.Found> result =
                    CompletableFuture.supplyAsync(work, slow && depth > 1 ? executor : Runnable::run);
            steps.add(new Step(result, stepBytes));
            bytes += stepBytes;
            return !result.isDone();
        }

        Query.Found take() {
            Step step = steps.remove();
            bytes -= step.bytes();
            return Parallel.join(step.result());
        }

        /** A failure of a step whose rows nobody asked for is not reported. */
        void discard() {
            while (!steps.isEmpty()) {
                Query.Found found = steps.remove()
                        .result()
                        .exceptionally(failure -> new Query.Found(null, null))
                        .join();
                if (found.batch() != null) {
                    found.batch().close();
                }
            }
        }
    }
}
