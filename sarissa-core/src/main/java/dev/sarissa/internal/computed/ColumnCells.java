package dev.sarissa.internal.computed;

import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.model.CellMarks;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.FileColumn;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.metadata.proto.TaggedProtos.Baseline;
import dev.sarissa.internal.metadata.proto.TaggedProtos.ColumnDefinition;
import dev.sarissa.internal.storage.object.Bounds;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The cells of one computed column in one state of the table.
 *
 * @param fieldId negative for a column that a job has yet to publish
 * @param definition the recorded one, or the one that a job's publish would record
 */
public record ColumnCells(Content content, int fieldId, ColumnDefinition definition) {
    /** The column under its recorded definition, or null if it has none or is not in the table. */
    public static @Nullable ColumnCells of(Content content, int fieldId) {
        Column column = content.schema().find(fieldId);
        return column == null || !column.isComputed() ? null : new ColumnCells(content, fieldId, column.definition());
    }

    /** The states of a fragment's live rows. They are the caller's to edit. */
    public CellStates states(long fragmentId, Fragment fragment) {
        CellMarks marks = fieldId < 0 ? null : content.marks(fieldId, fragmentId);
        if (marks == null) {
            return unmarked(fragmentId, fragment);
        }
        CellStates states = CellStates.load(marks, content.storage());
        if (marks.revision() < definition.getOutdated().getStamp()) {
            states.outdate(fragment.rows());
        }
        if (marks.revision() < definition.getFilterRevision()) {
            states.excluded.clear();
        }
        states.forget(content.storage().load(fragment.deleted()));
        return states;
    }

    /** The states that a fragment has if it has no marks. Each cell's follows from the layer that holds it. */
    CellStates unmarked(long fragmentId, Fragment fragment) {
        CellStates states = new CellStates();
        List<Patch> patches = fieldId < 0 ? List.of() : content.patches(fieldId, fragmentId);
        int whole = patches.size() - 1;
        while (whole >= 0 && !covers(patches.get(whole), fragment)) {
            whole--;
        }
        if (whole < 0) {
            layBirth(states, fragmentId, fragment);
        }
        for (Patch patch : patches.subList(Math.max(whole, 0), patches.size())) {
            Values values = patch.values();
            if (values != null) {
                // A compaction gives the stamp 0 to what it copies, which is as old as its fragment.
                lay(
                        states,
                        values,
                        baseline -> patch.stamp() == 0
                                ? fragmentId < baseline.getFragmentId()
                                : patch.stamp() < baseline.getStamp());
            }
        }
        states.forget(content.storage().load(fragment.deleted()));
        return states;
    }

    private static boolean covers(Patch patch, Fragment fragment) {
        return patch.values() != null && patch.rows().count() == fragment.rows();
    }

    private void layBirth(CellStates states, long fragmentId, Fragment fragment) {
        FileColumn birth = fieldId < 0 ? null : fragment.birthColumn(fieldId);
        if (birth == null) {
            states.missing.add(0L, fragment.rows());
        } else if (fragment.birthColumn(Column.ROW_ID.id()) == null
                && fragmentId >= definition.getAdopted().getFragmentId()) {
            // The values were appended with their rows, after the column had its definition.
            states.corrected.add(0L, fragment.rows());
            markNulls(states, states.corrected.clone(), birth.bounds());
        } else {
            lay(states, Values.whole(birth), baseline -> fragmentId < baseline.getFragmentId());
        }
    }

    private void lay(CellStates states, Values layer, Predicate<Baseline> isBefore) {
        boolean outdated = isBefore.test(definition.getOutdated());
        boolean adopted = isBefore.test(definition.getAdopted()) && !definition.getKeepsNulls();
        if (!outdated && !adopted && states.isEmpty()) {
            return;
        }
        RoaringBitmap rows = content.storage().load(layer.rows());
        states.forget(rows);
        if (outdated) {
            states.stale.or(rows);
        }
        if (adopted) {
            markNulls(states, rows, layer.column().bounds());
        }
    }

    private static void markNulls(CellStates states, RoaringBitmap rows, Bounds bounds) {
        if (bounds.mayHaveNull()) {
            states.unexamined.or(rows);
            if (!bounds.mayHaveValue() && !bounds.mayHaveNan()) {
                states.examined(rows, true);
            }
        }
    }

    /** Every fragment from this id on has to be looked at. Below it, only those with marks can have work. */
    public long settledBelow() {
        ColumnCells recorded = of(content, fieldId);
        boolean sameWork = recorded != null
                && recorded.definition.getOutdated().equals(definition.getOutdated())
                && recorded.definition.getFilterRevision() == definition.getFilterRevision();
        return sameWork ? content.settled(fieldId).belowIn(content.header()) : 0;
    }
}
