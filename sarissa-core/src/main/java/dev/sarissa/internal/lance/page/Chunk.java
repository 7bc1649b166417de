package dev.sarissa.internal.lance.page;

import dev.sarissa.internal.object.MalformedException;

/** The chunk of a {@link ChunkedPage} that a read is in. It keeps what it has decoded, for the next rows of the read. */
final class Chunk {
    private static final int ALIGNMENT = 8;

    /** Up to this many integers of a chunk are found one by one. After that, all are decoded. */
    private static final int SEEKS_MAX = 128;

    private final Part levels = new Part();
    private final Part values = new Part();

    /** The size of a buffer with what follows it, up to the next. */
    static int padded(int size) {
        return (size + ALIGNMENT - 1) & -ALIGNMENT;
    }

    /** A chunk starts with its count of levels, and then the size of each of its buffers. */
    void enter(byte[] bytes, int start, int size, int count, boolean hasLevels, int valueBuffers) {
        int sizes = start + Short.BYTES;
        int at = start + padded(Short.BYTES * (1 + (hasLevels ? 1 : 0) + valueBuffers));
        if (hasLevels) {
            if (Words.getInt(bytes, start, Short.BYTES) != count) {
                throw new MalformedException("a chunk does not mark each of its values");
            }
            levels.point(bytes, at, Words.getInt(bytes, sizes, Short.BYTES), count);
            at += padded(levels.size());
            sizes += Short.BYTES;
        }
        values.point(bytes, at, Words.getInt(bytes, sizes, Short.BYTES), count);
        values.nextSize = valueBuffers > 1 ? Words.getInt(bytes, sizes + Short.BYTES, Short.BYTES) : 0;
        for (int buffer = 0; buffer < valueBuffers; buffer++) {
            at += padded(Words.getInt(bytes, sizes + buffer * Short.BYTES, Short.BYTES));
        }
        if (at - start > size) {
            throw new MalformedException("a chunk is smaller than its buffers");
        }
    }

    /** Lance's definition levels: 0 for a value, and 1 for a null. */
    Part levels() {
        return levels;
    }

    Part values() {
        return values;
    }

    /** One buffer of the chunk. */
    static final class Part {
        private byte[] bytes = {};
        private int start;
        private int size;
        private int nextSize;
        private int count;
        private long[] numbers = {};
        private int sought;
        private boolean decoded;

        private void point(byte[] content, int offset, int length, int items) {
            bytes = content;
            start = offset;
            size = length;
            count = items;
            sought = 0;
            decoded = false;
        }

        byte[] bytes() {
            return bytes;
        }

        int start() {
            return start;
        }

        int size() {
            return size;
        }

        /** The size of the buffer after it, if the values take two. */
        int nextSize() {
            return nextSize;
        }

        int count() {
            return count;
        }

        /** Refuses to go on unless it has this many bytes. What follows it belongs to other rows. */
        void require(long length) {
            if (length > size) {
                throw new MalformedException("a value lies outside its chunk");
            }
        }

        /** An array in which at least these of the buffer's integers are in their places. */
        long[] numbers(Numbers encoding, int from, int to) {
            if (decoded) {
                return numbers;
            }
            if (numbers.length < count) {
                numbers = new long[(count + FastLanes.BLOCK_VALUES - 1) & -FastLanes.BLOCK_VALUES];
            }
            sought += to - from;
            if (sought <= SEEKS_MAX && encoding instanceof Numbers.Seekable seekable) {
                for (int i = from; i < to; i++) {
                    numbers[i] = seekable.get(this, i);
                }
            } else {
                encoding.decode(this, numbers);
                decoded = true;
            }
            return numbers;
        }
    }
}
