package dev.sarissa.internal.commit;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.metadata.ColumnPointer;
import dev.sarissa.internal.metadata.Config;
import dev.sarissa.internal.metadata.Settled;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.model.CellMarks;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.internal.metadata.tree.Subtree;
import dev.sarissa.internal.metadata.tree.Tree;
import dev.sarissa.internal.metadata.tree.TreeShape;
import dev.sarissa.internal.metadata.tree.TreeWriter;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One column's manifest and marks, as a {@link Draft} edits them. Each tree is opened when it is first needed. */
final class ManifestDraft {
    private final TableStorage storage;
    private final @Nullable ColumnPointer base;
    private final TreeShape shape;
    private final TreeShape marksShape;
    private final Supplier<ObjectId> ids;
    private @Nullable Tree<Patch> basePatches;
    private @Nullable TreeWriter<Patch> patches;
    private @Nullable Tree<CellMarks> baseMarks;
    private @Nullable TreeWriter<CellMarks> marks;
    private long version;
    private Settled settled;

    ManifestDraft(
            TableStorage storage, @Nullable ColumnPointer base, Config config, int fieldId, Supplier<ObjectId> ids) {
        this.storage = storage;
        this.base = base;
        this.ids = ids;
        shape = config.manifestShape(fieldId);
        marksShape = config.marksShape();
        version = base == null ? 0 : base.version();
        settled = base == null ? Settled.NOTHING : base.settled();
    }

    private TreeWriter<Patch> writer() {
        if (patches == null) {
            basePatches = storage.manifest(base);
            patches = new TreeWriter<>(basePatches, shape, ids);
        }
        return patches;
    }

    TreeWriter<CellMarks> marks() {
        if (marks == null) {
            baseMarks = storage.marks(base);
            marks = new TreeWriter<>(baseMarks, marksShape, ids);
        }
        return marks;
    }

    void dropMarks() {
        marks();
        marks = new TreeWriter<>(storage.marks(null), marksShape, ids);
        settled = Settled.NOTHING;
    }

    void scrub() {
        writer().scrub();
        marks().scrub();
    }

    Settled settled() {
        return settled;
    }

    void setSettled(Settled newSettled) {
        settled = newSettled;
    }

    List<Patch> patches(long fragmentId) {
        return Entry.values(entries(fragmentId));
    }

    /** A patch keeps its key where the order allows, so adding one to many writes one entry. */
    void setPatches(long fragmentId, List<Patch> wanted) {
        Map<Patch, Long> oldKeys = new HashMap<>();
        Map<Long, Patch> stale = new TreeMap<>();
        for (Entry<Patch> entry : entries(fragmentId)) {
            oldKeys.put(entry.value(), entry.key());
            stale.put(entry.key(), entry.value());
        }
        long next = ColumnPointer.firstKey(fragmentId);
        for (Patch patch : wanted) {
            long key = Math.max(next, oldKeys.getOrDefault(patch, next));
            if (key > ColumnPointer.lastKey(fragmentId)) {
                throw new InvalidInputException(
                        "Fragment %d can take no more patches. Compact the table.".formatted(fragmentId));
            }
            if (!patch.equals(stale.remove(key))) {
                writer().set(key, patch);
            }
            next = key + 1;
        }
        stale.keySet().forEach(key -> writer().set(key, null));
    }

    long raiseVersion(long stampBase) {
        version = Math.max(version, stampBase) + 1;
        return version;
    }

    /** The column's new pointer, if anything changed. */
    Optional<ColumnPointer> finish() {
        boolean newPatches = patches != null && !patches.tree().equals(basePatches);
        boolean newMarks = marks != null && !marks.tree().equals(baseMarks);
        boolean same = base == null
                ? version == 0 && settled.equals(Settled.NOTHING)
                : version == base.version() && settled.equals(base.settled());
        if (same && !newPatches && !newMarks) {
            return Optional.empty();
        }
        Subtree<CellMarks> marksTop = base == null ? null : base.marks();
        if (newMarks) {
            marksTop = marks().tree().totals().entries() == 0
                    ? null
                    : marks().tree().toSubtree(ids.get(), marksShape);
        }
        Subtree<Patch> top = base == null || newPatches ? writer().tree().toSubtree(ids.get(), shape) : base.manifest();
        return Optional.of(new ColumnPointer(version, top, marksTop, settled));
    }

    private List<Entry<Patch>> entries(long fragmentId) {
        return writer().range(ColumnPointer.firstKey(fragmentId), ColumnPointer.lastKey(fragmentId));
    }
}
