package dev.sarissa.internal.scan;

/**
 * A seeded shuffle of the numbers below {@code size} that takes no memory: a Feistel network over the next power of
 * four, applied again until its result is in range. Users rely on a seed for the same rows, so it must not change.
 */
record Permutation(long size, long seed) {
    private static final int ROUNDS = 8;

    /** With narrower halves, some orders of a few rows would be much likelier than others. */
    private static final int HALF_BITS_MIN = 4;

    static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;

    /** The number at an index below {@code size}. */
    long at(long index) {
        int halfBits = Math.max(HALF_BITS_MIN, (Long.SIZE - Long.numberOfLeadingZeros(size - 1) + 1) / 2);
        long mask = (1L << halfBits) - 1;
        long key = mix(seed);
        long value = index;
        do {
            long left = value >>> halfBits;
            long right = value & mask;
            for (int round = 1; round <= ROUNDS; round++) {
                long mixed = left ^ (mix(mix(key + round * GOLDEN_RATIO) + right) & mask);
                left = right;
                right = mixed;
            }
            value = left << halfBits | right;
        } while (Long.compareUnsigned(value, size) >= 0);
        return value;
    }

    /** The finalizer of SplitMix64. */
    static long mix(long value) {
        long mixed = (value ^ value >>> 30) * 0xbf58476d1ce4e5b9L;
        mixed = (mixed ^ mixed >>> 27) * 0x94d049bb133111ebL;
        return mixed ^ mixed >>> 31;
    }
}
