package dev.sarissa.internal.metadata.tree;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.runtime.Pull;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An immutable sorted map. Changing it, through a {@link TreeWriter}, gives a new tree that shares most nodes. */
public final class Tree<V> {
    /** A longer scan would push everything else out of the cache, and keep the collector busy copying its leaves. */
    private static final int SCANNED_LEAVES_KEPT = 32;

    private final NodeStore<V> store;
    private final Node<V> top;

    /** The leaf last looked into. Runs of nearby look-ups then stay cheap however small the cache is. */
    private volatile @Nullable Finger<V> finger;

    Tree(NodeStore<V> store, Node<V> top) {
        this.store = store;
        this.top = top;
    }

    public static <V> Tree<V> empty(NodeStore<V> store) {
        return new Tree<>(store, Node.leaf(List.of()));
    }

    /** A tree whose top node is an object of its own. */
    public static <V> Tree<V> open(NodeStore<V> store, Subtree<V> top) {
        return new Tree<>(store, store.load(top));
    }

    /** A tree whose top node is stored inside another object. */
    public static <V> Tree<V> readInline(NodeStore<V> store, Decoder in) {
        return new Tree<>(store, NodeCodec.read(in, store.codec()));
    }

    /** Writes the top node alone. A {@link NodeBatch} writes those below it. */
    public void writeInline(Encoder out) {
        NodeCodec.write(top, store.codec(), out);
    }

    /** Makes the top node an object of its own, to be written with whatever tree holds the reference. */
    public Subtree<V> toSubtree(ObjectId id, TreeShape shape) {
        return store.reference(top, id, shape.summarized());
    }

    /** The exact totals. It reads no node. */
    public Totals totals() {
        return store.totals(top);
    }

    /** The rows of the entries from a key on. It reads only the nodes on the way to that key. */
    public long rowsFrom(long key) {
        long rows = 0;
        for (Node<V> node = top; ; ) {
            for (Message<V> message : node.messages()
                    .subList(
                            Message.lowerBound(node.messages(), key),
                            node.messages().size())) {
                rows += message.effect(store.codec()).rows();
            }
            if (node.isLeaf()) {
                return rows;
            }
            int child = node.route(key);
            for (Node.Child<V> later :
                    node.children().subList(child + 1, node.children().size())) {
                rows += later.subtree().summary().totals().rows();
            }
            node = load(node.children().get(child).subtree(), key, Long.MAX_VALUE);
        }
    }

    /** No key is above this. It reads no node. */
    public long keyBound() {
        List<Message<V>> messages = top.messages();
        List<Node.Child<V>> children = top.children();
        return Math.max(
                messages.isEmpty() ? 0 : messages.get(messages.size() - 1).key(),
                children.isEmpty()
                        ? 0
                        : children.get(children.size() - 1).subtree().summary().lastKey());
    }

    public boolean isEmpty() {
        return top.isLeaf() && top.messages().isEmpty();
    }

    public @Nullable V get(long key) {
        for (Node<V> node = top; ; ) {
            Message<V> message = node.find(key);
            if (message != null) {
                return message.value();
            }
            Subtree<V> subtree =
                    node.isLeaf() ? null : node.children().get(node.route(key)).subtree();
            if (subtree == null || !subtree.summary().overlaps(key, key)) {
                return null;
            }
            node = load(subtree, key, key);
        }
    }

    /** The entries of a short range, whose ends are inclusive. */
    public List<Entry<V>> range(long from, long to) {
        List<Message<V>> messages = collect(top, from, to);
        List<Entry<V>> entries = new ArrayList<>(messages.size());
        for (Message<V> message : messages) {
            entries.add(new Entry<>(message.key(), requireNonNull(message.value())));
        }
        return entries;
    }

    private List<Message<V>> collect(Node<V> node, long from, long to) {
        List<Message<V>> below = List.of();
        for (int i = node.route(from), last = node.route(to); !node.isLeaf() && i <= last; i++) {
            Subtree<V> subtree = node.children().get(i).subtree();
            if (subtree.summary().overlaps(from, to)) {
                List<Message<V>> part = collect(load(subtree, from, to), from, to);
                below = below.isEmpty() ? part : Message.merge(below, part);
            }
        }
        int start = Message.lowerBound(node.messages(), from);
        int end = start;
        while (end < node.messages().size() && node.messages().get(end).key() <= to) {
            end++;
        }
        return start == end ? below : Message.merge(below, node.messages().subList(start, end));
    }

