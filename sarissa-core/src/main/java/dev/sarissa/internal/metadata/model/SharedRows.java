package dev.sarissa.internal.metadata.model;

import org.roaringbitmap.RoaringBitmap;

/**
 * Set operations that return an argument where that is the answer. A publish does several for each fragment, nearly always with one
 * side empty or whole, and copies would be most of its work. So nobody may change a result, or an argument while the result is in use.
 */
public final class SharedRows {
    private SharedRows() {}

    public static RoaringBitmap union(RoaringBitmap some, RoaringBitmap more) {
        if (some.isEmpty()) {
            return more;
        }
        return more.isEmpty() ? some : RoaringBitmap.or(some, more);
    }

    public static RoaringBitmap without(RoaringBitmap rows, RoaringBitmap others) {
        return !others.isEmpty() && RoaringBitmap.intersects(rows, others) ? RoaringBitmap.andNot(rows, others) : rows;
    }

    public static RoaringBitmap within(RoaringBitmap rows, RoaringBitmap scope) {
        boolean inside = rows.isEmpty()
                || (!scope.isEmpty()
                        && rows.first() >= scope.first()
                        && rows.last() <= scope.last()
                        && (Ranks.isRange(scope) || scope.contains(rows)));
        return inside ? rows : RoaringBitmap.and(rows, scope);
    }
}
