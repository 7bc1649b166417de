package dev.sarissa.internal.metadata.model;

import org.roaringbitmap.CharIterator;
import org.roaringbitmap.Container;
import org.roaringbitmap.ContainerPointer;
import org.roaringbitmap.PeekableCharIterator;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.RoaringBitmapWriter;

/** Maps rows between two equally large sets, where the k-th of one stands for the k-th of the other. */
public final class Ranks {
    /** A search within one of Roaring's containers costs about as much as stepping over this many members. */
    private static final int STEPS_PER_SEARCH = 128;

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
        ContainerPointer all = set.getContainerPointer();
        int before = 0;
        for (ContainerPointer some = members.getContainerPointer(); some.getContainer() != null; some.advance()) {
            for (; all.key() != some.key(); all.advance()) {
                before += all.getCardinality();
            }
            addRanks(all.getContainer(), some.getContainer(), before, ranks);
        }
        return ranks.get();
    }

    private static void addRanks(Container set, Container members, int before, RoaringBitmapWriter<RoaringBitmap> out) {
        boolean few = members.getCardinality() < set.getCardinality() / STEPS_PER_SEARCH;
        CharIterator candidates = set.getCharIterator();
        int position = before;
        for (CharIterator wanted = members.getCharIterator(); wanted.hasNext(); ) {
            char row = wanted.next();
            if (few) {
                out.add(before + set.rank(row) - 1);
            } else {
                while (candidates.next() != row) {
                    position++;
                }
                out.add(position++);
            }
        }
    }

    /** The members of {@code set} at these positions, all of which must be below its size. */
    public static RoaringBitmap select(RoaringBitmap set, RoaringBitmap positions) {
        if (positions.isEmpty()) {
            return new RoaringBitmap();
        }
        if (isRange(set)) {
            return RoaringBitmap.addOffset(positions, set.first());
        }
        if (isRange(positions)) {
            return RoaringBitmap.and(
                    set, RoaringBitmap.bitmapOfRange(set.select(positions.first()), set.select(positions.last()) + 1L));
        }
        RoaringBitmapWriter<RoaringBitmap> members =
                RoaringBitmapWriter.writer().get();
        PeekableIntIterator wanted = positions.getIntIterator();
        int before = 0;
        for (ContainerPointer all = set.getContainerPointer(); wanted.hasNext(); all.advance()) {
            if (all.getContainer() == null) {
                throw new IllegalArgumentException("A set of " + before + " rows has no position " + wanted.next());
            }
            addMembers(all, wanted, before, members);
            before += all.getCardinality();
        }
        return members.get();
    }

    /** Takes the positions that fall in one container, walking to near ones and searching for far ones. */
    private static void addMembers(
            ContainerPointer part, PeekableIntIterator wanted, int before, RoaringBitmapWriter<RoaringBitmap> out) {
        Container set = part.getContainer();
        int size = set.getCardinality();
        PeekableCharIterator candidates = set.getCharIterator();
        for (int position = 0; wanted.hasNext() && wanted.peekNext() - before < size; position++) {
            int next = wanted.next() - before;
            if (next - position > STEPS_PER_SEARCH) {
                candidates.advanceIfNeeded(set.select(next));
                position = next;
            }
            for (; position < next; position++) {
                candidates.next();
            }
            out.add(part.key() << Character.SIZE | candidates.next());
        }
    }

    /** Whether a set that is not empty has no gap. */
    public static boolean isRange(RoaringBitmap set) {
        return set.last() - set.first() + 1L == set.getLongCardinality();
    }
}
