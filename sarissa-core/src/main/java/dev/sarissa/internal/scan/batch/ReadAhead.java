package dev.sarissa.internal.scan.batch;

import dev.sarissa.StorageException;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.storage.runtime.Ahead;
import dev.sarissa.internal.storage.runtime.Parallel;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Cuts slices into steps of at most one batch, runs a bounded number of them ahead of the consumer, and hands their
 * results over in order.
 *
 * <p>A step opens its files, reads, and closes them, so nothing stays open between steps and steps never wait for each
 * other. The consumer's thread cuts the steps. Where that takes the indexes of distant files, those of the next
 * slices are fetched in the background.
 */
final class ReadAhead implements BatchSource {
    /** With a limit and a filter, the first step tests this many rows, and each further one twice as many. */
    private static final int FIRST_TESTED_ROWS = 4096;

    private final Ahead<FragmentSlice, FragmentSlice> slices;
    private final Query query;
    private final Executor executor;
    private final ReadLimits nearLimits;
    private ReadLimits limits;
    private final boolean limited;

    /** Steps that read the output of {@link #matched}. Their rows come before those of {@link #testing}. */
    private final Lane reading = new Lane();

    /** Steps that apply the filter. */
    private final Lane testing = new Lane();

    /** What a step of {@link #reading} could not read within its budget. Those rows come before all others. */
    private @Nullable SliceRows overflow;

    private @Nullable SliceRows matched;
    private @Nullable SliceRows untested;
    private long rowsLeft;
    private long testedRowsMax;

    /** Starts at one and doubles, so that a consumer who wants little causes little to be read. */
    private int depth = 1;

    private record Step(CompletableFuture<Batcher.Found> result, long bytes) {}

    ReadAhead(Iterator<FragmentSlice> slices, Query query, long limit, Executor executor, ReadLimits limits) {
        this.slices = new Ahead<>(slices, this::waitsForIndexes, this::fetchIndexes, executor, limits.stepsAhead());
        this.query = query;
        this.executor = executor;
        this.nearLimits = limits;
        this.limits = limits;
        this.limited = limit != Long.MAX_VALUE;
        this.rowsLeft = limit;
        this.testedRowsMax = limited ? FIRST_TESTED_ROWS : limits.batchRows();
    }

    private boolean waitsForIndexes(FragmentSlice slice) {
        return !limited
                && slice.visibleRows() > 0
                && query.tested().readsDistantFiles(slice)
                && query.tested().measures(slice);
    }

    private FragmentSlice fetchIndexes(FragmentSlice slice) {
        if (waitsForIndexes(slice)) {
            query.tested().peek(query.visibleRows(slice), Long.MAX_VALUE);
        }
        return slice;
    }

    @Override
    public @Nullable Batch next() {
        if (overflow != null && !overflow.isEmpty()) {
            return query.output().next(overflow);
        }
        while (true) {
            // Steps run on other threads, so nothing else would notice while a filter passes over many rows.
            if (Thread.currentThread().isInterrupted()) {
                throw new StorageException("Interrupted while reading.");
            }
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
            Batcher.Found found = lane.take();
            depth = Math.min(2 * depth, limits.stepsAhead());
            if (lane == reading) {
                overflow = found.rest();
            } else if (found.rest() != null) {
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
        Batcher output = query.output();
        Batcher.Cut cut = output.cut(matched, rowsLeft);
        if (limited) {
            rowsLeft -= cut.rows().getCardinality();
        } else if (!matched.isEmpty()) {
            // A long first step would leave the other processors idle.
            depth = Math.max(depth, Math.min(2, limits.stepsAhead()));
        }
        return reading.start(() -> output.read(cut), output.bytes(cut), output.isSlow(cut.slice()));
    }

    private boolean startTesting() {
        untested = refill(untested, testing);
        if (untested == null) {
            return false;
        }
        Batcher.Cut cut = query.tested().cut(untested, testedRowsMax);
        testedRowsMax = Math.min(2 * testedRowsMax, limits.batchRows());
        long bytes = query.tested().bytes(cut);
        if (limited) {
            // Whether these rows are within the limit is known only in order, so their output has to wait.
            return testing.start(
                    () -> new Batcher.Found(null, new SliceRows(cut.slice(), query.match(cut))), bytes, true);
        }
        return testing.start(
                () -> query.matchAndRead(cut), Math.max(bytes, query.output().bytesAtMost(cut)), true);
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
                if (!limited && limits.equals(nearLimits) && query.tested().readsDistantFiles(slice)) {
                    // Each doubling of the depth would cost a wait for the store.
                    limits = nearLimits.distant();
                    depth = limits.stepsAhead();
                }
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
        overflow = null;
        slices.close();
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
        boolean start(Supplier<Batcher.Found> work, long stepBytes, boolean slow) {
            // The consumer would only wait for a lone step or a quick one, so it is spared the change of threads.
            CompletableFuture<Batcher.Found> result =
                    CompletableFuture.supplyAsync(work, slow && depth > 1 ? executor : Runnable::run);
            steps.add(new Step(result, stepBytes));
            bytes += stepBytes;
            return !result.isDone();
        }

        Batcher.Found take() {
            Step step = steps.remove();
            bytes -= step.bytes();
            return Parallel.join(step.result());
        }

        /** A failure of a step whose rows nobody asked for is not reported. */
        void discard() {
            while (!steps.isEmpty()) {
                Batcher.Found found = steps.remove()
                        .result()
                        .exceptionally(failure -> new Batcher.Found(null, null))
                        .join();
                if (found.batch() != null) {
                    found.batch().close();
                }
            }
        }
    }
}
