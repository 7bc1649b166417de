package dev.sarissa.internal.maintenance.cleanup;

import dev.sarissa.internal.storage.object.ObjectId;
import java.util.Arrays;

/**
 * A set of ids, at 11 to 22 bytes each. It keeps only their random halves, so it may very rarely claim an id that it
 * was not given, and cleanup then keeps a file too many.
 */
final class IdSet {
    private static final int SHARD_BITS = 8;

    /** Shards grow one at a time, so growing never needs much more memory than the set has. */
    private final long[][] shards = new long[1 << SHARD_BITS][4];

    private final int[] sizes = new int[shards.length];

    /** Whether the id is new to the set. */
    boolean add(ObjectId id) {
        long value = value(id);
        int shard = shard(value);
        long[] slots = shards[shard];
        int slot = slot(slots, value);
        if (slots[slot] == value) {
            return false;
        }
        slots[slot] = value;
        if (++sizes[shard] > slots.length - slots.length / 4 - 1) {
            long[] larger = new long[2 * slots.length];
            Arrays.stream(slots).filter(kept -> kept != 0).forEach(kept -> larger[slot(larger, kept)] = kept);
            shards[shard] = larger;
        }
        return true;
    }

    boolean contains(ObjectId id) {
        long value = value(id);
        long[] slots = shards[shard(value)];
        return slots[slot(slots, value)] == value;
    }

    /** Never 0, which marks a free slot. */
    private static long value(ObjectId id) {
        return id.low() | 1;
    }

    private static int shard(long value) {
        return (int) (value >>> (Long.SIZE - SHARD_BITS));
    }

    private static int slot(long[] slots, long value) {
        int slot = (int) (value >>> 8) & (slots.length - 1);
        while (slots[slot] != 0 && slots[slot] != value) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }
}
