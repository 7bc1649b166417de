package dev.sarissa.internal.metadata.tree;

import dev.sarissa.internal.metadata.tree.Node.Child;
import java.util.BitSet;
import java.util.List;

/**
 * A node whose values are cut down to some numbers. The first {@code size} keys are those of its messages.
 *
 * @param values the numbers of each message in turn, which mean nothing for a removal
 */
@SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
record NumberNode<V>(int level, List<Child<V>> children, int size, long[] keys, BitSet hasValue, long[] values) {
    long key(int message) {
        return keys[message];
    }
}
