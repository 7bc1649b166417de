package dev.sarissa.internal.metadata.tree;

import dev.sarissa.internal.metadata.tree.Node.Child;
import dev.sarissa.internal.metadata.tree.NumberCursor.Numbers;
import dev.sarissa.internal.storage.object.BlockReader;
import java.util.BitSet;
import java.util.List;

/** A node whose values are cut down to some numbers, all in one array. It is filled in key order, and then only read. */
final class NumberNode<V> {
    private final int level;
    private final List<Child<V>> children;
    private final Numbers<V> numbers;
    private final long[] keys;
    private final long[] values;
    private final BitSet hasValue = new BitSet();
    private int size;

    NumberNode(int level, List<Child<V>> children, Numbers<V> numbers, int messagesMax) {
        this.level = level;
        this.children = children;
        this.numbers = numbers;
        keys = new long[messagesMax];
        values = new long[Math.multiplyExact(messagesMax, numbers.count())];
    }

    /** Adds a message whose value, unless it is a removal, is the next of a block. */
    void read(long key, boolean isPut, BlockReader block) {
        if (isPut) {
            int before = hasValue.length() - 1;
            numbers.read(block, values, size * numbers.count(), before < 0 ? -1 : before * numbers.count());
        }
        hasValue.set(size, isPut);
        keys[size++] = key;
    }

    int level() {
        return level;
    }

    List<Child<V>> children() {
        return children;
    }

    int size() {
        return size;
    }

    long key(int message) {
        return keys[message];
    }

    boolean hasValue(int message) {
        return hasValue.get(message);
    }

    long number(int message, int which) {
        return values[message * numbers.count() + which];
    }
}
