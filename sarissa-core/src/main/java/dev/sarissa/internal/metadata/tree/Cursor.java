package dev.sarissa.internal.metadata.tree;

import dev.sarissa.internal.metadata.tree.Node.Child;
import dev.sarissa.internal.storage.runtime.Parallel;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Walks the newest message of each key in a range of one node's subtree, removals included. */
final class Cursor<V> {
    private static final int READ_AHEAD_NODES_MAX = 8;
    private static final int READ_AHEAD_BYTES_MAX = 1 << 20;

    private final Range<V> range;
    private final Node<V> node;
    private final Deque<CompletableFuture<Node<V>>> readAhead = new ArrayDeque<>();
    private int nextMessage;
    private int nextChild;
    private @Nullable Cursor<V> child;
    private @Nullable Message<V> below;

    Cursor(Range<V> range, Node<V> node) {
        this.range = range;
        this.node = node;
        nextMessage = Message.lowerBound(node.messages(), range.from);
        nextChild = node.route(range.from);
    }

    /** The next message, or null at the end. */
    @Nullable
    Message<V> next() {
        Message<V> own = nextMessage < node.messages().size() ? node.messages().get(nextMessage) : null;
        if (own != null && own.key() > range.to) {
            own = null;
        }
        Message<V> older = node.isLeaf() ? null : peekBelow();
        if (older != null && (own == null || older.key() <= own.key())) {
            below = null;
            if (own == null || older.key() < own.key()) {
                return older;
            }
        }
        nextMessage += own == null ? 0 : 1;
        return own;
    }

    private @Nullable Message<V> peekBelow() {
        while (below == null) {
            below = child == null ? null : child.next();
            if (below == null) {
                Node<V> next = loadNextChild();
                child = next == null ? null : new Cursor<>(range, next);
                if (child == null) {
                    return null;
                }
            }
        }
        return below;
    }

    /** Reads further ahead the more leaves the scan has consumed, so that a short scan reads nothing in vain. */
    private @Nullable Node<V> loadNextChild() {
        boolean keep = node.level() > 1 || range.leavesRead < range.leavesKept;
        Node<V> next;
        if (readAhead.isEmpty()) {
            Subtree<V> subtree = nextWanted();
            if (subtree == null) {
                return null;
            }
            next = range.store.load(subtree, keep);
        } else {
            next = Parallel.join(readAhead.remove());
        }
        if (node.level() == 1) {
            int affordable = READ_AHEAD_BYTES_MAX
                    / Math.max(1, node.children().get(0).subtree().fill());
            int window = Math.min(Math.min(READ_AHEAD_NODES_MAX, affordable), range.leavesRead++ / 2);
            Executor executor = range.store.objects().environment().executor();
            while (readAhead.size() < window) {
                Subtree<V> subtree = nextWanted();
                if (subtree == null) {
                    break;
                }
                readAhead.add(CompletableFuture.supplyAsync(() -> range.store.load(subtree, keep), executor));
            }
        }
        return next;
    }

    private @Nullable Subtree<V> nextWanted() {
        while (nextChild < node.children().size()) {
            Child<V> candidate = node.children().get(nextChild++);
            Subtree<V> subtree = candidate.subtree();
            if (subtree.summary().firstKey() > range.to) {
                nextChild = node.children().size();
            } else if (subtree.summary().overlaps(range.from, range.to) && range.wanted.test(subtree)) {
                return subtree;
            }
        }
        return null;
    }

    /** What the cursors of one scan share. Both ends of the range are inclusive. */
    static final class Range<V> {
        private final NodeStore<V> store;
        private final long from;
        private final long to;
        private final Predicate<Subtree<V>> wanted;
        private final int leavesKept;
        private int leavesRead;

        /** Only the first {@code leavesKept} leaves are added to the cache. */
        Range(NodeStore<V> store, long from, long to, Predicate<Subtree<V>> wanted, int leavesKept) {
            this.leavesKept = leavesKept;
            this.store = store;
            this.from = from;
            this.to = to;
            this.wanted = wanted;
        }
    }
}
