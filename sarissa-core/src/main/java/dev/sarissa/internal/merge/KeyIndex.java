package dev.sarissa.internal.merge;

/** A hash table from keys to their payloads, which are not negative. It places them by the high half of their hashes. */
final class KeyIndex {
    static final long ABSENT = -1;

    /** Keeps its arrays well within the size that an array can have. */
    static final long WEIGHT_MAX = 1 << 30;

    private static final int FILTERED_KEYS_MAX = 1 << 20;

    private final KeyList keys;

    /** One more than the place of a key in the list, or 0. At most half are used. */
    private int[] slots;

    /**
     * A bit for each key's hash, among many that are clear. Most look-ups of an upsert find nothing, and this tells so from the
     * processor's cache. A large index has one word, whose bits are soon all set.
     */
    private final long[] seen;

    KeyIndex(int capacity) {
        keys = new KeyList(capacity);
        slots = new int[2 * Math.max(1, capacity) + 1];
        seen = new long[capacity > FILTERED_KEYS_MAX ? 1 : Integer.highestOneBit(Math.max(1, capacity))];
    }

    /** Adds a key and returns {@link #ABSENT}, or else returns the payload that the key has. */
    long putIfAbsent(long hash, long payload, byte[] key, int start, int length) {
        if (2L * keys.size() >= slots.length) {
            grow();
        }
        int slot = slotOf(hash, key, start, length);
        if (slots[slot] != 0) {
            return keys.payload(slots[slot] - 1);
        }
        keys.accept(hash, payload, key, start, length);
        slots[slot] = keys.size();
        seen[wordOf(hash)] |= 1L << hash;
        return ABSENT;
    }

    long get(long hash, byte[] key, int start, int length) {
        int found = (seen[wordOf(hash)] & (1L << hash)) == 0 ? 0 : slots[slotOf(hash, key, start, length)];
        return found == 0 ? ABSENT : keys.payload(found - 1);
    }

    private int slotOf(long hash, byte[] key, int start, int length) {
        int slot = home(hash);
        while (slots[slot] != 0 && !keys.is(slots[slot] - 1, hash, key, start, length)) {
            slot = next(slot);
        }
        return slot;
    }

    private int wordOf(long hash) {
        return (int) (hash >>> Integer.SIZE) & (seen.length - 1);
    }

    private int home(long hash) {
        return (int) (((hash >>> Integer.SIZE) * slots.length) >>> Integer.SIZE);
    }

    private int next(int slot) {
        return slot + 1 == slots.length ? 0 : slot + 1;
    }

    private void grow() {
        slots = new int[Math.multiplyExact(2, slots.length)];
        for (int i = 0; i < keys.size(); i++) {
            int slot = home(keys.hash(i));
            while (slots[slot] != 0) {
                slot = next(slot);
            }
            slots[slot] = i + 1;
        }
    }
}
