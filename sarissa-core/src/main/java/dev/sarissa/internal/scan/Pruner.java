package dev.sarissa.internal.scan;

import dev.sarissa.internal.file.SortKeys;
import dev.sarissa.internal.filter.ColumnProbe;
import dev.sarissa.internal.filter.Filter;
import dev.sarissa.internal.filter.PruningRule;
import dev.sarissa.internal.metadata.Births;
import dev.sarissa.internal.metadata.ColumnPointer;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.FileColumn;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.StateTest;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.metadata.tree.Summary;
import dev.sarissa.internal.storage.object.Bounds;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Uses bounds to skip subtrees and fragments in which no row can match a filter. A cell comes from a birth file or from
 * a patch, so each comparison asks both the fragment tree and its column's manifest before AND and OR are applied. A
 * pruner is for one thread.
 */
final class Pruner {
    private final RowSource source;
    private final PruningRule pruningRule;
    private final Map<Integer, ColumnPointer> pointers = new HashMap<>();

    /** Neither tree describes staged values or states, so a comparison of these columns may hold anywhere. */
    private final Set<Integer> staged = new HashSet<>();

    Pruner(RowSource source, Filter filter) {
        this.source = source;
        pruningRule = filter.pruningRule();
        for (Column column : filter.columns()) {
            if (source.isStaged(column.id()) || StateTest.of(column.id()) != null) {
                staged.add(column.id());
            }
            ColumnPointer pointer =
                    column.id() > Column.ROW_ID.id() ? source.content().pointer(column.id()) : null;
            if (pointer != null) {
                pointers.put(column.id(), pointer);
            }
        }
    }

    boolean mayMatch(Summary subtree) {
        long first = subtree.firstKey();
        long last = subtree.lastKey();
        return mayMatch(first, last, probe -> {
            int fieldId = probe.fieldId();
            return (isComputed(fieldId) && probe.admits(addresses(first, last)))
                    || (fieldId != Column.ROW_ADDRESS.id() && probe.admits(Births.bounds(subtree, fieldId)));
        });
    }

    boolean mayMatch(long fragmentId, Fragment fragment) {
        return mayMatch(fragmentId, fragmentId, probe -> {
            FileColumn birth = fragment.birthColumn(probe.fieldId());
            return probe.admits(birth == null ? unwritten(probe.fieldId(), fragmentId) : birth.bounds());
        });
    }

    /** It first asks only what the root knows of each manifest, which often spares reading any of them. */
    private boolean mayMatch(long firstId, long lastId, Predicate<ColumnProbe> bornWith) {
        Predicate<ColumnProbe> unpatched = probe -> staged.contains(probe.fieldId()) || bornWith.test(probe);
        return pruningRule.mayHold(probe -> unpatched.test(probe) || patchedAnywhere(probe))
                && (pointers.isEmpty()
                        || pruningRule.mayHold(probe -> unpatched.test(probe) || patched(probe, firstId, lastId)));
    }

    private boolean patchedAnywhere(ColumnProbe probe) {
        ColumnPointer pointer = pointers.get(probe.fieldId());
        return pointer != null && admits(probe, pointer.manifest().summary());
    }

    private boolean patched(ColumnProbe probe, long firstId, long lastId) {
        return patchedAnywhere(probe)
                && source.content()
                        .manifest(probe.fieldId())
                        .anyMatch(
                                ColumnPointer.firstKey(firstId),
                                ColumnPointer.lastKey(lastId),
                                patches -> admits(probe, patches),
                                patch -> admits(probe, patch.values()));
    }

    private static boolean admits(ColumnProbe probe, Summary patches) {
        return probe.admits(patches.bounds().getOrDefault(probe.fieldId(), Bounds.UNKNOWN));
    }

    private static boolean admits(ColumnProbe probe, @Nullable Values values) {
        return values != null && probe.admits(values.column().bounds());
    }

    /** The bounds of a column in the rows of a fragment that no file gives a value. */
    static Bounds unwritten(int fieldId, long fragmentId) {
        return isComputed(fieldId) ? addresses(fragmentId, fragmentId) : Bounds.ALL_NULL;
    }

    private static boolean isComputed(int fieldId) {
        return fieldId == Column.ROW_ID.id() || fieldId == Column.ROW_ADDRESS.id();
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
