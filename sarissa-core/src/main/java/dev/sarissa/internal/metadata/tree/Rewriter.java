package dev.sarissa.internal.metadata.tree;

import dev.sarissa.internal.metadata.tree.Node.Child;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Supplier;

/** Pushes messages into a tree and restores its shape: flushes, splits, merges, growing and shrinking. */
final class Rewriter<V> {
    private final NodeStore<V> store;
    private final EntryCodec<V> codec;
    private final TreeShape shape;
    private final Supplier<ObjectId> ids;
    private long flushedKey = -1;

    Rewriter(NodeStore<V> store, TreeShape shape, Supplier<ObjectId> ids) {
        this.store = store;
        this.codec = store.codec();
        this.shape = shape;
        this.ids = ids;
    }

    /** Makes it empty every buffer on the way to a key of all that goes that way. */
    Rewriter<V> flushing(long key) {
        flushedKey = key;
        return this;
    }

    /** The new top node, after sorted messages that are newer than all in the tree. */
    Node<V> apply(Node<V> oldTop, List<Message<V>> messages) {
        Node<V> top = absorb(oldTop, messages, 0);
        while (store.fill(top) > (top.isLeaf() ? shape.topBytes() : shape.maxChildren())) {
            top = new Node<>(top.level() + 1, split(0, top), List.of());
        }
        while (canShrink(top)) {
            top = absorb(store.load(top.children().get(0).subtree()), top.messages(), 0);
        }
        return store.fill(top) > shape.maxFill(top.level()) ? apply(top, List.of()) : top;
    }

    /** A lone leaf stays below a buffer until it is well within the top's size, so that a tree does not flap. */
    private boolean canShrink(Node<V> top) {
        return top.children().size() == 1
                && (top.level() > 1
                        || top.children().get(0).subtree().fill() + Message.weight(top.messages(), codec)
                                <= shape.topBytes() / 2);
    }

    /** Adds messages to a node. The result's buffer is within its capacity, but the node may need to split. */
    private Node<V> absorb(Node<V> node, List<Message<V>> messages, int depth) {
        Node<V> merged = new Node<>(node.level(), node.children(), Message.merge(node.messages(), messages));
        return merged.isLeaf() ? merged : flush(merged, depth, false);
    }

    private Node<V> flush(Node<V> node, int depth, boolean joined) {
        List<List<Message<V>>> runs = node.messagesByChild();
        BitSet due = dueChildren(node, runs, depth);
        List<Child<V>> children = new ArrayList<>();
        List<Message<V>> kept = new ArrayList<>();
        for (int i = 0; i < runs.size(); i++) {
            Child<V> child = node.children().get(i);
            if (!due.get(i)) {
                children.add(child);
                kept.addAll(runs.get(i));
            } else if (entriesAfter(child, runs.get(i)) > 0) {
                children.addAll(split(child.separator(), absorb(store.load(child.subtree()), runs.get(i), depth + 1)));
            }
        }
        if (children.isEmpty()) {
            return Node.leaf(List.of());
        }
        if (joined || !due.isEmpty()) {
            joinSparse(children, depth + 1, joined);
        }
        return new Node<>(node.level(), children, kept);
    }

    /**
     * Picks the fullest children until the buffer fits. One of them always holds at least the capacity divided by
     * their number. A child that loses half its entries is due as well: removals weigh little, and would linger.
     */
    private BitSet dueChildren(Node<V> node, List<List<Message<V>>> runs, int depth) {
        BitSet due = new BitSet();
        long[] weights = new long[runs.size()];
        long buffered = 0;
        for (int i = 0; i < weights.length; i++) {
            Child<V> child = node.children().get(i);
            if (2 * entriesAfter(child, runs.get(i))
                            < child.subtree().summary().totals().entries()
                    || (flushedKey >= 0 && i == node.route(flushedKey))) {
                due.set(i);
            } else {
                weights[i] = Message.weight(runs.get(i), codec);
                buffered += weights[i];
            }
        }
        for (int capacity = shape.bufferBytes(depth, node.level()); buffered > capacity; ) {
            int fullest = 0;
            for (int i = 1; i < weights.length; i++) {
                fullest = weights[i] > weights[fullest] ? i : fullest;
            }
            due.set(fullest);
            buffered -= weights[fullest];
            weights[fullest] = 0;
        }
        return due;
    }

