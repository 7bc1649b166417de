package dev.sarissa.internal.metadata.tree;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.metadata.tree.Node.Child;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds entries by the rows that they count. The rows below a key are those of the subtrees left of its path, and what
 * the messages below it add in each node of that path. Running sums make each term a binary search.
 */
public final class RowSearch<V> {
    /** A node's sums are a small part of its size, and last as long as it does. */
    private static final Cache<Node<?>, Sums> SUMS =
            Caffeine.newBuilder().executor(Runnable::run).weakKeys().build();

    private final NodeStore<V> store;
    private final long[] positions;
    private final Found<V> found;
    private final List<Step<V>> path = new ArrayList<>();
    private int next;

    /** Is told where each position lies. */
    @FunctionalInterface
    public interface Found<V> {
        /** The position at {@code index} is the entry's row {@code rank}, counting from zero. */
        void at(int index, long key, V value, long rank);
    }

    private record Step<V>(Node<V> node, Sums sums) {}

    private RowSearch(NodeStore<V> store, long[] positions, Found<V> found) {
        this.store = store;
        this.positions = positions;
        this.found = found;
    }

    /** Locates ascending positions, all below the tree's row total. It reads only the nodes on the way to them. */
    public static <V> void locate(Tree<V> tree, long[] positions, Found<V> found) {
        RowSearch<V> search = new RowSearch<>(tree.store(), positions, found);
        search.descend(tree.top(), 0, 0, Long.MAX_VALUE);
        if (search.next < positions.length) {
            if (positions[search.next] < tree.totals().rows()) {
                throw search.miscounted();
            }
            throw new IllegalArgumentException("The tree has no row " + positions[search.next]);
        }
    }

    /** The keys from {@code from} to below {@code to} route to the node, and the subtrees left of it hold {@code left}. */
    private void descend(Node<V> node, long left, long from, long to) {
        path.add(new Step<>(node, SUMS.get(node, same -> new Sums(node, store.codec()))));
        if (node.isLeaf()) {
            visit(left, from, to);
        }
        List<Child<V>> children = node.children();
        long passed = left;
        for (int i = 0; i < children.size() && next < positions.length; i++) {
            Subtree<V> child = children.get(i).subtree();
            long end = i + 1 < children.size() ? children.get(i + 1).separator() : to;
            long rows = child.summary().totals().rows();
            if (positions[next] < passed + rows + addedBelow(end)) {
                descend(
                        store.load(child),
                        passed,
                        i == 0 ? from : children.get(i).separator(),
                        end);
            }
            passed += rows;
        }
        path.remove(path.size() - 1);
    }

    /** A position lies in the highest key that has no more rows below it than the position. */
    private void visit(long left, long from, long to) {
        long end = left + addedBelow(to);
        long key = from;
        while (next < positions.length && positions[next] < end) {
            for (long high = to - 1; key < high; ) {
                long middle = (key + high + 1) >>> 1;
                if (left + addedBelow(middle) <= positions[next]) {
                    key = middle;
                } else {
                    high = middle - 1;
                }
            }
            V value = newest(key);
            long first = left + addedBelow(key);
            long after = left + addedBelow(key + 1);
            if (value == null
                    || positions[next] < first
                    || positions[next] >= after
                    || after - first != store.codec().totals(value).rows()) {
                throw miscounted();
            }
            for (; next < positions.length && positions[next] < after; next++) {
                found.at(next, key, value, positions[next] - first);
            }
        }
    }

    private CorruptTableException miscounted() {
        return new CorruptTableException("The metadata of %s counts rows that it does not hold. Verify the table."
                .formatted(store.objects().store().location()));
    }

    private long addedBelow(long key) {
        long rows = 0;
        for (Step<V> step : path) {
            rows += step.sums().below(key);
        }
        return rows;
    }

    private @Nullable V newest(long key) {
        for (Step<V> step : path) {
            int index = step.sums().indexOf(key);
            if (index >= 0) {
                return step.node().messages().get(index).value();
            }
        }
        return null;
    }

    /** The rows that a node's messages add, up to each of them. */
    private static final class Sums {
        private final long[] keys;
        private final long[] rowsBefore;

        <V> Sums(Node<V> node, EntryCodec<V> codec) {
            keys = new long[node.messages().size()];
            rowsBefore = new long[keys.length + 1];
            for (int i = 0; i < keys.length; i++) {
                Message<V> message = node.messages().get(i);
                keys[i] = message.key();
                rowsBefore[i + 1] = rowsBefore[i] + message.effect(codec).rows();
            }
        }

        int indexOf(long key) {
            return Arrays.binarySearch(keys, key);
        }

        long below(long key) {
            int index = indexOf(key);
            return rowsBefore[index >= 0 ? index : -index - 1];
        }
    }
}
