package dev.sarissa.internal.scan;

import dev.sarissa.internal.data.SortKeys;
import dev.sarissa.internal.filter.Filter;
import dev.sarissa.internal.format.ColumnPointer;
import dev.sarissa.internal.model.Column;
import dev.sarissa.internal.model.Fragment;
import dev.sarissa.internal.model.FragmentSlice;
import dev.sarissa.internal.model.Values;
import dev.sarissa.internal.object.Bounds;
import dev.sarissa.internal.tree.Summary;
import java.util.List;

/** Uses bounds to skip subtrees and fragments in which no row can match a filter. */
final class Pruner {
    private final RowSource source;
    private final Filter filter;
    private final List<Integer> fieldIds;

    /** Slices are given for {@code columns}. */
    Pruner(RowSource source, Filter filter, List<Column> columns) {
        this.source = source;
        this.filter = filter;
        fieldIds = columns.stream().map(Column::id).toList();
    }

    boolean mayMatch(Summary subtree) {
        return !source.isCommitted() || filter.mayMatch(fieldId -> bounds(subtree, fieldId));
    }

    boolean mayMatch(FragmentSlice slice) {
        return filter.mayMatch(fieldId -> bounds(slice, fieldId));
    }

    /** A cell comes from a birth file or from a patch, so the two sets of bounds are united before any comparison. */
    private Bounds bounds(Summary subtree, int fieldId) {
        if (fieldId == Column.ROW_ADDRESS.id()) {
            return addresses(subtree.firstKey(), subtree.lastKey());
        }
        Bounds born = subtree.bounds().getOrDefault(fieldId, Bounds.UNKNOWN);
        if (fieldId == Column.ROW_ID.id()) {
            return born.union(addresses(subtree.firstKey(), subtree.lastKey()));
        }
        ColumnPointer pointer = source.content().pointer(fieldId);
        return pointer == null
                ? born
                : born.union(pointer.manifest().summary().bounds().getOrDefault(fieldId, Bounds.UNKNOWN));
    }

    private Bounds bounds(FragmentSlice slice, int fieldId) {
        List<Values> layers = slice.layers().get(fieldIds.indexOf(fieldId));
        Bounds uncovered = fieldId == Column.ROW_ID.id() || fieldId == Column.ROW_ADDRESS.id()
                ? addresses(slice.fragmentId(), slice.fragmentId())
                : Bounds.ALL_NULL;
        Bounds union = !layers.isEmpty() && layers.get(0).rows().count() == slice.rows() ? Bounds.NOTHING : uncovered;
        for (Values layer : layers) {
            union = union.union(layer.column().bounds());
        }
        return union;
    }

    private static Bounds addresses(long firstFragmentId, long lastFragmentId) {
        long first = Fragment.address(firstFragmentId, 0);
        long last = Fragment.address(lastFragmentId, Integer.MAX_VALUE);
        // Addresses are read as signed numbers, so a range can wrap around.
        return first <= last
                ? new Bounds(false, false, true, SortKeys.ofLong(first), SortKeys.ofLong(last))
                : Bounds.UNKNOWN;
    }
}
