package dev.sarissa.internal.file.lance.decode;

import dev.sarissa.internal.storage.object.MalformedException;
import java.util.BitSet;

/** A part of an array. What lies around it belongs to other values, so every access is checked against it. */
@SuppressWarnings("ArrayRecordComponent") // A view, never compared.
public record Slice(byte[] bytes, int start, int length) {
    public static Slice of(byte[] bytes) {
        return new Slice(bytes, 0, bytes.length);
    }

    public Slice slice(long from, long count) {
        require(from, count);
        return new Slice(bytes, start + (int) from, (int) count);
    }

    public Slice from(long from) {
        return slice(from, length - from);
    }

    /** An unsigned little-endian integer. */
    public long word(long at, int width) {
        require(at, width);
        return Words.get(bytes, start + (int) at, width);
    }

    /** Takes its bytes for a bitmap, and sets a mark, from {@code at} on, for each of some bits that is 0. */
    public void markZeros(long first, long count, BitSet marks, long at) {
        require(0, (first + count + Byte.SIZE - 1) / Byte.SIZE);
        int shift = Words.size(at + count) - (int) count;
        for (int i = 0; i < count; ) {
            int bit = (int) ((first + i) & 7);
            int taken = (int) Math.min(Byte.SIZE - bit, count - i);
            int zeros = ~bytes[start + (int) ((first + i) >>> 3)] >>> bit & ((1 << taken) - 1);
            for (; zeros != 0; zeros &= zeros - 1) {
                marks.set(shift + i + Integer.numberOfTrailingZeros(zeros));
            }
            i += taken;
        }
    }

    public void require(long from, long count) {
        if (from < 0 || count < 0 || count > length - from) {
            throw new MalformedException("a value lies outside its buffer");
        }
    }
}
