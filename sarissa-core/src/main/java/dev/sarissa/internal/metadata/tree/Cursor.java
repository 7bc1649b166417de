package dev.sarissa.internal.metadata.tree;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.metadata.tree.Node.Child;
import dev.sarissa.internal.storage.runtime.Parallel;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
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

    /** What is left of the child that is being walked. */
    private Iterator<Node<V>> pieces = Collections.emptyIterator();

    /** The next message, once it has been found. */
    private @Nullable Message<V> head;

    Cursor(Range<V> range, Node<V> node) {
        this.range = range;
        this.node = node;
        nextMessage = Message.lowerBound(node.messages(), range.from);
        nextChild = node.route(range.from);
    }

    /** The lower of two cursors' next keys, or -1 if both are at their ends. */
    static <V> long nextKey(Cursor<V> one, Cursor<V> other) {
        Message<V> left = one.peek();
        Message<V> right = other.peek();
        Message<V> first = left == null || (right != null && right.key() < left.key()) ? right : left;
        return first == null ? -1 : first.key();
    }

    /** Takes the next message, if it has this key. */
    @Nullable
    Message<V> take(long key) {
        Message<V> message = peek();
        return message != null && message.key() == key ? next() : null;
    }

    private @Nullable Message<V> next() {
        Message<V> message = peek();
        head = null;
        return message;
    }

    private @Nullable Message<V> peek() {
        head = head == null ? advance() : head;
        return head;
    }

    private @Nullable Message<V> advance() {
        Message<V> own = nextMessage < node.messages().size() ? node.messages().get(nextMessage) : null;
        if (own != null && own.key() > range.to) {
            own = null;
        }
        Message<V> older = node.isLeaf() ? null : peekBelow();
        if (older != null && (own == null || older.key() <= own.key())) {
            requireNonNull(child).next();
            if (own == null || older.key() < own.key()) {
                return older;
            }
        }
        nextMessage += own == null ? 0 : 1;
        return own;
    }

    /** The next key that has a value, or null at the end. */
    @Nullable
    Entry<V> nextEntry() {
        Message<V> message = next();
        while (message != null && message.value() == null) {
            message = next();
        }
        return message == null ? null : new Entry<>(message.key(), requireNonNull(message.value()));
    }

    private @Nullable Message<V> peekBelow() {
        while (child == null || child.peek() == null) {
            Node<V> next = loadNextChild();
            child = next == null ? null : new Cursor<>(range, next);
            if (child == null) {
                return null;
            }
        }
        return child.peek();
    }

    /** Reads further ahead the more leaves the scan has consumed, so that a short scan reads nothing in vain. */
    private @Nullable Node<V> loadNextChild() {
        if (pieces.hasNext()) {
            return pieces.next();
        }
        boolean keep = node.level() > 1 || range.leavesRead.get() < range.leavesKept;
        Node<V> next;
        if (readAhead.isEmpty()) {
            Subtree<V> subtree = nextWanted();
            if (subtree == null) {
                return null;
            }
            pieces = range.store.loadInPieces(subtree, keep, range.from, range.to);
            next = pieces.next();
        } else {
            next = Parallel.join(readAhead.remove());
        }
        if (node.level() == 1) {
            int affordable = READ_AHEAD_BYTES_MAX
                    / Math.max(1, node.children().get(0).subtree().fill());
            int window = Math.min(Math.min(READ_AHEAD_NODES_MAX, affordable), range.leavesRead.getAndIncrement() / 2);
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

    /**
     * What the cursors of one scan share. Both ends of the range are inclusive.
     *
     * @param leavesKept only so many of the first leaves are added to the cache
     */
    record Range<V>(
            NodeStore<V> store,
            long from,
            long to,
            Predicate<Subtree<V>> wanted,
            int leavesKept,
            AtomicInteger leavesRead) {}
}
