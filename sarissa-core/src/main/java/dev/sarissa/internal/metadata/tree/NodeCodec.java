package dev.sarissa.internal.metadata.tree;

import dev.sarissa.internal.metadata.tree.Node.Child;
import dev.sarissa.internal.storage.object.BlockReader;
import dev.sarissa.internal.storage.object.BlockWriter;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** The stored form of a node. */
final class NodeCodec {
    private static final int LEVEL_MAX = 63;
    private static final int HAS_VALUE = 1;
    private static final int DISPLACES = 2;

    private NodeCodec() {}

    static <V> Encoder write(Node<V> node, EntryCodec<V> codec, Encoder out) {
        out.number(node.level());
        out.list(node.children(), child -> child.subtree().write(out.number(child.separator())));
        Encoder keys = new Encoder();
        Encoder actions = new Encoder();
        BlockWriter values = new BlockWriter();
        for (Message<V> message : node.messages()) {
            keys.delta(message.key());
            V value = message.value();
            if (!node.isLeaf()) {
                boolean displaces = message.displaced().entries() != 0;
                actions.number((value != null ? HAS_VALUE : 0) | (displaces ? DISPLACES : 0));
                if (displaces) {
                    writeTotals(message.displaced(), actions);
                }
            }
            if (value != null) {
                codec.write(value, values);
            }
        }
        values.writeTo(out.nested(keys).nested(actions));
        return out;
    }

    /** A stored node whose messages have yet to be read. */
    record Parts<V>(int level, List<Child<V>> children, Decoder keys, Decoder actions, BlockReader values) {
        static <V> Parts<V> read(Decoder in) {
            int level = readLevel(in);
            return new Parts<>(level, readChildren(in, level), in.nested(), in.nested(), new BlockReader(in));
        }

        /** Parts that read on from here, and leave these where they are. */
        Parts<V> copy() {
            return new Parts<>(level, children, keys.copy(), actions.copy(), values.copy());
        }

        /** Reads up to {@code count} more messages, which must follow those in the list. */
        void readMessages(EntryCodec<V> codec, long count, List<Message<V>> into) {
            long key = into.isEmpty() ? -1 : into.get(into.size() - 1).key();
            for (long left = count; left > 0 && keys.remaining() > 0; left--) {
                key = readKey(keys, key);
                int action = level == 0 ? HAS_VALUE : actions.count();
                Totals displaced = (action & DISPLACES) != 0 ? readTotals(actions) : Totals.ZERO;
                into.add(new Message<>(key, (action & HAS_VALUE) != 0 ? codec.read(values) : null, displaced));
            }
        }
    }

    static <V> Node<V> read(Decoder in, EntryCodec<V> codec) {
        Parts<V> parts = Parts.read(in);
        List<Message<V>> messages = new ArrayList<>(Math.min(parts.keys().remaining(), 4096));
        parts.readMessages(codec, Long.MAX_VALUE, messages);
        return new Node<>(parts.level(), parts.children(), messages);
    }

    /** Reads a node with no object made for a message. */
    static <V> NumberNode<V> readNumbers(Decoder in, NumberCursor.Numbers numbers) {
        Parts<V> parts = Parts.read(in);
        Decoder keys = parts.keys();
        Decoder actions = parts.actions();
        long[] found = new long[keys.remaining()];
        long[] values = new long[Math.multiplyExact(found.length, numbers.count())];
        BitSet hasValue = new BitSet();
        int size = 0;
        for (int before = -1; keys.remaining() > 0; size++) {
            found[size] = readKey(keys, size == 0 ? -1 : found[size - 1]);
            int action = parts.level() == 0 ? HAS_VALUE : actions.count();
            if ((action & DISPLACES) != 0) {
                readTotals(actions);
            }
            if ((action & HAS_VALUE) != 0) {
                hasValue.set(size);
                numbers.read(parts.values(), values, size * numbers.count(), before);
                before = size * numbers.count();
            }
        }
        return new NumberNode<>(parts.level(), parts.children(), size, found, hasValue, values);
    }

    private static long readKey(Decoder keys, long last) {
        long key = keys.delta();
        if (key <= last) {
            throw new MalformedException("its keys are out of order");
        }
        return key;
    }

    private static <V> List<Child<V>> readChildren(Decoder in, int level) {
        List<Child<V>> children = in.list(() -> new Child<V>(in.number(), Subtree.read(in)));
        if ((level == 0) != children.isEmpty()) {
            throw new MalformedException("its level does not agree with its children");
        }
        for (int i = 0; i < children.size(); i++) {
            Summary summary = children.get(i).subtree().summary();
            boolean ordered = summary.firstKey()
                            >= (i == 0 ? 0 : Math.max(0, children.get(i).separator()))
                    && summary.firstKey() <= summary.lastKey()
                    && (i + 1 == children.size()
                            || summary.lastKey() < children.get(i + 1).separator());
            if (!ordered || children.get(i).subtree().level() != level - 1) {
                throw new MalformedException("its children are out of order");
            }
        }
        return children;
    }

    static int readLevel(Decoder in) {
        int level = in.count();
        if (level > LEVEL_MAX) {
            throw new MalformedException("it is too high in its tree");
        }
        return level;
    }

    static void writeTotals(Totals totals, Encoder out) {
        out.number(totals.entries())
                .number(totals.files())
                .number(totals.rows())
                .number(totals.bytes());
    }

    static Totals readTotals(Decoder in) {
        return new Totals(in.number(), in.number(), in.number(), in.number());
    }
}
