package dev.sarissa.internal.tree;

import static java.util.Objects.requireNonNull;

import java.util.List;

/** Finds entries by the rows that they count, descending by the totals of subtrees and buffered messages. */
public final class RowLocator<V> {
    private final NodeStore<V> store;
    private final long[] positions;
    private final Found<V> found;
    private int next;

    /** Is told where each position lies. */
    @FunctionalInterface
    public interface Found<V> {
        /** The position at {@code index} is the entry's row {@code rank}, counting from zero. */
        void at(int index, long key, V value, long rank);
    }

    private RowLocator(NodeStore<V> store, long[] positions, Found<V> found) {
        this.store = store;
        this.positions = positions;
        this.found = found;
    }

    /** Locates ascending positions, all below the tree's row total. It reads only the nodes on the way to them. */
    public static <V> void locate(Tree<V> tree, long[] positions, Found<V> found) {
        RowLocator<V> locator = new RowLocator<>(tree.store(), positions, found);
        locator.descend(tree.top(), List.of(), 0);
        if (locator.next < positions.length) {
            throw new IllegalArgumentException("The tree has no row " + positions[locator.next]);
        }
    }

    /** {@code above} are the messages on their way to a node, whose first row is at {@code start}. */
    private void descend(Node<V> node, List<Message<V>> above, long start) {
        List<Message<V>> messages = above.isEmpty() ? node.messages() : Message.merge(node.messages(), above);
        if (node.isLeaf()) {
            visit(messages, start);
            return;
        }
        List<List<Message<V>>> byChild = new Node<>(node.level(), node.children(), messages).messagesByChild();
        long end = start;
        for (int i = 0; i < byChild.size() && next < positions.length; i++) {
            Subtree<V> child = node.children().get(i).subtree();
            long first = end;
            end += child.summary().totals().rows();
            for (Message<V> message : byChild.get(i)) {
                end += message.effect(store.codec()).rows();
            }
            if (positions[next] < end) {
                descend(store.load(child), byChild.get(i), first);
            }
        }
    }

    private void visit(List<Message<V>> entries, long start) {
        long end = start;
        for (int i = 0; i < entries.size() && next < positions.length; i++) {
            V value = requireNonNull(entries.get(i).value());
            long first = end;
            end += store.codec().totals(value).rows();
            for (; next < positions.length && positions[next] < end; next++) {
                found.at(next, entries.get(i).key(), value, positions[next] - first);
            }
        }
    }
}
