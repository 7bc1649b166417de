package dev.sarissa.spark.internal.read;

import dev.sarissa.ScanTask;
import dev.sarissa.internal.scan.SliceTask;
import dev.sarissa.internal.scan.TableScan;
import dev.sarissa.spark.internal.session.Cluster;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * A scan's tasks, with small fragments packed together and large ones split.
 *
 * @param shared null if there are no splits
 * @param rows the rows that the filter will be asked about
 * @param bytes the size of the files that they are in, other columns included
 */
public record SplitPlan(SliceTask.@Nullable Shared shared, List<Split> splits, long rows, long bytes) {
    /** What opening a fragment costs, in bytes of reading. */
    private static final long OPEN_BYTES = 64 << 10;

    private static final long SPLIT_BYTES_MIN = 1 << 20;

    /** A plan of fewer fragments than this is seen whole, and spread over all cores. */
    private static final int LOOK_AHEAD = 10_000;

    /** Splits grow rather than become more than about this many, which would overwhelm Spark's scheduler. */
    private static final int SPLITS_MAX = 200_000;

    /**
     * The most that a split may hold.
     *
     * @param bytes 0 to follow {@code spark.sql.files.maxPartitionBytes} and the size of the cluster
     */
    public record Limits(long bytes, long rows) {
        public static final Limits DEFAULT = new Limits(0, Long.MAX_VALUE);
    }

    public static SplitPlan of(TableScan scan, Limits limits) {
        long rowsWanted = scan.filter() == null ? scan.maxRows() : Long.MAX_VALUE;
        Iterator<ScanTask> tasks = scan.tasks().iterator();
        List<SliceTask> first = new ArrayList<>();
        for (long rows = 0; first.size() < LOOK_AHEAD && rows < rowsWanted && tasks.hasNext(); ) {
            first.add((SliceTask) tasks.next());
            rows += first.get(first.size() - 1).rows();
        }
        if (first.isEmpty()) {
            return new SplitPlan(null, List.of(), 0, 0);
        }
        long bytesMax = limits.bytes() > 0 ? limits.bytes() : splitBytes(scan, first);
        Packer packer = new Packer(first.get(0).shared(), bytesMax, limits.rows());
        first.forEach(packer::add);
        while (packer.totalRows < rowsWanted && tasks.hasNext()) {
            packer.add((SliceTask) tasks.next());
        }
        return packer.finish();
    }

    private static long splitBytes(TableScan scan, List<SliceTask> first) {
        long usual = SQLConf.get().filesMaxPartitionBytes();
        long seen = first.stream().mapToLong(task -> weight(task, task.bytes())).sum();
        if (first.size() < LOOK_AHEAD) {
            return Math.min(usual, Math.max(SPLIT_BYTES_MIN, seen / Cluster.parallelism() + 1));
        }
        long fragments =
                scan.source().content().root().state().fragments().totals().entries();
        return Math.max(usual, (long) ((double) seen / LOOK_AHEAD * fragments / SPLITS_MAX));
    }

    /** Rows take time even if they have no files. */
    private static long weight(SliceTask task, long bytes) {
        return Math.max(bytes, task.rows()) + OPEN_BYTES;
    }

    private static final class Packer {
        private final SliceTask.Shared shared;
        private final long bytesMax;
        private final long rowsMax;
        private final Split.Writer writer;
        private final List<Split> splits = new ArrayList<>();
        private long openBytes;
        private long openRows;
        private long totalRows;
        private long totalBytes;

        Packer(SliceTask.Shared shared, long bytesMax, long rowsMax) {
            this.shared = shared;
            this.bytesMax = bytesMax;
            this.rowsMax = rowsMax;
            writer = new Split.Writer(shared);
        }

        void add(SliceTask task) {
            long bytes = task.bytes();
            totalRows += task.rows();
            totalBytes += bytes;
            long weight = weight(task, bytes);
            long pieces = 1 + Math.max((weight - OPEN_BYTES - 1) / bytesMax, (task.rows() - 1) / rowsMax);
            if (pieces == 1) {
                pack(task, weight);
                return;
            }
            for (ScanTask piece : task.split((task.slice().rows() - 1) / pieces + 1)) {
                pack((SliceTask) piece, weight / pieces);
            }
        }

        /** A split ends where it comes nearest to its size, so that equal shares leave no small one over. */
        private void pack(SliceTask task, long weight) {
            if (!writer.isEmpty() && (openBytes + weight / 2 > bytesMax || task.rows() > rowsMax - openRows)) {
                splits.add(writer.cut());
                openBytes = 0;
                openRows = 0;
            }
            writer.add(task);
            openBytes += weight;
            openRows += task.rows();
        }

        SplitPlan finish() {
            splits.add(writer.cut());
            return new SplitPlan(shared, splits, totalRows, totalBytes);
        }
    }
}
