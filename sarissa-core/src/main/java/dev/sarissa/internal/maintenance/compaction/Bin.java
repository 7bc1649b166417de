package dev.sarissa.internal.maintenance.compaction;

import dev.sarissa.CompactionOptions;
import java.util.ArrayList;
import java.util.List;

/** Fragments that may be rewritten together. */
final class Bin {
    /** Bounds the size of a task and of its row map. */
    private static final int WEIGHT_MAX = 1 << 17;

    /** So that a rewritten byte ends in a fragment at least half as large again, and is rewritten a logarithmic number of times. */
    private static final int LIKE_SIZE_FACTOR = 2;

    final List<SourceFragment> sources = new ArrayList<>();
    long rows;
    long bytes;
    long liveRows;
    long liveBytes;
    long weight;

    /** Whether rewriting it gains anything. Its sources count against the plan's limits from then on. */
    boolean worthwhile;

    Bin(SourceFragment source) {
        sources.add(source);
        rows = source.fragment().rows();
        bytes = source.bytes();
        liveRows = source.fragment().liveRows();
        liveBytes = source.liveBytes();
        weight = source.weight();
    }

    String cluster() {
        return sources.get(0).fragment().cluster();
    }

    /**
     * Small is at most half the target, so any two small bins fit together. A bin that is closed because the next small
     * one did not fit is then above half, and a second compaction leaves its output alone.
     */
    boolean isSmall(CompactionOptions options) {
        return liveRows <= options.targetRows() / 2 && liveBytes <= options.targetBytes() / 2;
    }

    /** Whether joining the other is worth this one's rewrite. That costs nothing more if it is to be rewritten anyway. */
    boolean gainsFrom(Bin other) {
        return worthwhile || liveBytes <= LIKE_SIZE_FACTOR * other.liveBytes;
    }

    boolean canTake(Bin other, CompactionOptions options) {
        return liveRows + other.liveRows <= options.targetRows()
                && liveBytes + other.liveBytes <= options.targetBytes()
                && weight + other.weight <= WEIGHT_MAX;
    }

    void take(Bin other) {
        sources.addAll(other.sources);
        rows += other.rows;
        bytes += other.bytes;
        liveRows += other.liveRows;
        liveBytes += other.liveBytes;
        weight += other.weight;
        worthwhile = true;
    }

    /** The sizes of the fewest even fragments that meet both targets. */
    List<Integer> outputRows(CompactionOptions options) {
        if (liveRows == 0) {
            return List.of();
        }
        long byRows = (liveRows - 1) / options.targetRows() + 1;
        long count = Math.min(liveRows, Math.max(byRows, (liveBytes - 1) / options.targetBytes() + 1));
        List<Integer> sizes = new ArrayList<>((int) count);
        for (long i = 0; i < count; i++) {
            sizes.add((int) (liveRows * (i + 1) / count - liveRows * i / count));
        }
        return List.copyOf(sizes);
    }
}
