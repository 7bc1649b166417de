package dev.sarissa.internal.file.lance.array;

import dev.sarissa.internal.file.lance.decode.FastLanes;
import dev.sarissa.internal.file.lance.decode.Slice;
import dev.sarissa.internal.file.lance.decode.Words;

/** Turns a buffer of packed integers into whole words. A packed value has from 1 to {@code wordBits} bits. */
final class BitPacking {
    private BitPacking() {}

    /** The values follow each other bit by bit, from the lowest. The highest bit of a signed one is its sign. */
    static Slice unpackStream(Slice packed, int packedBits, int wordBits, boolean isSigned) {
        int width = wordBits / Byte.SIZE;
        long count = (long) packed.length() * Byte.SIZE / packedBits;
        byte[] words = new byte[Words.size(count * width)];
        byte[] padded = new byte[Words.size(packed.length() + 2L * Long.BYTES)];
        System.arraycopy(packed.bytes(), packed.start(), padded, 0, packed.length());
        int spare = Long.SIZE - packedBits;
        for (int i = 0; i < count; i++) {
            long bit = (long) i * packedBits;
            int at = (int) (bit / Byte.SIZE);
            int shift = (int) (bit % Byte.SIZE);
            long rest = shift == 0 ? 0 : Words.getLong(padded, at + Long.BYTES) << (Long.SIZE - shift);
            long raised = (Words.getLong(padded, at) >>> shift | rest) << spare;
            Words.set(words, i * width, width, isSigned ? raised >> spare : raised >>> spare);
        }
        return Slice.of(words);
    }

    static Slice unpackLanes(Slice packed, int packedBits, int wordBits) {
        long blocks = packed.length() / FastLanes.blockBytes(packedBits);
        Slice words = Slice.of(new byte[Words.size(blocks * FastLanes.blockBytes(wordBits))]);
        for (long block = 0; block < blocks; block++) {
            FastLanes.unpack(
                    packed.from(block * FastLanes.blockBytes(packedBits)),
                    packedBits,
                    wordBits,
                    words.from(block * FastLanes.blockBytes(wordBits)));
        }
        return words;
    }
}
