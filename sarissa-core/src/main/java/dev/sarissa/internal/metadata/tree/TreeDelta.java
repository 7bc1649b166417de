package dev.sarissa.internal.metadata.tree;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/**
 * Brings a listener that knows one tree up to date with another. Unlike {@link Tree#diff}, it reads no leaf of the
 * first tree and caches none of the second, so following a long history reads each leaf once. The price is that the
 * listener hears again of the entries that share a leaf with a change.
 */
public final class TreeDelta<V> {
    private final Tree<V> after;
    private final Listener<V> listener;
    private final List<Summary> shared;
    private int nextShared;

    /** The listener is up to date below this key. */
    private long settled;

    /** Is called in key order. What it is not told about is the same in both trees. */
    public interface Listener<V> {
        void present(long key, V value);

        /** An inclusive range in which the second tree has no key. */
        default void absent(long from, long to) {}
    }

    private TreeDelta(Tree<V> after, Set<Subtree<V>> shared, Listener<V> listener) {
        this.after = after;
        this.listener = listener;
        this.shared = shared.stream()
                .map(Subtree::summary)
                .sorted(Comparator.comparingLong(Summary::firstKey))
                .toList();
    }

    public static <V> void follow(Tree<V> before, Tree<V> after, Listener<V> listener) {
        if (before.equals(after)) {
            return;
        }
        Set<Subtree<V>> shared = TreeDiff.sharedSubtrees(before, after);
        // Only a buffered message can have hidden an entry of a shared subtree, so the old leaves have nothing to add.
        List<Subtree<V>> replaced = new ArrayList<>();
        Cursor<V> buffers = before.cursor(
                0, Long.MAX_VALUE, node -> node.level() > 0 && !shared.contains(node) && replaced.add(node), 0);
        Cursor<V> changed = after.cursor(0, Long.MAX_VALUE, node -> !shared.contains(node), 0);
        new TreeDelta<>(after, shared, listener).merge(buffers, changed);
        // They were used often, so the cache would keep them in place of the nodes that later versions need.
        replaced.forEach(node -> before.store().objects().forget(node.id()));
    }

    private void merge(Cursor<V> buffers, Cursor<V> changed) {
        for (long key = Cursor.nextKey(buffers, changed); key >= 0; key = Cursor.nextKey(buffers, changed)) {
            boolean inShared = settleBelow(key);
            Message<V> old = buffers.take(key);
            Message<V> now = changed.take(key);
            V value = now != null ? now.value() : inShared ? after.get(key) : null;
            if (value == null) {
                listener.absent(key, key);
            } else if (old == null || !value.equals(old.value())) {
                listener.present(key, value);
            }
            if (key == Long.MAX_VALUE) {
                return;
            }
            settled = key + 1;
        }
        if (!settleBelow(Long.MAX_VALUE)) {
            listener.absent(Long.MAX_VALUE, Long.MAX_VALUE);
        }
    }

    /** Reports the gaps between shared subtrees below a key, and returns whether one of them spans the key. */
    private boolean settleBelow(long key) {
        for (; nextShared < shared.size() && shared.get(nextShared).firstKey() <= key; nextShared++) {
            Summary subtree = shared.get(nextShared);
            if (settled < subtree.firstKey()) {
                listener.absent(settled, subtree.firstKey() - 1);
            }
            if (subtree.lastKey() >= key) {
                return true;
            }
            settled = Math.max(settled, subtree.lastKey() + 1);
        }
        if (settled < key) {
            listener.absent(settled, key - 1);
        }
        return false;
    }
}
