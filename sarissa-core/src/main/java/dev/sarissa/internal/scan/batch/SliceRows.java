package dev.sarissa.internal.scan.batch;

import dev.sarissa.internal.metadata.model.FragmentSlice;
import org.roaringbitmap.RoaringBitmap;

/** Rows of one slice that are still to be read, handed out from the front. */
final class SliceRows {
    private final FragmentSlice slice;
    private RoaringBitmap rows;
    private int count;

    /** Takes over {@code rows}, and changes it. */
    SliceRows(FragmentSlice slice, RoaringBitmap rows) {
        this.slice = slice;
        this.rows = rows;
        this.count = rows.getCardinality();
    }

    FragmentSlice slice() {
        return slice;
    }

    int count() {
        return count;
    }

    boolean isEmpty() {
        return count == 0;
    }

    /** The first rows, which must not be changed. */
    RoaringBitmap first(int rowCount) {
        return rowCount >= count
                ? rows
                : RoaringBitmap.and(rows, RoaringBitmap.bitmapOfRange(rows.first(), rows.select(rowCount)));
    }

    /** Removes and returns the first rows. */
    RoaringBitmap take(int rowCount) {
        RoaringBitmap first = first(rowCount);
        if (rowCount >= count) {
            rows = new RoaringBitmap();
        } else {
            rows.remove(0L, first.last() + 1L);
        }
        count = Math.max(0, count - rowCount);
        return first;
    }

    /** Takes back rows that were taken and not read. */
    void putBack(SliceRows unread) {
        rows.or(unread.rows);
        count += unread.count;
    }
}
