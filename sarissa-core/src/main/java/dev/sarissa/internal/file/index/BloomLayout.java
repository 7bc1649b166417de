package dev.sarissa.internal.file.index;

import dev.sarissa.internal.metadata.model.IndexFile;
import dev.sarissa.internal.storage.object.Envelope;

/**
 * Where things are in one part of a bloom index. Each zone has a split-block filter with the same number of blocks, so
 * a value falls in the same block of them all. Those blocks lie together as a stripe with a checksum of its own, and
 * one short read tests a value against every zone.
 */
record BloomLayout(int zones, int blocks) {
    static final int WORDS_PER_BLOCK = 8;
    static final int BLOCK_BYTES = WORDS_PER_BLOCK * Integer.BYTES;

    /** A stripe starts with the magic number and the format version, so that it can be checked by itself. */
    static final int HEADER_BYTES = 2 * Integer.BYTES;

    /** "SRSF", little-endian. */
    static final int MAGIC = 0x46535253;

    static final int FORMAT_VERSION = 1;

    /** About one zone in 5,000 then admits a value that it does not hold. */
    private static final int BYTES_PER_ROW = 3;

    private static final int[] SALTS = {
        0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31
    };

    static BloomLayout of(int fileRows, int part) {
        return new BloomLayout(
                IndexFile.zones(fileRows, part),
                blocksFor(Math.min(IndexFile.ZONE_ROWS, fileRows - part * IndexFile.PART_ROWS)));
    }

    /** The blocks of each filter in a part whose first zone has this many rows. */
    static int blocksFor(int zoneRows) {
        return (zoneRows * BYTES_PER_ROW + BLOCK_BYTES - 1) / BLOCK_BYTES;
    }

    static int block(long hash, int blocks) {
        return (int) (((hash >>> Integer.SIZE) * blocks) >>> Integer.SIZE);
    }

    /** The one bit that a value sets in a word of its block. */
    static int bit(long hash, int word) {
        return 1 << (((int) hash * SALTS[word]) >>> 27);
    }

    int stripeBytes() {
        return HEADER_BYTES + zones * BLOCK_BYTES + Integer.BYTES;
    }

    int bytes() {
        return blocks * stripeBytes();
    }

    /** The checksum of the stripe that starts at {@code start}. It covers the stripe's place, too. */
    int checksum(String path, int block, byte[] bytes, int start) {
        return Envelope.checksum(path + "#" + block, bytes, start, stripeBytes() - Integer.BYTES);
    }
}
