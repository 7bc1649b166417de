package dev.sarissa.internal.lineage;

import dev.sarissa.internal.metadata.RewriteMap;
import dev.sarissa.internal.metadata.model.Ranks;
import dev.sarissa.internal.metadata.model.RowSets;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows that one compaction moved from one of its sources to one of its outputs. They keep their order, and lie
 * there side by side. A row that was already deleted when the compaction read it takes no hop. A hop is for one thread.
 */
public final class Hop {
    private final RewriteMap.Run run;
    private final long outputId;
    private final RowSets rowSets;

    /** The rows as the source has them. That needs its deletions, which may cost a request, so it waits for a use. */
    private @Nullable RoaringBitmap sourceRows;

    private Hop(RewriteMap.Run run, long firstOutputId, RowSets rowSets) {
        this.run = run;
        this.rowSets = rowSets;
        outputId = firstOutputId + run.output();
    }

    /** The hops of some runs of a row map, whose outputs have the ids from {@code firstOutputId} on. */
    public static List<Hop> of(List<RewriteMap.Run> runs, long firstOutputId, RowSets rowSets) {
        return runs.stream().map(run -> new Hop(run, firstOutputId, rowSets)).toList();
    }

    public long sourceId() {
        return run.source().fragmentId();
    }

    public long outputId() {
        return outputId;
    }

    /** The rows of the output that these rows of the source became. */
    public RoaringBitmap forward(RoaringBitmap rows) {
        return rows.isEmpty()
                ? new RoaringBitmap()
                : RoaringBitmap.addOffset(Ranks.rank(sourceRows(), rows), run.firstRow());
    }

    RoaringBitmap sourceRows() {
        if (sourceRows == null) {
            RewriteMap.Source source = run.source();
            RoaringBitmap live = RoaringBitmap.flip(rowSets.load(source.deleted()), 0L, source.rows());
            sourceRows =
                    Ranks.select(live, RoaringBitmap.bitmapOfRange(run.skipped(), (long) run.skipped() + run.count()));
        }
        return sourceRows;
    }
}
