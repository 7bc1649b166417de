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

    static <V> Node<V> read(Decoder in, EntryCodec<V> codec) {
        int level = readLevel(in);
        List<Child<V>> children = readChildren(in, level);
        Decoder keys = in.nested();
        Decoder actions = in.nested();
        BlockReader values = new BlockReader(in);
        List<Message<V>> messages = new ArrayList<>(Math.min(keys.remaining(), 4096));
        for (long key = -1; keys.remaining() > 0; ) {
            key = readKey(keys, key);
            int action = level == 0 ? HAS_VALUE : actions.count();
            Totals displaced = (action & DISPLACES) != 0 ? readTotals(actions) : Totals.ZERO;
            messages.add(new Message<>(key, (action & HAS_VALUE) != 0 ? codec.read(values) : null, displaced));
        }
        return new Node<>(level, children, messages);
    }

    /** Reads a node with no object made for a message. */
    static <V> NumberNode<V> readNumbers(Decoder in, NumberCursor.Numbers numbers) {
        int level = readLevel(in);
        List<Child<V>> children = readChildren(in, level);
        Decoder keys = in.nested();
        Decoder actions = in.nested();
        BlockReader block = new BlockReader(in);
        long[] found = new long[keys.remaining()];
        long[] values = new long[Math.multiplyExact(found.length, numbers.count())];
        BitSet hasValue = new BitSet();
        int size = 0;
        for (int before = -1; keys.remaining() > 0; size++) {
            found[size] = readKey(keys, size == 0 ? -1 : found[size - 1]);
            int action = level == 0 ? HAS_VALUE : actions.count();
            if ((action & DISPLACES) != 0) {
                readTotals(actions);
            }
            if ((action & HAS_VALUE) != 0) {
                hasValue.set(size);
                numbers.read(block, values, size * numbers.count(), before);
                before = size * numbers.count();
            }
        }
        return new NumberNode<>(level, children, size, found, hasValue, values);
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
