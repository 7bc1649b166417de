package dev.sarissa.internal.metadata;

import dev.sarissa.internal.metadata.model.CellMarks;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.internal.metadata.tree.Totals;
import dev.sarissa.internal.metadata.tree.Tree;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The content of one committed version. It is thread-safe, and opens a column's manifest when first asked. */
public final class RootContent implements Content {
    private final TableStorage storage;
    private final Root root;
    private final Map<Integer, Tree<Patch>> manifests = new ConcurrentHashMap<>();
    private final Map<Integer, Tree<CellMarks>> marks = new ConcurrentHashMap<>();

    public RootContent(TableStorage storage, Root root) {
        this.storage = storage;
        this.root = root;
    }

    public Root root() {
        return root;
    }

    public Tree<Fragment> fragments() {
        return root.state().fragments();
    }

    @Override
    public TableStorage storage() {
        return storage;
    }

    @Override
    public Header header() {
        return root.header();
    }

    @Override
    public @Nullable Fragment fragment(long fragmentId) {
        return fragments().get(fragmentId);
    }

    @Override
    public Stream<Entry<Fragment>> fragmentsFrom(long fragmentId) {
        return fragments().scan(fragmentId, Long.MAX_VALUE, summary -> true);
    }

    @Override
    public List<Patch> patches(int fieldId, long fragmentId) {
        Tree<Patch> manifest = manifest(fieldId);
        return manifest.isEmpty()
                ? List.of()
                : Entry.values(manifest.range(ColumnPointer.firstKey(fragmentId), ColumnPointer.lastKey(fragmentId)));
    }

    @Override
    public @Nullable CellMarks marks(int fieldId, long fragmentId) {
        return opened(marks, fieldId, storage::marks).get(fragmentId);
    }

    @Override
    public Stream<Long> marked(int fieldId, long firstId, long belowId, Predicate<Totals> wanted) {
        return Content.marked(opened(marks, fieldId, storage::marks), firstId, belowId, wanted);
    }

    @Override
    public Settled settled(int fieldId) {
        ColumnPointer pointer = pointer(fieldId);
        return pointer == null ? Settled.NOTHING : pointer.settled();
    }

    @Override
    public @Nullable Rewrite successor(long fragmentId) {
        return root.state().rewrites().get(Rewrite.sourceKey(fragmentId));
    }

    @Override
    public @Nullable Rewrite origin(long fragmentId) {
        return root.state().rewrites().get(Rewrite.outputKey(fragmentId));
    }

    @Override
    public @Nullable JobRecord job(long jobKey) {
        return root.state().jobs().get(jobKey);
    }

    public @Nullable ColumnPointer pointer(int fieldId) {
        return root.state().columns().get(fieldId);
    }

    public long columnVersion(int fieldId) {
        ColumnPointer pointer = pointer(fieldId);
        return pointer == null ? 0 : pointer.version();
    }

    public Tree<Patch> manifest(int fieldId) {
        return opened(manifests, fieldId, storage::manifest);
    }

    /** It holds no lock while it reads. */
    private <V> Tree<V> opened(
            Map<Integer, Tree<V>> trees, int fieldId, Function<@Nullable ColumnPointer, Tree<V>> open) {
        Tree<V> tree = trees.get(fieldId);
        if (tree == null) {
            tree = open.apply(pointer(fieldId));
            trees.put(fieldId, tree);
        }
        return tree;
    }
}
