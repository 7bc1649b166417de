package dev.sarissa.internal.filter;

import net.jpountz.xxhash.XXHash64;
import net.jpountz.xxhash.XXHashFactory;

/** The XXH64 hash with seed 0, which Parquet's bloom filters use too. */
final class XxHash64 {
    private static final long PRIME_1 = 0x9E3779B185EBCA87L;
    private static final long PRIME_2 = 0xC2B2AE3D27D4EB4FL;
    private static final long PRIME_3 = 0x165667B19E3779F9L;
    private static final long PRIME_4 = 0x85EBCA77C2B2AE63L;
    private static final long PRIME_5 = 0x27D4EB2F165667C5L;

    private XxHash64() {}

    /** The hash of a number's eight bytes in little-endian order, for which the library would need an array. */
    static long of(long value) {
        long word = Long.rotateLeft(value * PRIME_2, 31) * PRIME_1;
        long hash = Long.rotateLeft((PRIME_5 + Long.BYTES) ^ word, 27) * PRIME_1 + PRIME_4;
        hash = (hash ^ hash >>> 33) * PRIME_2;
        hash = (hash ^ hash >>> 29) * PRIME_3;
        return hash ^ hash >>> 32;
    }

    /** The hash of an array's first bytes. */
    static long of(byte[] bytes, int length) {
        return Library.HASH.hash(bytes, 0, length, 0);
    }

    /** A filter on numbers is spared loading it. */
    private static final class Library {
        static final XXHash64 HASH = XXHashFactory.fastestJavaInstance().hash64();
    }
}
