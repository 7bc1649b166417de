package dev.sarissa.internal.file.lance.decode;

import java.util.Arrays;

/**
 * Unpacks blocks of 1,024 integers in the FastLanes layout. A block is a table with a row for each bit of a word, and
 * each of its columns, a lane, is packed by itself. The words of all lanes are interleaved, so one operation on a long
 * serves as many lanes as it holds words.
 */
public final class FastLanes {
    public static final int BLOCK_VALUES = 1024;

    private static final int ROW_BYTES = BLOCK_VALUES / Byte.SIZE;

    /** The order of each run of 16 values within 128. */
    private static final int[] ORDER = {0, 4, 2, 6, 1, 5, 3, 7};

    private FastLanes() {}

    public static int blockBytes(int packedBits) {
        return packedBits * ROW_BYTES;
    }

    /** Unpacks the block at the start of one slice into words of {@code wordBits} at the start of another. */
    public static void unpack(Slice packed, int packedBits, int wordBits, Slice words) {
        packed.require(0, blockBytes(packedBits));
        words.require(0, blockBytes(wordBits));
        byte[] in = packed.bytes();
        byte[] out = words.bytes();
        if (packedBits == 0) {
            Arrays.fill(out, words.start(), words.start() + blockBytes(wordBits), (byte) 0);
            return;
        }
        long eachWord = Long.divideUnsigned(-1, mask(wordBits));
        for (int row = 0; row < wordBits; row++) {
            int bit = row * packedBits;
            int shift = bit & (wordBits - 1);
            int from = packed.start() + (bit >>> Integer.numberOfTrailingZeros(wordBits)) * ROW_BYTES;
            int to = words.start() + (ORDER[row >>> 3] * 16 + (row & 7) * 128) * (wordBits / Byte.SIZE);
            int lowBits = Math.min(packedBits, wordBits - shift);
            long low = mask(lowBits) * eachWord;
            if (lowBits == packedBits) {
                for (int i = 0; i < ROW_BYTES; i += Long.BYTES) {
                    Words.setLong(out, to + i, Words.getLong(in, from + i) >>> shift & low);
                }
            } else {
                long high = mask(packedBits - lowBits) * eachWord;
                for (int i = 0; i < ROW_BYTES; i += Long.BYTES) {
                    long rest = Words.getLong(in, from + ROW_BYTES + i) & high;
                    Words.setLong(out, to + i, (Words.getLong(in, from + i) >>> shift & low) | rest << lowBits);
                }
            }
        }
    }

    private static long mask(int bits) {
        return -1L >>> (Long.SIZE - bits);
    }
}
