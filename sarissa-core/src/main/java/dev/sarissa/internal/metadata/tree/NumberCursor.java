package dev.sarissa.internal.metadata.tree;

import dev.sarissa.internal.storage.object.BlockReader;
import dev.sarissa.internal.storage.runtime.Ahead;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Steps through a few numbers of each entry of a tree, in key order. Nodes are decoded straight into arrays, so it makes
 * objects for each node and none for an entry. It does not use the cache.
 */
public final class NumberCursor<V> {
    private static final int READ_AHEAD_LEAVES_MAX = 8;
    private static final int READ_AHEAD_BYTES_MAX = 1 << 20;

    private final NodeStore<V> store;
    private final Numbers numbers;
    private final Walk top;
    private @Nullable Walk current;

    /** The numbers that are wanted of a value. */
    public interface Numbers {
        int count();

        /**
         * Puts those of a block's next value in {@code out}, from {@code at} on. Those of the value before it are at
         * {@code before}, unless that is -1.
         */
        void read(BlockReader in, long[] out, int at, int before);
    }

    public NumberCursor(Tree<V> tree, Numbers numbers) {
        this.numbers = numbers;
        store = tree.store();
        top = new Walk(store.numbersOf(tree.top(), numbers));
    }

    /** Moves to the next entry, if there is one. */
    public boolean next() {
        do {
            current = top.next();
        } while (current != null && !current.node.hasValue().get(current.index));
        return current != null;
    }

    public long key() {
        return current().key();
    }

    public long number(int which) {
        Walk walk = current();
        return walk.node.values()[walk.index * numbers.count() + which];
    }

    private Walk current() {
        if (current == null) {
            throw new IllegalStateException("The cursor is on no fragment. Call next(), and check what it returns.");
        }
        return current;
    }

    /** Walks the newest message of each key in one node's subtree, removals included. */
    private final class Walk {
        private final NumberNode<V> node;
        private final Iterator<NumberNode<V>> children;

        /** The node's own message that was given last. */
        private int index = -1;

        private @Nullable Walk child;
        private @Nullable Walk below;

        Walk(NumberNode<V> node) {
            this.node = node;
            int leafBytes = node.level() == 1 ? node.children().get(0).subtree().fill() : READ_AHEAD_BYTES_MAX;
            children = new Ahead<>(
                    node.children().iterator(),
                    any -> true,
                    next -> store.loadNumbers(next.subtree(), numbers),
                    store.objects().environment().executor(),
                    Math.max(1, Math.min(READ_AHEAD_LEAVES_MAX, READ_AHEAD_BYTES_MAX / Math.max(1, leafBytes))));
        }

        long key() {
            return node.key(index);
        }

        /** The walk, this or one below it, that is on the next message. It is null at the end. */
        @Nullable
        Walk next() {
            boolean hasOwn = index + 1 < node.size();
            Walk older = peekBelow();
            if (older != null && (!hasOwn || older.key() <= node.key(index + 1))) {
                below = null;
                if (!hasOwn || older.key() < node.key(index + 1)) {
                    return older;
                }
            }
            index += hasOwn ? 1 : 0;
            return hasOwn ? this : null;
        }

        private @Nullable Walk peekBelow() {
            while (below == null) {
                below = child == null ? null : child.next();
                if (below == null) {
                    child = children.hasNext() ? new Walk(children.next()) : null;
                    if (child == null) {
                        return null;
                    }
                }
            }
            return below;
        }
    }
}
