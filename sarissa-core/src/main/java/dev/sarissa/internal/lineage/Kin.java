package dev.sarissa.internal.lineage;

import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Rows of a fragment that an earlier version had in one of its own.
 *
 * @param earlierId that version's fragment
 * @param placement has the offsets there as its file rows
 */
public record Kin(long earlierId, Placement placement) implements Cargo<Kin> {
    public RoaringBitmap rows() {
        return placement.rows();
    }

    /** The rows that these rows of the earlier fragment are now. */
    public RoaringBitmap now(RoaringBitmap earlierRows) {
        return placement.rowsOf(earlierRows);
    }

    public Kin within(RoaringBitmap rows) {
        return new Kin(earlierId, placement.within(rows));
    }

    @Override
    public @Nullable Kin forward(Hop hop) {
        Placement moved = placement.forward(hop);
        return moved == null ? null : new Kin(earlierId, moved);
    }
}