    private long entriesAfter(Child<V> child, List<Message<V>> messages) {
        long entries = child.subtree().summary().totals().entries();
        for (Message<V> message : messages) {
            entries += (message.value() == null ? 0 : 1) - message.displaced().entries();
        }
        return entries;
    }

    /** Joins each child below a quarter full with a sibling. Unless {@code all}, only new children are looked at. */
    private void joinSparse(List<Child<V>> children, int depth, boolean all) {
        for (int i = 0; i < children.size() && children.size() > 1; ) {
            Subtree<V> subtree = children.get(i).subtree();
            if (subtree.fill() >= shape.minFill(subtree.level()) || !(all || subtree.unwritten() != null)) {
                i++;
                continue;
            }
            int left = Math.min(i, children.size() - 2);
            List<Child<V>> pair = children.subList(left, left + 2);
            List<Child<V>> parts = split(pair.get(0).separator(), join(pair.get(0), pair.get(1), depth));
            pair.clear();
            pair.addAll(parts);
            i = parts.size() == 1 ? left : left + parts.size();
        }
    }

    private Node<V> join(Child<V> leftChild, Child<V> rightChild, int depth) {
        Node<V> left = store.load(leftChild.subtree());
        Node<V> right = store.load(rightChild.subtree());
        List<Message<V>> messages = new ArrayList<>(left.messages());
        messages.addAll(right.messages());
        if (left.isLeaf()) {
            return Node.leaf(messages);
        }
        List<Child<V>> children = new ArrayList<>(left.children());
        // The right node's first child is first no longer, so it needs its parent's true lower bound.
        children.add(new Child<>(rightChild.separator(), right.children().get(0).subtree()));
        children.addAll(right.children().subList(1, right.children().size()));
        return flush(new Node<>(left.level(), children, messages), depth, true);
    }

    /** Cuts a node into the fewest even parts that fit. */
    private List<Child<V>> split(long separator, Node<V> node) {
        List<Child<V>> parts = new ArrayList<>();
        for (Node<V> part : node.isLeaf() ? splitLeaf(node) : splitInner(node)) {
            Subtree<V> subtree = store.reference(part, ids.get(), shape.summarized());
            long lowest = part.isLeaf()
                    ? subtree.summary().firstKey()
                    : part.children().get(0).separator();
            parts.add(new Child<>(parts.isEmpty() ? separator : lowest, subtree));
        }
        return parts;
    }

    private List<Node<V>> splitLeaf(Node<V> leaf) {
        List<Node<V>> parts = new ArrayList<>();
        List<Message<V>> entries = leaf.messages();
        long remaining = Message.weight(entries, codec);
        if (!entries.isEmpty() && remaining <= shape.maxNodeBytes()) {
            return List.of(leaf);
        }
        for (int start = 0; start < entries.size(); ) {
            long target = remaining / ceilDiv(remaining, shape.maxNodeBytes());
            long weight = entries.get(start).weight(codec);
            int end = start + 1;
            while (end < entries.size()
                    && weight < target
                    && weight + entries.get(end).weight(codec) <= shape.maxNodeBytes()) {
                weight += entries.get(end++).weight(codec);
            }
            parts.add(Node.leaf(List.copyOf(entries.subList(start, end))));
            remaining -= weight;
            start = end;
        }
        return parts;
    }

    private List<Node<V>> splitInner(Node<V> node) {
        int size = node.children().size();
        int count = (int) ceilDiv(size, shape.maxChildren());
        List<List<Message<V>>> runs = node.messagesByChild();
        List<Node<V>> parts = new ArrayList<>();
        for (int part = 0; part < count; part++) {
            int start = (int) ((long) size * part / count);
            int end = (int) ((long) size * (part + 1) / count);
            parts.add(new Node<>(
                    node.level(),
                    List.copyOf(node.children().subList(start, end)),
                    runs.subList(start, end).stream().flatMap(List::stream).toList()));
        }
        return parts;
    }

    private static long ceilDiv(long dividend, long divisor) {
        return (dividend + divisor - 1) / divisor;
    }
}
