package dev.sarissa.internal.read;

import dev.sarissa.internal.model.FragmentSlice;
import org.roaringbitmap.RoaringBitmap;

/** Rows of one slice that are still to be read, handed out from the front. */
final class SliceRows {
    private final FragmentSlice slice;
    private final RoaringBitmap rows;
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

    /** Removes and returns the first rows: at most {@code rowsMax}, and at least one. */
    RoaringBitmap take(long rowsMax) {
        if (count <= rowsMax) {
            count = 0;
            return rows;
        }
        long end = rows.select((int) rowsMax);
        RoaringBitmap first = RoaringBitmap.and(rows, RoaringBitmap.bitmapOfRange(rows.first(), end));
        rows.remove(0L, end);
        count -= (int) rowsMax;
        return first;
    }
}
