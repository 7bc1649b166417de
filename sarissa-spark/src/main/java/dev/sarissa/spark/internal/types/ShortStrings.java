package dev.sarissa.spark.internal.types;

import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * One object for each distinct short string of a batch. To hash a group's key Spark copies any string that is not a
 * whole array on the heap, which costs more than finding the one that is.
 */
final class ShortStrings {
    /** A string and its length fit two words. */
    static final int BYTES_MAX = 2 * Long.BYTES - 1;

    /** The bytes that must be readable from a string's start, however short it is. */
    static final int READ_BYTES = 2 * Long.BYTES;

    static final int DISTINCT_MAX = 1024;

    private static final int SLOT_BITS = 12;
    private static final int PROBES_MAX = 8;
    private static final long MIX = 0x9e3779b97f4a7c15L;

    /** For each length, the bits of the two little-endian words that belong to the string. */
    private static final long[] MASKS = new long[2 * (BYTES_MAX + 1)];

    static {
        for (int length = 0; length <= BYTES_MAX; length++) {
            MASKS[2 * length] = length >= Long.BYTES ? -1 : (1L << (Byte.SIZE * length)) - 1;
            MASKS[2 * length + 1] = (1L << (Byte.SIZE * Math.max(0, length - Long.BYTES))) - 1;
        }
    }

    private final long[] keys = new long[2 << SLOT_BITS];
    private final @Nullable UTF8String[] strings = new UTF8String[1 << SLOT_BITS];
    private int misses;

    /** The string at an address. Null means that the strings repeat too little for this to be worth asking again. */
    @Nullable
    UTF8String find(long address, int length) {
        long low = Platform.getLong(null, address) & MASKS[2 * length];
        long high = (Platform.getLong(null, address + Long.BYTES) & MASKS[2 * length + 1])
                | ((long) length << (Long.SIZE - Byte.SIZE));
        int slot = (int) (((low * MIX + high) * MIX) >>> (Long.SIZE - SLOT_BITS));
        for (int probe = 0; probe < PROBES_MAX; probe++) {
            UTF8String known = strings[slot];
            if (known == null) {
                break;
            } else if (keys[2 * slot] == low && keys[2 * slot + 1] == high) {
                return known;
            }
            slot = (slot + 1) % strings.length;
        }
        if (++misses > DISTINCT_MAX) {
            return null;
        }
        UTF8String string = UTF8String.fromAddress(null, address, length).copy();
        keys[2 * slot] = low;
        keys[2 * slot + 1] = high;
        strings[slot] = string;
        return string;
    }
}
