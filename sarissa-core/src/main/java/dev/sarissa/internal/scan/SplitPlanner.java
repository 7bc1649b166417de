package dev.sarissa.internal.scan;

import dev.sarissa.InvalidInputException;
import dev.sarissa.ScanTask;
import dev.sarissa.SplitPlan;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** Packs a scan's tasks into splits. */
final class SplitPlanner {
    /** What opening a fragment costs, in bytes of reading. */
    private static final long OPEN_BYTES = 64 << 10;

    private static final long SPLIT_BYTES_MIN = 1 << 20;

    /** A plan of fewer fragments than this is seen whole, and spread over all workers. */
    private static final int LOOK_AHEAD = 10_000;

    /** Splits grow rather than become more than about this many, which would overwhelm an engine's scheduler. */
    private static final int SPLITS_MAX = 200_000;

    private final long bytesMax;
    private final long rowsMax;
    private final PackedSplit.Writer writer;
    private final List<SplitPlan.Split> splits = new ArrayList<>();
    private long openBytes;
    private long openRows;
    private long totalRows;
    private long totalBytes;

    private SplitPlanner(SliceTask.Shared shared, long bytesMax, long rowsMax) {
        this.bytesMax = bytesMax;
        this.rowsMax = rowsMax;
        writer = new PackedSplit.Writer(shared);
    }

    static SplitPlan plan(TableScan scan, long bytes, long rowsMax, int workers) {
        if (bytes < 1 || rowsMax < 1 || workers < 0) {
            throw new InvalidInputException(
                    "Cannot plan splits of %d bytes and %d rows for %d workers. Give sizes above 0, and 0 or more workers."
                            .formatted(bytes, rowsMax, workers));
        }
        long rowsWanted = scan.filter() == null ? scan.maxRows() : Long.MAX_VALUE;
        SliceTask.Shared shared = scan.shared();
        Iterator<SliceTask> tasks = scan.tasks(shared).iterator();
        List<SliceTask> first = new ArrayList<>();
        for (long rows = 0; first.size() < LOOK_AHEAD && rows < rowsWanted && tasks.hasNext(); ) {
            first.add(tasks.next());
            rows += first.get(first.size() - 1).rows();
        }
        SplitPlanner planner =
                new SplitPlanner(shared, workers == 0 ? bytes : splitBytes(scan, first, bytes, workers), rowsMax);
        first.forEach(planner::add);
        while (planner.totalRows < rowsWanted && tasks.hasNext()) {
            planner.add(tasks.next());
        }
        if (!planner.writer.isEmpty()) {
            planner.splits.add(planner.writer.cut());
        }
        return new SplitPlan(shared, List.copyOf(planner.splits), planner.totalRows, planner.totalBytes);
    }

    private static long splitBytes(TableScan scan, List<SliceTask> first, long usual, int workers) {
        long seen = first.stream().mapToLong(task -> weight(task, task.bytes())).sum();
        if (first.size() < LOOK_AHEAD) {
            return Math.min(usual, Math.max(SPLIT_BYTES_MIN, seen / workers + 1));
        }
        long fragments = scan.source().content().fragments().totals().entries();
        return Math.max(usual, (long) ((double) seen / LOOK_AHEAD * fragments / SPLITS_MAX));
    }

    /** Rows take time even if they have no files. */
    private static long weight(SliceTask task, long bytes) {
        return Math.max(bytes, task.rows()) + OPEN_BYTES;
    }

    private void add(SliceTask task) {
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
}
