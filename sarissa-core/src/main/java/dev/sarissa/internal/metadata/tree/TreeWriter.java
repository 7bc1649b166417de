package dev.sarissa.internal.metadata.tree;

import dev.sarissa.internal.storage.object.ObjectId;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Applies edits to a tree, in any order and number, in bounded memory.
 *
 * <p>A few edits stay in memory as new nodes. Many take the bulk path: they are merged a chunk at a time, each chunk
 * falling straight to the leaves and building full nodes bottom-up, and the nodes are written as they are finished.
 * Sorted input touches each leaf once. A writer is for one thread.
 */
public final class TreeWriter<V> {
    private static final int CHUNK_NODES = 32;
    private static final int CHUNK_BYTES_MAX = 32 << 20;

    private final TreeShape shape;
    private final Supplier<ObjectId> ids;
    private final NavigableMap<Long, Message<V>> edits = new TreeMap<>();
    private Tree<V> tree;
    private long editBytes;

    public TreeWriter(Tree<V> tree, TreeShape shape, Supplier<ObjectId> ids) {
        this.tree = tree;
        this.shape = shape;
        this.ids = ids;
    }

    /** Sets a key's value, or removes the key if the value is null. */
    public void set(long key, @Nullable V value) {
        if (key < 0) {
            throw new IllegalArgumentException("A tree key is negative: " + key);
        }
        int weight = value == null ? 0 : tree.store().codec().weight(value);
        edits.put(key, new Message<>(key, value, Totals.ZERO, weight));
        editBytes += 16 + weight;
        if (editBytes > Math.min(CHUNK_BYTES_MAX, (long) CHUNK_NODES * shape.maxNodeBytes())) {
            writeNodes();
        }
    }

    private void writeNodes() {
        new NodeBatch().add(tree()).write(tree.store().objects().environment().executor());
    }

    /**
     * Leaves no node with an entry that has been replaced or removed. A message waits in a buffer, and until it reaches its leaf
     * the old entry stays there, and in the bounds of the nodes above. Only the paths to such entries are rewritten.
     */
    public void scrub() {
        Iterator<Long> keys = tree().replacements().map(Message::key).iterator();
        for (int paths = 0; keys.hasNext(); ) {
            long key = keys.next();
            if (tree.holdsReplaced(key)) {
                tree = new Tree<>(
                        tree.store(),
                        new Rewriter<>(tree.store(), shape, ids).flushing(key).apply(tree.top(), List.of()));
                if (++paths % CHUNK_NODES == 0) {
                    writeNodes();
                }
            }
        }
    }

    /** A key's value, with the edits so far. */
    public @Nullable V get(long key) {
        Message<V> edit = edits.get(key);
        return edit == null ? tree.get(key) : edit.value();
    }

    /** The entries of a short, inclusive range, with the edits so far. */
    public List<Entry<V>> range(long from, long to) {
        Long firstEdited = edits.ceilingKey(from);
        if (firstEdited == null || firstEdited > to) {
            return tree.range(from, to);
        }
        SortedMap<Long, Entry<V>> entries = new TreeMap<>();
        tree.range(from, to).forEach(entry -> entries.put(entry.key(), entry));
        for (Message<V> edit : edits.subMap(from, true, to, true).values()) {
            V value = edit.value();
            if (value == null) {
                entries.remove(edit.key());
            } else {
                entries.put(edit.key(), new Entry<>(edit.key(), value));
            }
        }
        return List.copyOf(entries.values());
    }

    /** The tree with the edits so far. */
    public Tree<V> tree() {
        if (edits.isEmpty()) {
            return tree;
        }
        NodeStore<V> store = tree.store();
        List<Message<V>> messages = new ArrayList<>(edits.size());
        for (Message<V> edit : edits.values()) {
            V old = tree.get(edit.key());
            if (!Objects.equals(old, edit.value())) {
                messages.add(
                        old == null
                                ? edit
                                : new Message<>(
                                        edit.key(), edit.value(), store.codec().totals(old), edit.valueWeight()));
            }
        }
        if (!messages.isEmpty()) {
            tree = new Tree<>(store, new Rewriter<>(store, shape, ids).apply(tree.top(), messages));
        }
        edits.clear();
        editBytes = 0;
        return tree;
    }
}
