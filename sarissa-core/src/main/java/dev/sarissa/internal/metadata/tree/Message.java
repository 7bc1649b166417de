package dev.sarissa.internal.metadata.tree;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A put or a removal in a buffer, or an entry of a leaf.
 *
 * @param value null for a removal
 * @param displaced the totals of the key's value in the subtree below; zero in a leaf
 * @param valueWeight the value's weight if it is known, or 0. A bulk load asks for it at every level
 */
record Message<V>(long key, @Nullable V value, Totals displaced, int valueWeight) {
    Message(long key, @Nullable V value, Totals displaced) {
        this(key, value, displaced, 0);
    }

    /** What the message adds to the totals below it. */
    Totals effect(EntryCodec<V> codec) {
        return (value == null ? Totals.ZERO : codec.totals(value)).minus(displaced);
    }

    int weight(EntryCodec<V> codec) {
        return 2
                + (displaced.entries() == 0 ? 0 : 6)
                + (value == null || valueWeight > 0 ? valueWeight : codec.weight(value));
    }

    static <V> long weight(List<Message<V>> messages, EntryCodec<V> codec) {
        long weight = 0;
        for (Message<V> message : messages) {
            weight += message.weight(codec);
        }
        return weight;
    }

    /** The index of the first of the sorted messages whose key is at least {@code key}. */
    static <V> int lowerBound(List<Message<V>> messages, long key) {
        int low = 0;
        int high = messages.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (messages.get(middle).key < key) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** Merges two sorted runs. A removal that has nothing left to remove is dropped, as all are in a leaf. */
    static <V> List<Message<V>> merge(List<Message<V>> older, List<Message<V>> newer) {
        List<Message<V>> merged = new ArrayList<>(older.size() + newer.size());
        int next = 0;
        for (Message<V> message : newer) {
            while (next < older.size() && older.get(next).key < message.key) {
                merged.add(older.get(next++));
            }
            Message<V> kept = message;
            if (next < older.size() && older.get(next).key == message.key) {
                kept = new Message<>(message.key, message.value, older.get(next++).displaced, message.valueWeight);
            }
            if (kept.value != null || kept.displaced.entries() != 0) {
                merged.add(kept);
            }
        }
        merged.addAll(older.subList(next, older.size()));
        return merged;
    }
}
