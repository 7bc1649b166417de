package dev.sarissa.internal.file.lance.array;

import dev.sarissa.internal.file.lance.decode.BufferSink;
import dev.sarissa.internal.file.lance.decode.Slice;
import dev.sarissa.internal.file.lance.decode.Symbols;
import dev.sarissa.internal.file.lance.decode.Words;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An encoded array of a page, as one read sees it. The read takes all its runs of slots, which are not empty, in order
 * through {@link #locate}, then {@link #want}, then {@link #put}, and waits in between for what they asked for.
 */
interface EncodedArray {
    /** Asks for the index of a run. */
    default void locate(long from, long to) {}

    /** About what the values of a located run take, if their sizes vary. */
    default double varyingBytes(long from, long to) {
        return 0;
    }

    void want(long from, long to);

    void put(long from, long to, Output out);

    /** Scalars of whole bytes, side by side. */
    record Flat(PageBytes bytes, int width) implements EncodedArray {
        @Override
        public void want(long from, long to) {
            bytes.want(from * width, (to - from) * width);
        }

        @Override
        public void put(long from, long to, Output out) {
            bytes.put(from * width, (to - from) * width, out.values().data());
            out.values().endScalars(Words.size(to - from));
        }
    }

    /** Booleans, or validity. */
    record Bits(PageBytes bytes) implements EncodedArray {
        @Override
        public void want(long from, long to) {
            bytes.want(from / Byte.SIZE, length(from, to));
        }

        @Override
        public void put(long from, long to, Output out) {
            out.values().putScalars(slice(from, to), from % Byte.SIZE, to - from);
        }

        Slice slice(long from, long to) {
            return bytes.slice(from / Byte.SIZE, length(from, to));
        }

        private static long length(long from, long to) {
            return (to + Byte.SIZE - 1) / Byte.SIZE - from / Byte.SIZE;
        }
    }

    /** One field of a packed struct, which is {@code width} bytes at {@code start} of each. */
    record PackedField(PageBytes bytes, long structBytes, long start, long width, int scalars) implements EncodedArray {
        @Override
        public void want(long from, long to) {
            bytes.want(Math.multiplyExact(from, structBytes), Math.multiplyExact(to - from, structBytes));
        }

        @Override
        public void put(long from, long to, Output out) {
            for (long row = from; row < to; row++) {
                bytes.put(row * structBytes + start, width, out.values().data());
                out.values().endScalars(scalars);
            }
        }
    }

    /** Slots that are all null. */
    record Nulls(int depth) implements EncodedArray {
        @Override
        public void want(long from, long to) {}

        @Override
        public void put(long from, long to, Output out) {
            out.putNulls(depth, to - from);
        }
    }

    /** Values with a bitmap of those that are not null. */
    record SomeNulls(Bits validity, EncodedArray values, int depth) implements EncodedArray {
        @Override
        public void locate(long from, long to) {
            values.locate(from, to);
        }

        @Override
        public double varyingBytes(long from, long to) {
            return values.varyingBytes(from, to);
        }

        @Override
        public void want(long from, long to) {
            validity.want(from, to);
            values.want(from, to);
        }

        @Override
        public void put(long from, long to, Output out) {
            out.markNulls(depth, validity.slice(from, to), (int) (from % Byte.SIZE), to - from);
            values.put(from, to, out);
        }
    }

    /** Fixed-size lists. */
    record Vectors(EncodedArray items, int size) implements EncodedArray {
        @Override
        public void locate(long from, long to) {
            items.locate(from * size, to * size);
        }

        @Override
        public void want(long from, long to) {
            items.want(from * size, to * size);
        }

        @Override
        public void put(long from, long to, Output out) {
            items.put(from * size, to * size, out);
        }
    }

    /** Values whose sizes vary, perhaps each compressed with symbols. */
    record Binary(Ends ends, PageBytes bytes, @Nullable Symbols symbols, double expansion) implements EncodedArray {
        @Override
        public void locate(long from, long to) {
            ends.want(from, to);
        }

        @Override
        public double varyingBytes(long from, long to) {
            return expansion * (double) ends.length(from, to);
        }

        @Override
        public void want(long from, long to) {
            bytes.want(ends.start(from), ends.length(from, to));
        }

        @Override
        public void put(long from, long to, Output out) {
            BufferSink data = out.values().data();
            long first = ends.start(from);
            long shift = data.size() - first;
            long start = first;
            for (long row = from; row < to; row++) {
                long stored = ends.stored(row);
                long end = ends.end(stored, start);
                if (symbols != null) {
                    Slice codes = bytes.slice(start, end - start);
                    symbols.expand(codes.bytes(), codes.start(), codes.start() + codes.length(), data);
                }
                out.endValue(symbols == null ? shift + end : data.size(), ends.isNull(stored));
                start = end;
            }
            if (symbols == null) {
                bytes.put(first, start - first, data);
            }
        }
    }

    /** Values of a type whose sizes vary, which here are all the same. */
    record EvenBinary(PageBytes bytes, int width) implements EncodedArray {
        @Override
        public double varyingBytes(long from, long to) {
            return (double) (to - from) * width;
        }

        @Override
        public void want(long from, long to) {
            bytes.want(from * width, (to - from) * width);
        }

        @Override
        public void put(long from, long to, Output out) {
            for (long row = from; row < to; row++) {
                bytes.put(row * width, width, out.values().data());
                out.values().endValue();
            }
        }
    }

    /**
     * Indices of items.
     *
     * @param firstIndex that of the first item. Where it is 1, the index 0 is a null
     * @param buffers all that the items lie in
     */
    record Dictionary(Flat indices, int firstIndex, EncodedArray items, long size, List<PageBytes> buffers, int depth)
            implements EncodedArray {
        @Override
        public void locate(long from, long to) {
            buffers.forEach(buffer -> buffer.want(0, 0));
        }

        @Override
        public double varyingBytes(long from, long to) {
            return size == 0 ? 0 : items.varyingBytes(0, size) / (double) size * (double) (to - from);
        }

        @Override
        public void want(long from, long to) {
            indices.want(from, to);
        }

        @Override
        public void put(long from, long to, Output out) {
            for (long row = from; row < to; row++) {
                long index = indices.bytes().word(row * indices.width(), indices.width());
                if (index < 0 || index - firstIndex >= size) {
                    throw new MalformedException("an index lies outside its dictionary");
                }
                if (index < firstIndex) {
                    out.putNulls(depth, 1);
                } else {
                    items.put(index - firstIndex, index - firstIndex + 1, out);
                }
            }
        }
    }

    /** The position and size of values that lie anywhere in the file. With no size, the position 1 is a null. */
    record Blobs(PageBytes descriptions, PageBytes file) implements EncodedArray {
        static final int DESCRIPTION_BYTES = 2 * Long.BYTES;

        @Override
        public void locate(long from, long to) {
            descriptions.want(from * DESCRIPTION_BYTES, (to - from) * DESCRIPTION_BYTES);
        }

        private long position(long row) {
            return descriptions.word(row * DESCRIPTION_BYTES, Long.BYTES);
        }

        private long size(long row) {
            long size = descriptions.word(row * DESCRIPTION_BYTES + Long.BYTES, Long.BYTES);
            file.require(position(row), size);
            return size;
        }

        @Override
        public double varyingBytes(long from, long to) {
            double bytes = 0;
            for (long row = from; row < to; row++) {
                bytes += (double) size(row);
            }
            return bytes;
        }

        @Override
        public void want(long from, long to) {
            for (long row = from; row < to; row++) {
                file.want(position(row), size(row));
            }
        }

        @Override
        public void put(long from, long to, Output out) {
            BufferSink data = out.values().data();
            for (long row = from; row < to; row++) {
                file.put(position(row), size(row), data);
                out.endValue(data.size(), size(row) == 0 && position(row) == 1);
            }
        }
    }
}
