package dev.sarissa.internal.file.lance;

import dev.sarissa.types.Layouts;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Watches one column for a stretch of many empty or null lists among few items.
 *
 * <p>Lance 2.1 packs up to 4,096 narrow items into a block of at most 32 KiB, with up to 4 bytes for each item and each
 * empty or null list among them. Its writer aborts the JVM when they do not fit.
 */
final class ListGaps {
    /** The empty or null lists that fit beside a block's 8 KiB of values and 16 KiB of item levels. */
    private static final int GAPS_PER_BLOCK = 2000;

    /** The items of one list that a block can span; those of an outer list may be gaps themselves. */
    private static final int ITEMS_PER_BLOCK = 4096 + GAPS_PER_BLOCK;

    /** The watchers of those children that have lists, by position. */
    private final Map<Integer, ListGaps> children = new HashMap<>();

    private final int gapsMax;

    /** For each recent gap, the count of items before it. */
    private final Deque<Long> gaps = new ArrayDeque<>();

    private long items;

    ListGaps(Field column) {
        this(column, GAPS_PER_BLOCK / Math.max(1, StoredFields.listDepth(column)));
    }

    private ListGaps(Field field, int gapsMax) {
        this.gapsMax = gapsMax;
        for (int i = 0; i < field.getChildren().size(); i++) {
            if (StoredFields.listDepth(field.getChildren().get(i)) > 0) {
                children.put(i, new ListGaps(field.getChildren().get(i), gapsMax));
            }
        }
    }

    /** Takes in the column's next values, and tells whether a block might now overflow. */
    boolean overflow(FieldVector vector) {
        return overflow(vector, 0, vector.getValueCount());
    }

    private boolean overflow(FieldVector vector, long start, long end) {
        if (!(vector instanceof ListVector || vector instanceof LargeListVector)) {
            return childrenOverflow(vector, start, end);
        }
        for (long slot = start; slot < end; slot++) {
            long first = Layouts.start(vector, slot);
            long last = vector.isNull((int) slot) ? first : Layouts.start(vector, slot + 1);
            items += last - first;
            if (first == last ? addGap() : childrenOverflow(vector, first, last)) {
                return true;
            }
        }
        return false;
    }

    private boolean childrenOverflow(FieldVector vector, long start, long end) {
        for (Map.Entry<Integer, ListGaps> child : children.entrySet()) {
            if (child.getValue().overflow(vector.getChildrenFromFields().get(child.getKey()), start, end)) {
                return true;
            }
        }
        return false;
    }

    private boolean addGap() {
        gaps.addLast(items);
        return gaps.size() > gapsMax && items - gaps.removeFirst() <= ITEMS_PER_BLOCK;
    }
}
