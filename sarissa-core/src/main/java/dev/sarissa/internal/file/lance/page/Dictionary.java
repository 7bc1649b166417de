package dev.sarissa.internal.file.lance.page;

import dev.sarissa.internal.file.lance.decode.BufferSink;
import dev.sarissa.internal.file.lance.decode.Slice;
import dev.sarissa.internal.file.lance.decode.ValueShape;
import dev.sarissa.internal.file.lance.decode.ValueSink;
import dev.sarissa.internal.file.lance.decode.Words;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.function.IntUnaryOperator;
import org.apache.arrow.memory.util.MemoryUtil;

/** The distinct values of a {@link MiniBlockPage}, whose chunks then hold indexes of them. */
final class Dictionary {
    /** An item of up to this size is copied as two words, and the next one overwrites what is too much. */
    private static final int SHORT_BYTES = 2 * Long.BYTES;

    private final Block items;
    private final int count;
    private final long bytes;
    private final boolean varies;

    /** For each item that is short: its two words, and its length. That of any other is -1. */
    private final long[] shortWords;

    private final byte[] shortLengths;

    Dictionary(Block items, int count, ValueShape shape) {
        this.items = items;
        this.count = count;
        varies = shape.varies();
        Slice plain = null;
        IntUnaryOperator start = item -> 0;
        if (items instanceof Block.Varying varying) {
            bytes = (long) varying.offset(count) - varying.offset(0);
            plain = varying.symbols() == null ? varying.data() : null;
            start = varying::offset;
        } else {
            bytes = count * shape.fixedBytes();
            if (items instanceof Block.Fixed fixed
                    && shape.bits() > 1
                    && shape.sizes().isEmpty()) {
                plain = fixed.data().slice(0, bytes);
                start = item -> item * (int) shape.fixedBytes();
            }
        }
        shortLengths = new byte[plain == null ? 0 : count];
        shortWords = new long[2 * shortLengths.length];
        byte[] padded = new byte[SHORT_BYTES];
        for (int item = 0; plain != null && item < count; item++) {
            int offset = start.applyAsInt(item);
            Slice value = plain.slice(offset, (long) start.applyAsInt(item + 1) - offset);
            shortLengths[item] = (byte) (value.length() <= SHORT_BYTES ? value.length() : -1);
            System.arraycopy(value.bytes(), value.start(), padded, 0, Math.max(0, shortLengths[item]));
            shortWords[2 * item] = Words.getLong(padded, 0);
            shortWords[2 * item + 1] = Words.getLong(padded, Long.BYTES);
        }
    }

    long heldBytes() {
        return bytes + (long) count * Long.BYTES + shortLengths.length * (SHORT_BYTES + 1L);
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
        return item >= 0 && item < shortLengths.length && shortLengths[(int) item] >= 0;
    }

    /** Puts a run of short items, and returns where it stopped. */
    private int putShort(Slice indexes, int width, int from, int to, ValueSink out) {
        int[] ends = out.ends();
        int limit = Math.min(to - from, ends.length);
        BufferSink data = out.data();
        long start = data.reserveMemory(limit * SHORT_BYTES);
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
            MemoryUtil.putLong(start + at, shortWords[2 * (int) item]);
            MemoryUtil.putLong(start + at + Long.BYTES, shortWords[2 * (int) item + 1]);
            at += shortLengths[(int) item];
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
