package dev.sarissa.internal.metadata.tree;

import dev.sarissa.internal.metadata.tree.Node.Child;
import dev.sarissa.internal.metadata.tree.Subtree.Unwritten;
import dev.sarissa.internal.storage.TwoStepStore;
import dev.sarissa.internal.storage.object.MetadataStore;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** Gathers the unwritten nodes that some trees of one table still refer to, and writes them side by side. */
public final class NodeBatch {
    private final Map<Subtree<?>, Unwritten<?>> writes = new LinkedHashMap<>();

    /** Adds everything below a tree's top node, which its owner stores inline. */
    public <V> NodeBatch add(Tree<V> tree) {
        Deque<Unwritten<?>> queue = new ArrayDeque<>();
        addBelow(tree.top(), tree.store().codec(), queue);
        while (!queue.isEmpty()) {
            addBelow(queue.remove(), queue);
        }
        return this;
    }

    /** Returns when every node is durable. After a failure, all of them still count as unwritten. */
    public void write(Executor executor) {
        if (isEmpty()) {
            return;
        }
        MetadataStore objects = writes.values().iterator().next().store().objects();
        Map<String, Supplier<byte[]>> contents = new LinkedHashMap<>();
        writes.forEach(
                (subtree, unwritten) -> contents.put(objects.path(subtree.id()), () -> unwritten.seal(subtree.id())));
        TwoStepStore.putAll(objects.store(), executor, contents);
        markWritten();
    }

    public boolean isEmpty() {
        return writes.isEmpty();
    }

    /** The nodes as the bytes to store, for a caller that stores them itself and then calls {@link #markWritten}. */
    public Map<ObjectId, byte[]> seal() {
        Map<ObjectId, byte[]> sealed = new LinkedHashMap<>();
        writes.forEach((subtree, unwritten) -> sealed.put(subtree.id(), unwritten.seal(subtree.id())));
        return sealed;
    }

    public void markWritten() {
        writes.keySet().forEach(Subtree::markWritten);
    }

    /** Adds the unwritten subtrees that a node refers to directly, and queues them. */
    private <V> void addBelow(Node<V> node, EntryCodec<V> codec, Deque<Unwritten<?>> queue) {
        for (Child<V> child : node.children()) {
            addSubtree(child.subtree(), queue);
        }
        if (codec instanceof EntryCodec.Nesting<V> nesting) {
            for (Message<V> message : node.messages()) {
                V value = message.value();
                if (value != null) {
                    nesting.nested(value).forEach(subtree -> addSubtree(subtree, queue));
                }
            }
        }
    }

    private <V> void addBelow(Unwritten<V> unwritten, Deque<Unwritten<?>> queue) {
        addBelow(unwritten.node(), unwritten.store().codec(), queue);
    }

    private void addSubtree(Subtree<?> subtree, Deque<Unwritten<?>> queue) {
        Unwritten<?> unwritten = subtree.unwritten();
        if (unwritten != null) {
            writes.put(subtree, unwritten);
            queue.add(unwritten);
        }
    }
}
