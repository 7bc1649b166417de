package dev.sarissa.internal.metadata.tree;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An immutable node. A leaf has level 0, no children, and its entries as messages.
 *
 * @param messages sorted by key, one for a key
 */
record Node<V>(int level, List<Child<V>> children, List<Message<V>> messages) {
    static <V> Node<V> leaf(List<Message<V>> entries) {
        return new Node<>(0, List.of(), entries);
    }

    boolean isLeaf() {
        return level == 0;
    }

    /** The child that a key belongs to. Separators alone decide, never the keys that a child happens to hold. */
    int route(long key) {
        int low = 0;
        int high = children.size() - 1;
        while (low < high) {
            int middle = (low + high + 1) >>> 1;
            if (children.get(middle).separator() <= key) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }

    /** The node's own message for a key, if it has one. */
    @Nullable
    Message<V> find(long key) {
        int index = Message.lowerBound(messages, key);
        return index < messages.size() && messages.get(index).key() == key ? messages.get(index) : null;
    }

    /** The messages that belong to each child. */
    List<List<Message<V>>> messagesByChild() {
        List<List<Message<V>>> runs = new ArrayList<>(children.size());
        int start = 0;
        for (int next = 1; next <= children.size(); next++) {
            int end = next == children.size()
                    ? messages.size()
                    : Message.lowerBound(messages, children.get(next).separator());
            runs.add(messages.subList(start, end));
            start = end;
        }
        return runs;
    }

    /**
     * A subtree and the lowest key that routes to it. The first child also takes every lower key that reaches its
     * parent.
     */
    record Child<V>(long separator, Subtree<V> subtree) {}
}
