package dev.sarissa.internal.lance.page;

import java.util.Arrays;

/**
 * Unpacks blocks of 1,024 integers in the FastLanes layout. A block is a table with a row for each bit of a word, and
 * each of its columns, a lane, is packed by itself. The words of all lanes are interleaved.
 */
final class FastLanes {
    static final int BLOCK_VALUES = 1024;

    /** The order of each run of 16 values within 128. It is its own inverse. */
    private static final int[] ORDER = {0, 4, 2, 6, 1, 5, 3, 7};

    private FastLanes() {}

    static int blockBytes(int packedBits) {
        return packedBits * (BLOCK_VALUES / Byte.SIZE);
    }

    static long get(byte[] bytes, int start, int wordBits, int packedBits, int index) {
        if (packedBits == 0) {
            return 0;
        }
        int wordShift = Integer.numberOfTrailingZeros(wordBits);
        int lane = index & ((BLOCK_VALUES >>> wordShift) - 1);
        int bit = (ORDER[((index & 127) - lane) >>> 4] * 8 + (index >>> 7)) * packedBits;
        int shift = bit & (wordBits - 1);
        int width = wordBits / Byte.SIZE;
        int at = start + blockBytes(bit >>> wordShift) + lane * width;
        long value = Words.get(bytes, at, width) >>> shift;
        if (shift + packedBits > wordBits) {
            value |= Words.get(bytes, at + blockBytes(1), width) << (wordBits - shift);
        }
        return value & mask(packedBits);
    }

    /** Writes a whole block to {@code out}, from {@code first} on. */
    static void unpack(byte[] bytes, int start, int wordBits, int packedBits, long[] out, int first) {
        if (packedBits == 0) {
            Arrays.fill(out, first, first + BLOCK_VALUES, 0);
            return;
        }
        int width = wordBits / Byte.SIZE;
        int lanes = BLOCK_VALUES / wordBits;
        long mask = mask(packedBits);
        for (int row = 0; row < wordBits; row++) {
            int shift = row * packedBits % wordBits;
            int low = start + blockBytes(row * packedBits / wordBits);
            int to = first + ORDER[row / 8] * 16 + row % 8 * 128;
            if (shift + packedBits > wordBits) {
                int high = low + blockBytes(1);
                for (int lane = 0; lane < lanes; lane++) {
                    out[to + lane] = (Words.get(bytes, low + lane * width, width) >>> shift
                                    | Words.get(bytes, high + lane * width, width) << (wordBits - shift))
                            & mask;
                }
            } else {
                for (int lane = 0; lane < lanes; lane++) {
                    out[to + lane] = Words.get(bytes, low + lane * width, width) >>> shift & mask;
                }
            }
        }
    }

    private static long mask(int bits) {
        return -1L >>> (Long.SIZE - bits);
    }
}
