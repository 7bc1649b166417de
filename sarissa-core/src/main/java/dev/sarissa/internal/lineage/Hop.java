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
    private final RewriteMap.Stretch stretch;
    private final long outputId;
    private final RowSets rowSets;

    /** The rows as the source has them. That needs its deletions, which may cost a request, so it waits for a use. */
    private @Nullable RoaringBitmap sourceRows;

    private Hop(RewriteMap.Stretch stretch, long firstOutputId, RowSets rowSets) {
        this.stretch = stretch;
        this.rowSets = rowSets;
        outputId = firstOutputId + stretch.output();
    }

    /** The hops of some stretches of a row map, whose outputs have the ids from {@code firstOutputId} on. */
    public static List<Hop> of(List<RewriteMap.Stretch> stretches, long firstOutputId, RowSets rowSets) {
        return stretches.stream()
                .map(stretch -> new Hop(stretch, firstOutputId, rowSets))
                .toList();
    }

    public long sourceId() {
        return stretch.source().fragmentId();
    }

    public long outputId() {
        return outputId;
    }

    /** The rows of the output that these rows of the source became. */
    public RoaringBitmap forward(RoaringBitmap rows) {
        return rows.isEmpty()
                ? new RoaringBitmap()
                : RoaringBitmap.addOffset(Ranks.rank(sourceRows(), rows), stretch.firstRow());
    }

    RoaringBitmap sourceRows() {
        if (sourceRows == null) {
            RewriteMap.Source source = stretch.source();
            RoaringBitmap live = RoaringBitmap.flip(rowSets.load(source.deleted()), 0L, source.rows());
            long first = stretch.skipped();
            sourceRows = stretch.count() == live.getCardinality()
                    ? live
                    : Ranks.select(live, RoaringBitmap.bitmapOfRange(first, first + stretch.count()));
        }
        return sourceRows;
    }
}
