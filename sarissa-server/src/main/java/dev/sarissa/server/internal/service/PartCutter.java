package dev.sarissa.server.internal.service;

import java.util.ArrayList;
import java.util.List;

/**
 * Cuts a scan into parts, in one pass over its fragments. A plan is one message, so its parts grow with the table and their
 * number does not: whenever there are too many, their size doubles.
 */
final class PartCutter {
    static final int PARTS_MAX = 4096;
    static final long PART_ROWS = 1 << 20;
    static final long PART_BYTES = 256 << 20;

    private List<Run> runs = new ArrayList<>();
    private long partRows;
    private long partBytes;
    private long parts;

    /** Neighbouring fragments. */
    record Run(long firstId, long lastId, long rows, long bytes) {}

    PartCutter(long partRows, long partBytes) {
        this.partRows = partRows;
        this.partBytes = partBytes;
    }

    void add(long fragmentId, long rows, long bytes) {
        append(new Run(fragmentId, fragmentId, rows, bytes));
        while (parts > PARTS_MAX) {
            List<Run> smaller = runs;
            runs = new ArrayList<>();
            parts = 0;
            partRows = doubled(partRows);
            partBytes = doubled(partBytes);
            smaller.forEach(this::append);
        }
    }

    List<Run> runs() {
        return runs;
    }

    /** The parts that a run makes. Only a single fragment is cut, and never by rows into less than the usual part. */
    long shares(Run run) {
        if (run.firstId() != run.lastId()) {
            return 1;
        }
        long wanted = Math.max((run.bytes() - 1) / partBytes + 1, run.rows() / Math.max(partRows, PART_ROWS));
        return Math.max(1, Math.min(wanted, run.rows()));
    }

    private void append(Run next) {
        int end = runs.size() - 1;
        if (end >= 0 && shares(next) == 1 && hasRoom(runs.get(end))) {
            Run last = runs.get(end);
            runs.set(
                    end,
                    new Run(last.firstId(), next.lastId(), last.rows() + next.rows(), last.bytes() + next.bytes()));
        } else {
            runs.add(next);
            parts += shares(next);
        }
    }

    private boolean hasRoom(Run run) {
        return run.rows() < partRows && run.bytes() < partBytes;
    }

    private static long doubled(long size) {
        return size > Long.MAX_VALUE / 2 ? Long.MAX_VALUE : 2 * size;
    }
}
