package dev.sarissa.internal.lance.page;

import static dev.sarissa.internal.lance.page.FastLanes.BLOCK_VALUES;

import dev.sarissa.internal.object.MalformedException;
import java.util.Arrays;

/** An encoding of a chunk's integers, which are values, dictionary indexes or the marks of nulls. */
sealed interface Numbers {
    /** The size of each once it is decoded. */
    int bits();

    /** How many of a chunk's buffers it takes. */
    default int buffers() {
        return 1;
    }

    /** Decodes all of them. {@code out} has room up to the next multiple of 1,024. */
    void decode(Chunk.Part in, long[] out);

    /** An encoding in which one integer is found without the others. */
    sealed interface Seekable extends Numbers {
        long get(Chunk.Part in, int index);

        @Override
        default void decode(Chunk.Part in, long[] out) {
            for (int i = 0; i < in.count(); i++) {
                out[i] = get(in, i);
            }
        }
    }

    /** Integers as they are. */
    record Flat(int bits) implements Seekable {
        @Override
        public long get(Chunk.Part in, int index) {
            in.require(((index + 1L) * bits + Byte.SIZE - 1) / Byte.SIZE);
            return bits == 1
                    ? in.bytes()[in.start() + index / Byte.SIZE] >>> (index % Byte.SIZE) & 1
                    : Words.get(in.bytes(), in.start() + index * (bits / Byte.SIZE), bits / Byte.SIZE);
        }
    }

    /** One packed block, after a word that gives its bits for each integer. */
    record Packed(int bits) implements Seekable {
        @Override
        public long get(Chunk.Part in, int index) {
            return FastLanes.get(in.bytes(), in.start() + bits / Byte.SIZE, bits, packedBits(in), index);
        }

        @Override
        public void decode(Chunk.Part in, long[] out) {
            FastLanes.unpack(in.bytes(), in.start() + bits / Byte.SIZE, bits, packedBits(in), out, 0);
        }

        private int packedBits(Chunk.Part in) {
            in.require(bits / Byte.SIZE);
            int packedBits = Words.getInt(in.bytes(), in.start(), bits / Byte.SIZE);
            if (packedBits > bits
                    || in.count() > BLOCK_VALUES
                    || in.size() != bits / Byte.SIZE + FastLanes.blockBytes(packedBits)) {
                throw new MalformedException("a packed block has the wrong size");
            }
            return packedBits;
        }
    }

    /** Blocks that are all packed to one size. A last one that is not full may be left unpacked. */
    record PackedAlike(int bits, int packedBits) implements Seekable {
        @Override
        public long get(Chunk.Part in, int index) {
            int width = bits / Byte.SIZE;
            int before = index / BLOCK_VALUES * FastLanes.blockBytes(packedBits);
            boolean isLast = index / BLOCK_VALUES == in.count() / BLOCK_VALUES;
            if (isLast && in.size() - before == in.count() % BLOCK_VALUES * width) {
                return Words.get(in.bytes(), in.start() + before + index % BLOCK_VALUES * width, width);
            }
            in.require(before + FastLanes.blockBytes(packedBits));
            return FastLanes.get(in.bytes(), in.start() + before, bits, packedBits, index % BLOCK_VALUES);
        }

        @Override
        public void decode(Chunk.Part in, long[] out) {
            int blocks = in.count() / BLOCK_VALUES;
            in.require((long) blocks * FastLanes.blockBytes(packedBits));
            for (int block = 0; block < blocks; block++) {
                int start = in.start() + block * FastLanes.blockBytes(packedBits);
                FastLanes.unpack(in.bytes(), start, bits, packedBits, out, block * BLOCK_VALUES);
            }
            for (int i = blocks * BLOCK_VALUES; i < in.count(); i++) {
                out[i] = get(in, i);
            }
        }
    }

    /** The value of each run, and in a second buffer its length as a byte. */
    record Runs(int bits) implements Numbers {
        @Override
        public int buffers() {
            return 2;
        }

        @Override
        public void decode(Chunk.Part in, long[] out) {
            int width = bits / Byte.SIZE;
            int lengths = in.start() + Chunk.padded(in.size());
            int runs = Math.min(in.size() / width, in.nextSize());
            int at = 0;
            for (int run = 0; run < runs && at < in.count(); run++) {
                int end = Math.min(in.count(), at + Byte.toUnsignedInt(in.bytes()[lengths + run]));
                Arrays.fill(out, at, end, Words.get(in.bytes(), in.start() + run * width, width));
                at = end;
            }
            if (at != in.count()) {
                throw new MalformedException("a chunk's runs are too short");
            }
        }
    }
}
