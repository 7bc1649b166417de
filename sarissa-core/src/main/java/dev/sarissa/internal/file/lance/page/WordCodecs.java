package dev.sarissa.internal.file.lance.page;

import dev.sarissa.internal.file.lance.decode.FastLanes;
import dev.sarissa.internal.file.lance.decode.Scratch;
import dev.sarissa.internal.file.lance.decode.Slice;
import dev.sarissa.internal.file.lance.decode.Words;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.Iterator;

/** The codecs of integers, and of other values of 1, 2, 4 or 8 bytes. */
final class WordCodecs {
    private static final int BLOCK = FastLanes.BLOCK_VALUES;

    /** A chunk records its count of levels modulo this. */
    private static final int LEVELS_WRAP = 1 << Short.SIZE;

    private WordCodecs() {}

    private static Slice room(int count, int bits, Scratch scratch) {
        return scratch.take((count + BLOCK - 1L) / BLOCK * FastLanes.blockBytes(bits));
    }

    /** Packed blocks, each after a word that gives its bits for each integer. */
    record InlineBitpacking(int bits) implements Codec {
        @Override
        public Block decode(Iterator<Slice> buffers, int count, Scratch scratch) {
            Slice rest = Codec.next(buffers);
            int width = bits / Byte.SIZE;
            rest.require(0, (long) count / BLOCK * width);
            Slice words = room(count, bits, scratch);
            for (int first = 0; first < count; first += BLOCK) {
                long packedBits = rest.word(0, width);
                if (packedBits < 0 || packedBits > bits) {
                    throw new MalformedException("a packed block has the wrong size");
                }
                FastLanes.unpack(rest.from(width), (int) packedBits, bits, words.from((long) first * width));
                rest = rest.from(width + (long) FastLanes.blockBytes((int) packedBits));
            }
            if (count > 0 && rest.length() > 0) {
                throw new MalformedException("a packed block has the wrong size");
            }
            return new Block.Fixed(words);
        }
    }

    /** Blocks that are all packed to one size. A last one that is not full is left unpacked if that is no larger. */
    record OutOfLineBitpacking(int bits, int packedBits) implements Codec {
        @Override
        public Block decode(Iterator<Slice> buffers, int count, Scratch scratch) {
            Slice packed = Codec.next(buffers);
            if (!fits(packed, count)) {
                throw new MalformedException("packed blocks have the wrong size");
            }
            Slice words = room(count, bits, scratch);
            for (int first = 0; first < count; first += BLOCK) {
                Slice block = packed.from((long) first / BLOCK * FastLanes.blockBytes(packedBits));
                Slice target = words.from((long) first * (bits / Byte.SIZE));
                if (count - first < BLOCK && block.length() == (count - first) * (bits / Byte.SIZE)) {
                    System.arraycopy(block.bytes(), block.start(), target.bytes(), target.start(), block.length());
                } else {
                    FastLanes.unpack(block, packedBits, bits, target);
                }
            }
            return new Block.Fixed(words);
        }

        private boolean fits(Slice packed, long count) {
            long rest = packed.length() - count / BLOCK * FastLanes.blockBytes(packedBits);
            return rest == count % BLOCK * (bits / Byte.SIZE)
                    || (count % BLOCK > 0 && rest == FastLanes.blockBytes(packedBits));
        }

        @Override
        public long count(Slice buffer, int lowBits) {
            if (packedBits == 0) {
                return -1;
            }
            long count = lowBits;
            while (!fits(buffer, count) && count * packedBits / Byte.SIZE < buffer.length()) {
                count += LEVELS_WRAP;
            }
            return count;
        }
    }

    /**
     * The value of each run, and then the length of each.
     *
     * @param isJoined whether both are in one buffer, after the size of the first as 8 bytes
     */
    record RunLength(int bits, int lengthBits, boolean isJoined) implements Codec {
        @Override
        public Block decode(Iterator<Slice> buffers, int count, Scratch scratch) {
            Slice first = Codec.next(buffers);
            Slice values = isJoined ? values(first) : first;
            Slice lengths = isJoined ? lengths(first) : Codec.next(buffers);
            if (total(lengths) < count) {
                throw new MalformedException("the runs of a buffer are too short");
            }
            int width = bits / Byte.SIZE;
            int lengthWidth = lengthBits / Byte.SIZE;
            long eachWord = Long.divideUnsigned(-1, -1L >>> (Long.SIZE - bits));
            // A run is written a long at a time. The next one overwrites what is too much.
            Slice words = scratch.take((long) count * width + Long.BYTES);
            int at = words.start();
            int end = at + count * width;
            for (long run = 0; at < end; run++) {
                long repeated = values.word(run * width, width) * eachWord;
                int stop = (int) Math.min(end, at + lengths.word(run * lengthWidth, lengthWidth) * width);
                for (; at < stop; at += Long.BYTES) {
                    Words.setLong(words.bytes(), at, repeated);
                }
                at = stop;
            }
            return new Block.Fixed(words);
        }

        @Override
        public long count(Slice buffer, int lowBits) {
            return total(lengths(buffer));
        }

        private long total(Slice lengths) {
            long total = 0;
            for (int at = 0; at < lengths.length(); at += lengthBits / Byte.SIZE) {
                total += lengths.word(at, lengthBits / Byte.SIZE);
            }
            return total;
        }

        private static Slice values(Slice joined) {
            return joined.length() == 0 ? joined : joined.slice(Long.BYTES, joined.word(0, Long.BYTES));
        }

        private static Slice lengths(Slice joined) {
            return joined.length() == 0
                    ? joined
                    : joined.from(Long.BYTES + (long) values(joined).length());
        }
    }

    /** The first byte of each value, then the second byte of each, and so on. */
    record ByteStreamSplit(int bits) implements Codec {
        @Override
        public Block decode(Iterator<Slice> buffers, int count, Scratch scratch) {
            int width = bits / Byte.SIZE;
            Slice streams = Codec.next(buffers).slice(0, (long) count * width);
            Slice words = scratch.take(streams.length());
            for (int stream = 0; stream < width; stream++) {
                int from = streams.start() + stream * count;
                for (int i = 0; i < count; i++) {
                    words.bytes()[words.start() + i * width + stream] = streams.bytes()[from + i];
                }
            }
            return new Block.Fixed(words);
        }
    }
}
