package dev.sarissa.internal.metadata.tree;

import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.metadata.tree.Node.Child;
import dev.sarissa.internal.metadata.tree.Subtree.Unwritten;
import dev.sarissa.internal.storage.object.Bounds;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.MetadataStore;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.object.ObjectKind;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntToLongFunction;
import java.util.function.LongSupplier;

/** Loads, summarizes and writes the nodes of one kind of tree. */
public record NodeStore<V>(MetadataStore objects, EntryCodec<V> codec) {
    static final String WRONG_LEVEL = "it is not at the level that its parent expects";

    Node<V> load(Subtree<V> subtree) {
        return load(subtree, true);
    }

    Node<V> load(Subtree<V> subtree, boolean keep) {
        Unwritten<V> unwritten = subtree.unwritten();
        if (unwritten != null) {
            return unwritten.node();
        }
        return open(subtree, read(subtree, keep), Long.MIN_VALUE, Long.MAX_VALUE)
                .node();
    }

    /** A node for a scan of a range. A packed leaf comes a run at a time, since many scans want only their first entries. */
    Iterator<Node<V>> loadInPieces(Subtree<V> subtree, boolean keep, long from, long to) {
        if (subtree.unwritten() != null) {
            return List.of(load(subtree)).iterator();
        }
        Cached found = read(subtree, keep);
        if (found.node() instanceof PackedLeaf<?> packed
                && packed.endKeys().length > 0
                && found.codec().equals(codec)) {
            return checked(subtree, packed).eachAround(from, to);
        }
        return List.of(open(subtree, found, from, to).node()).iterator();
    }

    private Cached read(Subtree<V> subtree, boolean keep) {
        return keep
                ? objects.read(subtree.id(), ObjectKind.NODE, Cached.class, this::parse)
                : objects.readOnce(subtree.id(), ObjectKind.NODE, Cached.class, this::parse);
    }

    @SuppressWarnings("unchecked") // The codec decides the type.
    private PackedLeaf<V> checked(Subtree<V> subtree, PackedLeaf<?> packed) {
        long[] ends = packed.endKeys();
        check(subtree, 0, List.of(), ends.length, i -> ends[i]);
        return (PackedLeaf<V>) packed;
    }

    /**
     * At least the entries that a leaf has in a range of keys. If its tree is too large for the cache once it is parsed,
     * the leaf is cached packed. Otherwise look-ups all over the tree would read and parse most leaves again and again.
     */
    NodePart<V> lookInto(Subtree<V> leaf, long from, long to, LongSupplier treeEntries) {
        if (leaf.unwritten() != null) {
            return NodePart.whole(load(leaf));
        }
        long size = leaf.summary().totals().entries();
        List<Message<V>> justRead = new ArrayList<>();
        Cached found = objects.read(
                leaf.id(),
                ObjectKind.NODE,
                Cached.class,
                in -> objects.fitsParsed((double) in.remaining() * treeEntries.getAsLong() / Math.max(1, size))
                        ? parse(in)
                        : new Cached(codec, new PackedLeaf<>(in, codec, size, justRead)));
        NodePart<V> part = open(leaf, found, from, to);
        // If this call has packed the leaf, it has parsed all of it, and a pass over its keys need not do so again.
        return justRead.isEmpty() ? part : NodePart.whole(Node.leaf(justRead));
    }

    private Cached parse(Decoder in) {
        return new Cached(codec, NodeCodec.read(in, codec));
    }

    @SuppressWarnings("unchecked") // The codec decides the type.
    private NodePart<V> open(Subtree<V> subtree, Cached cached, long from, long to) {
        Cached found = cached.codec().equals(codec)
                ? cached
                : objects.readUncached(subtree.id(), ObjectKind.NODE, this::parse);
        if (found.node() instanceof PackedLeaf<?> packed) {
            return checked(subtree, packed).around(from, to);
        }
        Node<V> node = (Node<V>) found.node();
        List<Message<V>> messages = node.messages();
        check(
                subtree,
                node.level(),
                node.children(),
                messages.size(),
                i -> messages.get(i).key());
        return NodePart.whole(node);
    }

    /**
     * A node with the codec that made its values, since a damaged reference may lead into another kind of tree.
     *
     * @param node a {@link Node} or a {@link PackedLeaf}
     */
    private record Cached(EntryCodec<?> codec, Object node) implements MetadataStore.Sized {
        @Override
        public long heapBytes(long estimate) {
            return node instanceof PackedLeaf<?> packed ? packed.heapBytes() : estimate;
        }
    }

