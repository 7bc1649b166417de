package dev.sarissa.internal.file.lance.page;

import dev.sarissa.internal.file.lance.decode.BufferSink;
import dev.sarissa.internal.file.lance.decode.Slice;
import dev.sarissa.internal.file.lance.decode.ValueShape;
import dev.sarissa.internal.file.lance.decode.ValueSink;
import dev.sarissa.internal.file.lance.decode.Words;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import org.apache.arrow.memory.util.MemoryUtil;

/** The distinct values of a {@link MiniBlockPage}, whose chunks then hold indexes of them. */
final class Dictionary {
    /** An item of up to this size is copied in whole words, and the next one overwrites what is too much. */
    private static final int SHORT_BYTES_MAX = 64;

    /** So much is copied whatever an item's size, since a branch on that would often be mispredicted. */
    private static final int FIRST_BYTES = 2 * Long.BYTES;

    private final Block items;
    private final int count;
    private final long bytes;
    private final boolean varies;

    /** The items' plain bytes with some to spare, and where each starts. It has none if they are mostly long. */
    private final byte[] padded;

    private final int[] starts;

    Dictionary(Block items, int count, ValueShape shape) {
        this.items = items;
        this.count = count;
        varies = shape.varies();
        Slice plain = null;
        IntUnaryOperator start = item -> 0;
        if (items instanceof Block.Varying varying) {
            int first = varying.offset(0);
            bytes = (long) varying.offset(count) - first;
            plain = varying.symbols() == null ? varying.data().slice(first, bytes) : null;
            start = item -> varying.offset(item) - first;
            for (int item = 0; item < count; item++) {
                if (varying.offset(item + 1) < varying.offset(item)) {
                    throw new MalformedException("the offsets of a buffer are out of order");
                }
            }
        } else {
            bytes = count * shape.fixedBytes();
            if (items instanceof Block.Fixed fixed
                    && shape.bits() > 1
                    && shape.sizes().isEmpty()) {
                plain = fixed.data().slice(0, bytes);
                start = item -> item * (int) shape.fixedBytes();
            }
        }
        if (plain == null || meanBytes() > SHORT_BYTES_MAX) {
            padded = new byte[0];
            starts = new int[1];
            return;
        }
        padded = new byte[Words.size(bytes + FIRST_BYTES)];
        System.arraycopy(plain.bytes(), plain.start(), padded, 0, plain.length());
        starts = new int[count + 1];
        Arrays.setAll(starts, start);
    }

    long heldBytes() {
        return bytes + (long) count * Long.BYTES + padded.length + (long) starts.length * Integer.BYTES;
    }

    double meanBytes() {
        return (double) bytes / Math.max(1, count);
    }

    /** Puts the items that some of these indexes name. The nesting has their levels already. */
    void put(Slice indexes, int width, int from, int to, Nesting nesting, ValueSink out) {
        indexes.require(0, (long) to * width);
        for (int next = from; next < to; ) {
            long item = Words.get(indexes.bytes(), indexes.start() + next * width, width);
            if (isShort(item)) {
                next = putShort(indexes, width, next, to, out);
                continue;
            }
            // The index under a null may be anything, and its item may be large.
            if (nesting.isNull(out.count())) {
                out.putBlanks(out.shape().scalars());
            } else if (item >= 0 && item < count) {
                items.put((int) item, (int) item + 1, out);
            } else {
                throw new MalformedException("a dictionary lacks an item");
            }
            next++;
        }
    }

    private boolean isShort(long item) {
        return item >= 0 && item < starts.length - 1 && starts[(int) item + 1] - starts[(int) item] <= SHORT_BYTES_MAX;
    }

    /** Puts a run of short items, and returns where it stopped. */
    private int putShort(Slice indexes, int width, int from, int to, ValueSink out) {
        int[] ends = out.ends();
        int limit = Math.min(to - from, ends.length);
        BufferSink data = out.data();
        long start = data.reserveMemory(limit * SHORT_BYTES_MAX);
        long shift = data.size();
        int at = 0;
        byte[] words = indexes.bytes();
        int first = indexes.start() + from * width;
        int done = 0;
        for (; done < limit; done++) {
            long item = Words.get(words, first + done * width, width);
            if (!isShort(item)) {
                break;
            }
            int offset = starts[(int) item];
            int length = starts[(int) item + 1] - offset;
            MemoryUtil.putLong(start + at, Words.getLong(padded, offset));
            MemoryUtil.putLong(start + at + Long.BYTES, Words.getLong(padded, offset + Long.BYTES));
            for (int copied = FIRST_BYTES; copied < length; copied += Long.BYTES) {
                MemoryUtil.putLong(start + at + copied, Words.getLong(padded, offset + copied));
            }
            at += length;
            ends[done] = at;
        }
        data.advanceMemoryTo(start + at);
        if (varies) {
            out.endValuesAt(ends, done, shift);
        } else {
            out.endScalars(done);
        }
        return from + done;
    }
}
