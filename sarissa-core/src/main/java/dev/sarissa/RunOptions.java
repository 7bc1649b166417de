package dev.sarissa;

import java.util.function.LongConsumer;

/** Immutable settings of {@link Job#run}. */
public final class RunOptions {
    private final int threads;
    private final long maxFragments;
    private final LongConsumer listener;

    private RunOptions(int threads, long maxFragments, LongConsumer listener) {
        this.threads = threads;
        this.maxFragments = maxFragments;
        this.listener = listener;
    }

    /** One thread for each processor, and no limit. */
    public static RunOptions defaults() {
        return new RunOptions(Runtime.getRuntime().availableProcessors(), Long.MAX_VALUE, rows -> {});
    }

    /** The number of threads that call the function. With one, it runs on the calling thread. */
    public RunOptions withThreads(int count) {
        return new RunOptions((int) Require.between("Threads", count, 1, 4096), maxFragments, listener);
    }

    /** Stops after this many fragments. */
    public RunOptions withMaxFragments(long count) {
        return new RunOptions(threads, Require.positive("The fragment limit", count), listener);
    }

    /** Is told the row count of each task once it is staged. It may be called from several threads at once. */
    public RunOptions withListener(LongConsumer stagedRows) {
        return new RunOptions(threads, maxFragments, stagedRows);
    }

    /** See {@link #withThreads}. */
    public int threads() {
        return threads;
    }

    /** See {@link #withMaxFragments}. */
    public long maxFragments() {
        return maxFragments;
    }

    /** See {@link #withListener}. */
    public LongConsumer listener() {
        return listener;
    }
}
