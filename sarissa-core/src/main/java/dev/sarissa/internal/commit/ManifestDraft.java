package dev.sarissa.internal.commit;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.metadata.ColumnPointer;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.tree.Entry;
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

/** One column's manifest, as a {@link Draft} edits it. */
final class ManifestDraft {
    private final Tree<Patch> base;
    private final long baseVersion;
    private final TreeShape shape;
    private final Supplier<ObjectId> ids;
    private final TreeWriter<Patch> writer;
    private long version;

    ManifestDraft(TableStorage storage, @Nullable ColumnPointer pointer, TreeShape shape, Supplier<ObjectId> ids) {
        this.shape = shape;
        this.ids = ids;
        base = storage.manifest(pointer);
        baseVersion = pointer == null ? 0 : pointer.version();
        version = baseVersion;
        writer = new TreeWriter<>(base, shape, ids);
    }

    List<Patch> patches(long fragmentId) {
        return Entry.values(entries(fragmentId));
    }

    /** A patch keeps its key where the order allows, so adding one to many writes one entry. */
    void setPatches(long fragmentId, List<Patch> patches) {
        Map<Patch, Long> oldKeys = new HashMap<>();
        Map<Long, Patch> stale = new TreeMap<>();
        for (Entry<Patch> entry : entries(fragmentId)) {
            oldKeys.put(entry.value(), entry.key());
            stale.put(entry.key(), entry.value());
        }
        long next = ColumnPointer.firstKey(fragmentId);
        for (Patch patch : patches) {
            long key = Math.max(next, oldKeys.getOrDefault(patch, next));
            if (key > ColumnPointer.lastKey(fragmentId)) {
                throw new InvalidInputException(
                        "Fragment %d can take no more patches. Compact the table.".formatted(fragmentId));
            }
            if (!patch.equals(stale.remove(key))) {
                writer.set(key, patch);
            }
            next = key + 1;
        }
        stale.keySet().forEach(key -> writer.set(key, null));
    }

    long raiseVersion(long stampBase) {
        version = Math.max(version, stampBase) + 1;
        return version;
    }

    /** The column's new pointer, if anything changed. */
    Optional<ColumnPointer> finish() {
        Tree<Patch> tree = writer.tree();
        if (tree.equals(base) && version == baseVersion) {
            return Optional.empty();
        }
        return Optional.of(new ColumnPointer(version, tree.toSubtree(ids.get(), shape)));
    }

    private List<Entry<Patch>> entries(long fragmentId) {
        return writer.range(ColumnPointer.firstKey(fragmentId), ColumnPointer.lastKey(fragmentId));
    }
}
