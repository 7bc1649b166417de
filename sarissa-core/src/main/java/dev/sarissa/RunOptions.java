package dev.sarissa;

import java.util.function.LongConsumer;

/**
 * Immutable settings of {@link Job#run}.
 *
 * @param threads see {@link #withThreads}
 * @param maxFragments see {@link #withMaxFragments}
 * @param listener see {@link #withListener}
 */
public record RunOptions(int threads, long maxFragments, LongConsumer listener) {
    /** Refuses numbers that are out of range. */
    public RunOptions {
        Require.between("Threads", threads, 1, 4096);
        Require.positive("The fragment limit", maxFragments);
    }

    /** One thread for each processor, and no limit. */
    public static RunOptions defaults() {
        return new RunOptions(Runtime.getRuntime().availableProcessors(), Long.MAX_VALUE, rows -> {});
    }

    /** The number of threads that call the function. With one, it runs on the calling thread. */
    public RunOptions withThreads(int count) {
        return new RunOptions(count, maxFragments, listener);
    }

    /** Stops after this many fragments. */
    public RunOptions withMaxFragments(long count) {
        return new RunOptions(threads, count, listener);
    }

    /** Is told the row count of each task once it is staged. It may be called from several threads at once. */
    public RunOptions withListener(LongConsumer stagedRows) {
        return new RunOptions(threads, maxFragments, stagedRows);
    }
}
