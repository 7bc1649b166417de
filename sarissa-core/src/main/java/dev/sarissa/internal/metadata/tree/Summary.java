package dev.sarissa.internal.metadata.tree;

import dev.sarissa.internal.storage.object.Bounds;
import java.util.Map;

/**
 * What a subtree holds, its buffered messages included. The totals are exact. The key range and bounds may be wider
 * than the truth until removals reach the leaves.
 *
 * @param bounds by field id; nothing is known about a field that is absent
 */
public record Summary(Totals totals, long firstKey, long lastKey, Map<Integer, Bounds> bounds) {
    boolean covers(long from, long to) {
        return firstKey <= from && to <= lastKey;
    }

    boolean overlaps(long from, long to) {
        return firstKey <= to && from <= lastKey;
    }
}
