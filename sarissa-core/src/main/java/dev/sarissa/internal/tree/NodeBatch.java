package dev.sarissa.internal.tree;

import dev.sarissa.internal.runtime.Parallel;
import dev.sarissa.internal.tree.Node.Child;
import dev.sarissa.internal.tree.Subtree.Unwritten;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;

/** Gathers the unwritten nodes that some trees still refer to, and writes them side by side. */
public final class NodeBatch {
    private final Map<Subtree<?>, Runnable> writes = new LinkedHashMap<>();

    /** Adds everything below a tree's top node, which its owner stores inline. */
    public <V> NodeBatch add(Tree<V> tree) {
        addBelow(tree.top(), tree.store().codec());
        return this;
    }

    /** Returns when every node is durable. After a failure, all of them still count as unwritten. */
    public void write(Executor executor) {
        Parallel.forEach(executor, List.copyOf(writes.values()), Runnable::run);
        writes.keySet().forEach(Subtree::markWritten);
    }

    private <V> void addSubtree(Subtree<V> subtree) {
        Unwritten<V> unwritten = subtree.unwritten();
        if (unwritten != null) {
            writes.put(subtree, () -> unwritten.store().write(subtree.id(), unwritten.node()));
            addBelow(unwritten.node(), unwritten.store().codec());
        }
    }

    private <V> void addBelow(Node<V> node, EntryCodec<V> codec) {
        for (Child<V> child : node.children()) {
            addSubtree(child.subtree());
        }
        for (Message<V> message : node.messages()) {
            V value = message.value();
            Subtree<?> nested = value == null ? null : codec.nested(value);
            if (nested != null) {
                addSubtree(nested);
            }
        }
    }
}
