package dev.sarissa.internal.metadata.tree;

import dev.sarissa.internal.storage.object.BlockReader;
import dev.sarissa.internal.storage.object.BlockWriter;
import dev.sarissa.internal.storage.object.Bounds;
import java.util.List;

/** How a tree stores, weighs and sums its values. Values are immutable, and equal when their content is. */
public interface EntryCodec<V> {
    void write(V value, BlockWriter out);

    V read(BlockReader in);

    /** About how many bytes the value takes before compression. */
    int weight(V value);

    /** The value's share of the totals, in which it counts as one entry. */
    default Totals totals(V value) {
        return Totals.ONE_ENTRY;
    }

    /** The bounds of one of the tree's summarized fields. */
    default Bounds bounds(V value, int fieldId) {
        return Bounds.UNKNOWN;
    }

    /** The codec of values that refer to other trees, whose nodes must be written with this one's. */
    interface Nesting<V> extends EntryCodec<V> {
        List<Subtree<?>> nested(V value);
    }
}
