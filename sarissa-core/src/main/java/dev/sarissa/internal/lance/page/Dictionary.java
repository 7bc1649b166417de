package dev.sarissa.internal.lance.page;

import dev.sarissa.internal.lance.decode.BufferSink;
import dev.sarissa.internal.lance.decode.Slice;
import dev.sarissa.internal.lance.decode.ValueShape;
import dev.sarissa.internal.lance.decode.ValueSink;
import dev.sarissa.internal.lance.decode.Words;
import dev.sarissa.internal.object.MalformedException;

/** The distinct values of a {@link MiniBlockPage}, whose chunks then hold indexes of them. */
final class Dictionary {
    private static final int SHORT_BYTES = 2 * Long.BYTES;
    private static final int SHORT_VALUES_AT_ONCE = 512;

    private final Block items;
    private final int count;
    private final long bytes;

    /** If the items vary in size and all are short: each in two words, and its length. Otherwise they are empty. */
    private final long[] shortWords;

    private final byte[] shortLengths;

    Dictionary(Block items, int count, ValueShape shape) {
        this.items = items;
        this.count = count;
        int longest = Integer.MAX_VALUE;
        if (items instanceof Block.Varying varying) {
            longest = varying.symbols() == null ? 0 : longest;
            for (int item = 0; item < count; item++) {
                longest = Math.max(longest, length(varying, item));
            }
            bytes = varying.offset(count) - varying.offset(0);
        } else {
            bytes = count * shape.fixedBytes();
        }
        shortLengths = new byte[longest <= SHORT_BYTES ? count : 0];
        shortWords = new long[2 * shortLengths.length];
        for (int item = 0; item < shortLengths.length; item++) {
            Block.Varying varying = (Block.Varying) items;
            int start = varying.data().start() + varying.offset(item);
            byte[] padded = new byte[SHORT_BYTES];
            shortLengths[item] = (byte) length(varying, item);
            System.arraycopy(varying.data().bytes(), start, padded, 0, shortLengths[item]);
            shortWords[2 * item] = Words.getLong(padded, 0);
            shortWords[2 * item + 1] = Words.getLong(padded, Long.BYTES);
        }
    }

    private static int length(Block.Varying items, int item) {
        return Words.size((long) items.offset(item + 1) - items.offset(item));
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
            if (shortLengths.length > 0) {
                next = putShort(indexes, width, next, Math.min(to, next + SHORT_VALUES_AT_ONCE), out);
            }
            if (next < to) {
                long item = Words.get(indexes.bytes(), indexes.start() + next++ * width, width);
                // The index under a null may be anything, and its item may be large.
                if (nesting.isNull(out.count())) {
                    out.putBlanks(out.shape().scalars());
                } else if (item >= 0 && item < count) {
                    items.put((int) item, (int) item + 1, out);
                } else {
                    throw new MalformedException("a dictionary lacks an item");
                }
            }
        }
    }

    /**
     * Two words are far quicker to copy than a run of unknown length, and the next item overwrites what is too much.
     * It stops at an index that names no item, and returns where it stopped.
     */
    private int putShort(Slice indexes, int width, int from, int to, ValueSink out) {
        BufferSink data = out.data();
        byte[] stage = data.reserve((to - from) * SHORT_BYTES);
        int at = data.position();
        long shift = data.size() - at;
        int next = from;
        for (; next < to; next++) {
            long item = Words.get(indexes.bytes(), indexes.start() + next * width, width);
            if (item < 0 || item >= count) {
                break;
            }
            Words.setLong(stage, at, shortWords[2 * (int) item]);
            Words.setLong(stage, at + Long.BYTES, shortWords[2 * (int) item + 1]);
            at += shortLengths[(int) item];
            out.endValueAt(shift + at);
        }
        data.advanceTo(at);
        return next;
    }
}
