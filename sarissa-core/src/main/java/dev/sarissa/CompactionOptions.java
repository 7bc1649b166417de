package dev.sarissa;

import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;

/** Immutable settings of a {@link Compaction}. The source limits are hard, and bound a whole plan. */
public final class CompactionOptions implements Serializable {
    private static final long serialVersionUID = 1;

    private int targetRows = 1 << 20;
    private long targetBytes = 4L << 30;
    private double minDeletedShare;
    private long maxSourceFragments = Long.MAX_VALUE;
    private long maxSourceRows = Long.MAX_VALUE;
    private long maxSourceBytes = Long.MAX_VALUE;
    private int threads = Runtime.getRuntime().availableProcessors();
    private int tasksPerCommit = Integer.MAX_VALUE;
    private List<String> foldColumns = List.of();

    private CompactionOptions() {}

    /** Targets of 1,048,576 rows and 4 GiB, no limits, and a thread for each processor. */
    public static CompactionOptions defaults() {
        return new CompactionOptions();
    }

    /** The most rows in a new fragment. */
    public CompactionOptions withTargetRows(long rows) {
        return with(next -> next.targetRows = (int) Require.between("target_rows", rows, 1, Integer.MAX_VALUE));
    }

    /** The most bytes in a new fragment, judged by the size of its sources. */
    public CompactionOptions withTargetBytes(long bytes) {
        return with(next -> next.targetBytes = Require.positive("target_bytes", bytes));
    }

    /** Rewrites a large fragment only once this share of its rows is deleted. By default one row is enough. */
    public CompactionOptions withMinDeletedShare(double share) {
        if (!(share >= 0 && share <= 1)) {
            throw new InvalidInputException("The share of deleted rows must be from 0 to 1, but is " + share + ".");
        }
        return with(next -> next.minDeletedShare = share);
    }

    /** The most fragments that a plan reads. */
    public CompactionOptions withMaxSourceFragments(long fragments) {
        return with(next -> next.maxSourceFragments = Require.positive("max_source_fragments", fragments));
    }

    /** The most rows that a plan reads. */
    public CompactionOptions withMaxSourceRows(long rows) {
        return with(next -> next.maxSourceRows = Require.positive("max_source_rows", rows));
    }

    /** The most bytes that a plan reads. */
    public CompactionOptions withMaxSourceBytes(long bytes) {
        return with(next -> next.maxSourceBytes = Require.positive("max_source_bytes", bytes));
    }

    /** The number of threads on which {@link Compaction#run} executes tasks. */
    public CompactionOptions withThreads(int count) {
        return with(next -> next.threads = (int) Require.between("Threads", count, 1, 4096));
    }

    /** Makes {@link Compaction#run} commit after every so many tasks, as well as once a minute. */
    public CompactionOptions withTasksPerCommit(int tasks) {
        return with(next -> next.tasksPerCommit = (int) Require.positive("Tasks per commit", tasks));
    }

    /** Folds the patches of these columns alone. No row moves, and no other column is rewritten. */
    public CompactionOptions withFoldColumns(List<String> columns) {
        return with(next -> next.foldColumns = List.copyOf(columns));
    }

    /** See {@link #withTargetRows}. */
    public int targetRows() {
        return targetRows;
    }

    /** See {@link #withTargetBytes}. */
    public long targetBytes() {
        return targetBytes;
    }

    /** See {@link #withMinDeletedShare}. */
    public double minDeletedShare() {
        return minDeletedShare;
    }

    /** See {@link #withMaxSourceFragments}. */
    public long maxSourceFragments() {
        return maxSourceFragments;
    }

    /** See {@link #withMaxSourceRows}. */
    public long maxSourceRows() {
        return maxSourceRows;
    }

    /** See {@link #withMaxSourceBytes}. */
    public long maxSourceBytes() {
        return maxSourceBytes;
    }

    /** See {@link #withThreads}. */
    public int threads() {
        return threads;
    }

    /** See {@link #withTasksPerCommit}. */
    public int tasksPerCommit() {
        return tasksPerCommit;
    }

    /** See {@link #withFoldColumns}. */
    public List<String> foldColumns() {
        return foldColumns;
    }

    private CompactionOptions with(Consumer<CompactionOptions> edit) {
        CompactionOptions next = new CompactionOptions();
        next.targetRows = targetRows;
        next.targetBytes = targetBytes;
        next.minDeletedShare = minDeletedShare;
        next.maxSourceFragments = maxSourceFragments;
        next.maxSourceRows = maxSourceRows;
        next.maxSourceBytes = maxSourceBytes;
        next.threads = threads;
        next.tasksPerCommit = tasksPerCommit;
        next.foldColumns = foldColumns;
        edit.accept(next);
        return next;
    }
}
