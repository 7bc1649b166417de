package dev.sarissa.internal.model;

import org.roaringbitmap.IntIterator;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.RoaringBitmapWriter;

/** Maps rows between two equally large sets, where the k-th of one stands for the k-th of the other. */
public final class Ranks {
    private Ranks() {}

    /** The members of {@code to} that stand for {@code rows}. Rows outside {@code from} are ignored. */
    public static RoaringBitmap translate(RoaringBitmap rows, RoaringBitmap from, RoaringBitmap to) {
        return select(to, rank(from, rows));
    }

    /** The positions, counting from zero, that {@code rows} have in {@code set}. Rows outside it are ignored. */
    public static RoaringBitmap rank(RoaringBitmap set, RoaringBitmap rows) {
        RoaringBitmap members = RoaringBitmap.and(set, rows);
        if (members.isEmpty()) {
            return members;
        }
        if (isRange(set)) {
            return RoaringBitmap.addOffset(members, -(long) set.first());
        }
        long position = set.rankLong(members.first()) - 1;
        if (set.rankLong(members.last()) - position == members.getLongCardinality()) {
            return RoaringBitmap.bitmapOfRange(position, position + members.getLongCardinality());
        }
        RoaringBitmapWriter<RoaringBitmap> ranks = RoaringBitmapWriter.writer().get();
        PeekableIntIterator candidates = set.getIntIterator();
        candidates.advanceIfNeeded(members.first());
        for (IntIterator wanted = members.getIntIterator(); wanted.hasNext(); ) {
            int row = wanted.next();
            while (candidates.next() != row) {
                position++;
            }
            ranks.add((int) position++);
        }
        return ranks.get();
    }

    /** The members of {@code set} at these positions, all of which must be below its size. */
    public static RoaringBitmap select(RoaringBitmap set, RoaringBitmap positions) {
        if (positions.isEmpty()) {
            return new RoaringBitmap();
        }
        if (isRange(set)) {
            return RoaringBitmap.addOffset(positions, set.first());
        }
        int first = set.select(positions.first());
        if (isRange(positions)) {
            return RoaringBitmap.and(set, RoaringBitmap.bitmapOfRange(first, set.select(positions.last()) + 1L));
        }
        RoaringBitmapWriter<RoaringBitmap> members =
                RoaringBitmapWriter.writer().get();
        PeekableIntIterator candidates = set.getIntIterator();
        candidates.advanceIfNeeded(first);
        int position = positions.first();
        for (IntIterator wanted = positions.getIntIterator(); wanted.hasNext(); position++) {
            for (int next = wanted.next(); position < next; position++) {
                candidates.next();
            }
            members.add(candidates.next());
        }
        return members.get();
    }

    /** Whether a set that is not empty has no gap. */
    public static boolean isRange(RoaringBitmap set) {
        return set.last() - set.first() + 1L == set.getLongCardinality();
    }
}
