package dev.sarissa.internal.write;

import dev.sarissa.ConflictException;
import dev.sarissa.internal.commit.Draft;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.context.ReadVersions;
import dev.sarissa.internal.metadata.model.Column;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The conflict rule for deletes and updates. It forwards rows through the compactions since they were read, and at
 * every hop refuses a cell that was read or is written, and that has a later stamp.
 */
final class RowFollower {
    private static final int RECENT_HOPS_MAX = 256;

    private final Draft draft;
    private final Operation operation;
    private final ReadVersions readVersions;
    private final List<Column> changedColumns = new ArrayList<>();

    /** The later patches in the fragments last passed through, as the sources of one compaction all lead to the same. */
    private final Map<Long, List<PatchIndex>> recentHops = new LinkedHashMap<>(16, 0.75f, true);

    RowFollower(Draft draft, Operation operation, ReadVersions readVersions, Collection<Column> columns) {
        this.draft = draft;
        this.operation = operation;
        this.readVersions = readVersions;
        for (Column column : columns) {
            if (column.id() <= Column.ROW_ID.id()) {
                continue;
            }
            if (draft.schema().find(column.id()) == null) {
                throw new ConflictException(
                        "The %s uses the column '%s', which was dropped after version %d. Run it again without the column."
                                .formatted(operation.label(), column.name(), readVersions.version()));
            }
            if (draft.columnVersion(column.id()) > readVersions.columnVersion(column.id())) {
                changedColumns.add(column);
            }
        }
    }

    /** Where the rows are now, less those that have been deleted. */
    List<Placement> follow(Placement read) {
        return read.follow(draft, this::checkUnchanged);
    }

    private void checkUnchanged(Placement placement) {
        if (changedColumns.isEmpty()) {
            return;
        }
        List<PatchIndex> changes = recentHops.computeIfAbsent(placement.fragmentId(), this::changesIn);
        for (int i = 0; i < changes.size(); i++) {
            List<PatchIndex.Loaded> touching = changes.get(i).touching(placement.rows());
            if (!touching.isEmpty()) {
                throw new ConflictException(
                        "The %s read version %d, and %s has since written '%s' in the same rows of fragment %d. Nothing was changed; run it again on the latest version."
                                .formatted(
                                        operation.label(),
                                        readVersions.version(),
                                        Patches.author(draft, touching.get(0).patch()),
                                        changedColumns.get(i).name(),
                                        placement.fragmentId()));
            }
        }
        if (recentHops.size() > RECENT_HOPS_MAX) {
            recentHops.remove(recentHops.keySet().iterator().next());
        }
    }

    private List<PatchIndex> changesIn(long fragmentId) {
        return changedColumns.stream()
                .map(column -> new PatchIndex(
                        draft.patches(column.id(), fragmentId).stream()
                                .filter(patch -> patch.changedCellsAfter(readVersions.columnVersion(column.id()))),
                        draft.storage()))
                .toList();
    }
}
