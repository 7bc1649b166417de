package dev.sarissa.internal.maintenance.compaction;

import static java.util.Objects.requireNonNull;

import dev.sarissa.CorruptTableException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.commit.Draft;
import dev.sarissa.internal.context.ReadVersions;
import dev.sarissa.internal.context.TableAddress;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.Rewrite;
import dev.sarissa.internal.metadata.RewriteMap;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.RowSets;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.write.Placement;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeSet;
import org.roaringbitmap.RoaringBitmap;

/** New fragments, and the row map that leads to them. They get their ids when they are committed. */
public record RewriteResult(
        TableAddress table, ReadVersions readVersions, long startMillis, ObjectId mapId, List<Output> outputs)
        implements TaskResult {
    /** A new fragment, and by field id the columns that are written in only some of its rows. */
    record Output(Fragment fragment, Map<Integer, Values> partial) implements Serializable {}

    @Override
    public Effect applyTo(Draft draft, SortedMap<Integer, Long> columnVersions) {
        RewriteMap map = rowMap(draft.storage());
        if (map.sources().stream().anyMatch(source -> draft.fragment(source.fragmentId()) == null)) {
            return Effect.NONE;
        }
        long firstId = draft.newFragmentIds(outputs.size());
        Rewrite rewrite = new Rewrite(mapId, draft.newRewriteSequence(), firstId);
        List<RoaringBitmap> deleted =
                outputs.stream().map(output -> new RoaringBitmap()).toList();
        for (RewriteMap.Source source : map.sources()) {
            carryDeletions(draft, map, source, deleted);
            draft.setFragment(source.fragmentId(), null);
            draft.rewrites().set(Rewrite.sourceKey(source.fragmentId()), rewrite);
        }
        Set<Integer> fieldIds = new TreeSet<>();
        columnVersions.forEach((fieldId, version) -> {
            if (version > readVersions.columnVersion(fieldId)) {
                fieldIds.add(fieldId);
            }
        });
        long rows = 0;
        for (int i = 0; i < outputs.size(); i++) {
            Fragment fragment = outputs.get(i).fragment();
            draft.setFragment(firstId + i, fragment.withDeleted(draft.store(deleted.get(i))));
            draft.rewrites().set(Rewrite.outputKey(firstId + i), rewrite);
            outputs.get(i).partial().keySet().stream()
                    .filter(id -> draft.schema().find(id) != null)
                    .forEach(fieldIds::add);
            rows += fragment.rows();
        }
        fieldIds.forEach(fieldId -> carryPatches(draft, map, firstId, fieldId));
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

    /** Rows that were deleted after the task read them stay deleted. */
    private static void carryDeletions(
            Draft draft, RewriteMap map, RewriteMap.Source source, List<RoaringBitmap> deleted) {
        RowSet now = requireNonNull(draft.fragment(source.fragmentId())).deleted();
        if (now.count() > source.deleted().count()) {
            map.forward(source.fragmentId(), draft.storage().load(now), draft.storage())
                    .forEach(move -> deleted.get(move.output()).or(move.outputRows()));
        }
    }

    /** Patches that the task did not see are pointed at the new fragments. Their files are not touched. */
    private void carryPatches(Draft draft, RewriteMap map, long firstId, int fieldId) {
        List<List<Patch>> patches = new ArrayList<>();
        for (Output output : outputs) {
            Values partial = output.partial().get(fieldId);
            patches.add(new ArrayList<>(partial == null ? List.of() : List.of(Patch.fold(0, partial))));
        }
        for (RewriteMap.Source source : map.sources()) {
            for (Patch patch : draft.patches(fieldId, source.fragmentId())) {
                if (patch.stamp() > readVersions.columnVersion(fieldId)) {
                    carry(draft, map, source.fragmentId(), patch, patches);
                }
            }
        }
        for (int i = 0; i < outputs.size(); i++) {
            draft.setPatches(fieldId, firstId + i, patches.get(i));
        }
    }

    private static void carry(Draft draft, RewriteMap map, long sourceId, Patch patch, List<List<Patch>> byOutput) {
        RowSets rowSets = draft.storage();
        Values values = patch.values();
        RoaringBitmap rows = rowSets.load(patch.rows());
        Placement placement = new Placement(sourceId, rows, values == null ? rows : rowSets.load(values.fileRows()));
        for (Placement moved : placement.forward(map, 0, rowSets)) {
            Values carried = values == null ? null : moved.toValues(values.column(), draft::store);
            byOutput.get((int) moved.fragmentId())
                    .add(patch.moved(carried == null ? draft.store(moved.rows()) : carried.rows(), carried));
        }
    }
}