    /** Of a leaf, it may give only the entries around a range of keys. */
    private Node<V> load(Subtree<V> subtree, long from, long to) {
        if (subtree.level() > 0) {
            return store.load(subtree);
        }
        Finger<V> last = finger;
        if (last == null || !last.id().equals(subtree.id()) || !last.part().covers(from, to)) {
            last = new Finger<>(subtree.id(), store.lookInto(subtree, from, to, () -> totals().entries()));
            finger = last;
        }
        return last.part().node();
    }

    /** Streams every entry in key order. */
    public Stream<Entry<V>> scan() {
        return scan(0, Long.MAX_VALUE, summary -> true);
    }

    /** Streams an inclusive range in key order, and reads no subtree whose summary is not {@code wanted}. */
    public Stream<Entry<V>> scan(long from, long to, Predicate<Summary> wanted) {
        return Pull.stream(cursor(from, to, subtree -> wanted.test(subtree.summary()), SCANNED_LEAVES_KEPT)::nextEntry);
    }

    /** Whether a value in an inclusive range passes a test. It reads no subtree whose summary is not {@code wanted}. */
    public boolean anyMatch(long from, long to, Predicate<Summary> wanted, Predicate<V> test) {
        Cursor<V> cursor = cursor(from, to, subtree -> wanted.test(subtree.summary()), Integer.MAX_VALUE);
        for (Entry<V> entry = cursor.nextEntry(); entry != null; entry = cursor.nextEntry()) {
            if (test.test(entry.value())) {
                return true;
            }
        }
        return false;
    }

    /** Streams the keys on which {@code after} differs from this tree. It reads no node that they share. */
    public Stream<Difference<V>> diff(Tree<V> after) {
        return equals(after) ? Stream.empty() : TreeDiff.between(this, after);
    }

    /**
     * The content of {@code after} in this tree's nodes, with the differences in the top's buffer whatever its capacity.
     * If the top would then hold more than {@code messagesMax}, it is {@code after} itself.
     */
    public Tree<V> buffering(Tree<V> after, int messagesMax) {
        int room = messagesMax - top.messages().size();
        if (room <= 0 || new NodeBatch().add(after).isEmpty()) {
            return after;
        }
        List<Message<V>> edits = diff(after)
                .limit(room + 1L)
                .map(edit -> {
                    V old = edit.before();
                    return new Message<V>(
                            edit.key(),
                            edit.after(),
                            old == null ? Totals.ZERO : store.codec().totals(old));
                })
                .toList();
        return edits.size() > room
                ? after
                : new Tree<>(store, new Node<>(top.level(), top.children(), Message.merge(top.messages(), edits)));
    }

    /** The same content with nothing in the top's buffer, unless the top is the only node. */
    public Tree<V> drained(TreeShape shape, Supplier<ObjectId> ids) {
        TreeShape unbuffered = new TreeShape(shape.maxNodeBytes(), shape.maxChildren(), 1, shape.summarized());
        return top.isLeaf() || top.messages().isEmpty()
                ? this
                : new Tree<>(store, new Rewriter<>(store, unbuffered, ids).apply(top, List.of()));
    }

    /** Whether its nodes still hold a replaced or removed entry whose totals pass a test. It reads no leaf. */
    public boolean holdsReplaced(Predicate<Totals> wanted) {
        return replacements().map(Message::displaced).anyMatch(wanted);
    }

    boolean holdsReplaced(long key) {
        for (Node<V> node = top;
                !node.isLeaf();
                node = store.load(node.children().get(node.route(key)).subtree())) {
            Message<V> message = node.find(key);
            if (message != null && message.displaced().entries() > 0) {
                return true;
            }
            if (node.level() == 1) {
                break;
            }
        }
        return false;
    }

    /** The buffered messages that have an older entry below them. */
    Stream<Message<V>> replacements() {
        Deque<Subtree<V>> unvisited = new ArrayDeque<>();
        return Stream.iterate(top, Objects::nonNull, node -> {
                    if (node.level() > 1) {
                        node.children().forEach(child -> unvisited.push(child.subtree()));
                    }
                    return unvisited.isEmpty() ? null : store.load(unvisited.pop());
                })
                .flatMap(node -> node.messages().stream())
                .filter(message -> message.displaced().entries() > 0);
    }

    Cursor<V> cursor(long from, long to, Predicate<Subtree<V>> wanted, int leavesKept) {
        return new Cursor<>(new Cursor.Range<>(store, from, to, wanted, leavesKept, new AtomicInteger()), top);
    }

    NodeStore<V> store() {
        return store;
    }

    Node<V> top() {
        return top;
    }

    private record Finger<V>(ObjectId id, NodePart<V> part) {}
}
