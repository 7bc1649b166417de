package dev.sarissa.internal.metadata.model;

import dev.sarissa.internal.storage.object.ObjectId;
import java.io.Serializable;
import org.roaringbitmap.RoaringBitmap;

/** A set of row offsets as metadata holds it. {@link RowSets} converts to and from bitmaps. */
public sealed interface RowSet extends Serializable {
    RowSet EMPTY = new Range(0, 0);

    static RowSet all(int rows) {
        return new Range(0, rows);
    }

    /** A set that holds its bitmap in memory, however large. The bitmap must not change afterwards. */
    static RowSet of(RoaringBitmap rows) {
        if (rows.isEmpty()) {
            return EMPTY;
        }
        return Ranks.isRange(rows) ? new Range(rows.first(), rows.getCardinality()) : new Inline(rows);
    }

    int count();

    /** Consecutive rows, which need no bitmap. */
    record Range(int start, int count) implements RowSet {
        public RoaringBitmap bitmap() {
            return RoaringBitmap.bitmapOfRange(start, (long) start + count);
        }
    }

    /** A small bitmap, kept in its entry. It is never changed. */
    record Inline(RoaringBitmap rows) implements RowSet {
        @Override
        public int count() {
            return rows.getCardinality();
        }
    }

    /** A large bitmap, kept in an object of its own. */
    record Stored(ObjectId id, int count) implements RowSet {}
}