    /** A node cut down to some numbers of each value. It does not use the cache. */
    NumberNode<V> loadNumbers(Subtree<V> subtree, NumberCursor.Numbers numbers) {
        Unwritten<V> unwritten = subtree.unwritten();
        if (unwritten != null) {
            return numbersOf(unwritten.node(), numbers);
        }
        NumberNode<V> node =
                objects.readUncached(subtree.id(), ObjectKind.NODE, in -> NodeCodec.readNumbers(in, numbers));
        check(subtree, node.level(), node.children(), node.size(), node::key);
        return node;
    }

    /** The same for a node in memory. Those are few and small, so they go by way of their stored form. */
    NumberNode<V> numbersOf(Node<V> node, NumberCursor.Numbers numbers) {
        return NodeCodec.readNumbers(
                new Decoder(NodeCodec.write(node, codec, new Encoder()).toByteArray()), numbers);
    }

    /** Levels that fall and key ranges that nest keep every walk finite and in order. */
    private void check(Subtree<V> subtree, int level, List<Child<V>> children, int messages, IntToLongFunction key) {
        if (level != subtree.level()) {
            throw damaged(subtree, WRONG_LEVEL);
        }
        Summary expected = subtree.summary();
        boolean messagesFit = messages == 0 || expected.covers(key.applyAsLong(0), key.applyAsLong(messages - 1));
        boolean childrenFit = children.isEmpty()
                || expected.covers(
                        children.get(0).subtree().summary().firstKey(),
                        children.get(children.size() - 1).subtree().summary().lastKey());
        if (!messagesFit || !childrenFit) {
            throw damaged(subtree, "it holds keys that its parent does not expect");
        }
    }

    CorruptTableException damaged(Subtree<V> subtree, String reason) {
        return objects.damaged(subtree.id(), reason);
    }

    /** A reference to a new node, which {@link NodeBatch} writes later if it is still needed. */
    Subtree<V> reference(Node<V> node, ObjectId id, List<Integer> summarized) {
        return new Subtree<>(id, node.level(), fill(node), summarize(node, summarized), new Unwritten<>(node, this));
    }

    int fill(Node<V> node) {
        return node.isLeaf()
                ? (int) Math.min(Integer.MAX_VALUE, Message.weight(node.messages(), codec))
                : node.children().size();
    }

    byte[] seal(ObjectId id, Node<V> node) {
        return objects.seal(id, ObjectKind.NODE, NodeCodec.write(node, codec, new Encoder()), new Cached(codec, node));
    }

    Totals totals(Node<V> node) {
        Totals totals = Totals.ZERO;
        for (Child<V> child : node.children()) {
            totals = totals.plus(child.subtree().summary().totals());
        }
        for (Message<V> message : node.messages()) {
            totals = totals.plus(message.effect(codec));
        }
        return totals;
    }

    Summary summarize(Node<V> node, List<Integer> summarized) {
        long first = Long.MAX_VALUE;
        long last = 0;
        for (Child<V> child : node.children()) {
            first = Math.min(first, child.subtree().summary().firstKey());
            last = Math.max(last, child.subtree().summary().lastKey());
        }
        if (!node.messages().isEmpty()) {
            first = Math.min(first, node.messages().get(0).key());
            last = Math.max(
                    last, node.messages().get(node.messages().size() - 1).key());
        }
        Map<Integer, Bounds> bounds = new TreeMap<>();
        for (int fieldId : summarized) {
            Bounds union = bounds(node, fieldId);
            if (!union.equals(Bounds.UNKNOWN)) {
                bounds.put(fieldId, union);
            }
        }
        return new Summary(totals(node), Math.min(first, last), last, bounds);
    }

    private Bounds bounds(Node<V> node, int fieldId) {
        Bounds union = Bounds.NOTHING;
        for (Child<V> child : node.children()) {
            union = union.union(child.subtree().summary().bounds().getOrDefault(fieldId, Bounds.UNKNOWN));
        }
        for (Message<V> message : node.messages()) {
            V value = message.value();
            if (value != null) {
                union = union.union(codec.bounds(value, fieldId));
            }
        }
        return union;
    }
}
