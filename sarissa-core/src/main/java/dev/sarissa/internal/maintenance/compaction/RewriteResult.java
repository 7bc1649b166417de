package dev.sarissa.internal.maintenance.compaction;

import dev.sarissa.CorruptTableException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.commit.Draft;
import dev.sarissa.internal.computed.StateWriter;
import dev.sarissa.internal.context.ReadVersions;
import dev.sarissa.internal.context.TableAddress;
import dev.sarissa.internal.lineage.CellHistory;
import dev.sarissa.internal.lineage.Hop;
import dev.sarissa.internal.lineage.Placement;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.Rewrite;
import dev.sarissa.internal.metadata.RewriteMap;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.storage.object.ObjectId;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeSet;
import org.roaringbitmap.RoaringBitmap;

/**
 * New fragments, and the row map that leads to them. They get their ids when they are committed.
 *
 * <p>Others go on deleting and writing in the sources while the task copies them. The commit takes what they did over
 * the hops of the row map, so a compaction conflicts with none of them. Only a restore that makes cells unwritten cannot be
 * taken over, and the task is then dropped.
 */
public record RewriteResult(
        TableAddress table, ReadVersions readVersions, long startMillis, ObjectId mapId, List<OutputFragment> outputs)
        implements CompactionResult {
    /** A new fragment, and by field id the columns that are written in only some of its rows. */
    record OutputFragment(Fragment fragment, Map<Integer, Values> partial) implements Serializable {}

    @Override
    public Effect applyTo(Draft draft, SortedMap<Integer, Long> columnVersions) {
        RewriteMap map = rowMap(draft.storage());
        Map<Long, Fragment> sources = new HashMap<>();
        Map<Long, RowSet> deletedSince = new HashMap<>();
        for (RewriteMap.Source source : map.sources()) {
            Fragment now = draft.fragment(source.fragmentId());
            if (now == null) {
                return Effect.NONE;
            }
            sources.put(source.fragmentId(), now);
            if (now.deleted().count() > source.deleted().count()) {
                deletedSince.put(source.fragmentId(), now.deleted());
            }
        }
        Set<Integer> fieldIds = patchedColumns(draft, columnVersions);
        if (fieldIds.stream()
                .anyMatch(fieldId -> sources.keySet().stream()
                        .anyMatch(id -> new CellHistory(draft, fieldId, id)
                                .isClearedSince(readVersions.columnVersion(fieldId))))) {
            return Effect.NONE;
        }
        long firstId = draft.newFragmentIds(outputs.size());
        Rewrite rewrite = new Rewrite(mapId, draft.newRewriteSequence(), firstId);
        for (RewriteMap.Source source : map.sources()) {
            draft.setFragment(source.fragmentId(), null);
            draft.rewrites().set(Rewrite.sourceKey(source.fragmentId()), rewrite);
        }
        StateWriter states = new StateWriter(draft);
        long rows = 0;
        for (int i = 0; i < outputs.size(); i++) {
            OutputFragment output = outputs.get(i);
            List<Hop> hops = Hop.of(map.stretchesInto(i), firstId, draft.storage());
            RoaringBitmap deleted = new RoaringBitmap();
            for (Hop hop : hops) {
                deleted.or(hop.forward(draft.storage().load(deletedSince.getOrDefault(hop.sourceId(), RowSet.EMPTY))));
            }
            Fragment fragment = output.fragment().withDeleted(draft.store(deleted));
            draft.setFragment(firstId + i, fragment);
            draft.rewrites().set(Rewrite.outputKey(firstId + i), rewrite);
            for (int fieldId : fieldIds) {
                draft.setPatches(fieldId, firstId + i, patches(draft, output, hops, fieldId));
            }
            states.carry(sources, hops, firstId + i, fragment, firstId < draft.firstUnusedId());
            rows += fragment.rows();
        }
        sources.keySet().forEach(states::forget);
        return new Effect(rows, outputs.size(), map.sources().size(), 1);
    }

    private RewriteMap rowMap(TableStorage storage) {
        try {
            return storage.rewriteMap(mapId);
        } catch (CorruptTableException e) {
            throw new InvalidInputException(
                    "A compaction result lacks its row map, so work on its fragments could not follow their rows. Execute its task again. "
                            + e.getMessage(),
                    e);
        }
    }

    /** The columns in which an output may need a patch. The manifests of the others are not opened. */
    private Set<Integer> patchedColumns(Draft draft, SortedMap<Integer, Long> columnVersions) {
        Set<Integer> fieldIds = new TreeSet<>();
        columnVersions.forEach((fieldId, version) -> {
            if (version > readVersions.columnVersion(fieldId)) {
                fieldIds.add(fieldId);
            }
        });
        outputs.forEach(output -> output.partial().keySet().stream()
                .filter(id -> draft.schema().find(id) != null)
                .forEach(fieldIds::add));
        return fieldIds;
    }

    /** What the task copied, if that is only some rows, and over it the sources' patches that the task did not see. */
    private List<Patch> patches(Draft draft, OutputFragment output, List<Hop> hops, int fieldId) {
        Values partial = output.partial().get(fieldId);
        List<Patch> patches = new ArrayList<>(partial == null ? List.of() : List.of(Patch.fold(0, partial)));
        for (Hop hop : hops) {
            for (Patch patch : draft.patches(fieldId, hop.sourceId())) {
                Placement moved = patch.stamp() > readVersions.columnVersion(fieldId)
                        ? Placement.of(hop.sourceId(), patch, draft.storage()).forward(hop)
                        : null;
                if (moved != null) {
                    patches.add(moved.toPatch(patch, draft::store));
                }
            }
        }
        return patches;
    }
}
