package dev.sarissa.internal.maintenance.compaction;

import dev.sarissa.internal.commit.Draft;
import dev.sarissa.internal.computed.StateWriter;
import dev.sarissa.internal.context.ReadVersions;
import dev.sarissa.internal.context.TableAddress;
import dev.sarissa.internal.lineage.CellHistory;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;

/** The values that some columns of a fragment had in the version that the task read, by field id. */
record FoldResult(
        TableAddress table,
        ReadVersions readVersions,
        long startMillis,
        long fragmentId,
        SortedMap<Integer, Values> folded)
        implements CompactionResult {
    @Override
    public Effect applyTo(Draft draft, SortedMap<Integer, Long> columnVersions) {
        Fragment fragment = draft.fragment(fragmentId);
        if (fragment == null) {
            return Effect.NONE;
        }
        StateWriter states = new StateWriter(draft);
        int rows = 0;
        for (Map.Entry<Integer, Values> column : folded.entrySet()) {
            if (columnVersions.containsKey(column.getKey())
                    && replace(draft, states, fragment, column.getKey(), column.getValue())) {
                rows = Math.max(rows, column.getValue().rows().count());
            }
        }
        return rows == 0 ? Effect.NONE : new Effect(rows, 0, 0, 1);
    }

    /**
     * The patches that the task read become traces. An update may have landed while the task ran, and the fold has the
     * older value of that cell, so the fold goes beneath every patch that the task did not read.
     */
    private boolean replace(Draft draft, StateWriter states, Fragment fragment, int fieldId, Values values) {
        long read = readVersions.columnVersion(fieldId);
        if (new CellHistory(draft, fieldId, fragmentId).isClearedSince(read)) {
            return false;
        }
        long newestReplaced = -1;
        List<Patch> patches = new ArrayList<>();
        for (Patch patch : draft.patches(fieldId, fragmentId)) {
            if (patch.values() == null || patch.stamp() > read) {
                patches.add(patch);
            } else {
                patch.trace().ifPresent(patches::add);
                newestReplaced = Math.max(newestReplaced, patch.stamp());
            }
        }
        if (newestReplaced < 0) {
            return false; // Later writes have covered all that the task read, or another fold took in later ones too.
        }
        patches.add(0, Patch.fold(newestReplaced, values));
        states.edit(fieldId, fragmentId, fragment, () -> draft.setPatches(fieldId, fragmentId, patches), same -> {});
        return true;
    }
}
