package dev.sarissa.internal.file.lance.decode;

import dev.sarissa.internal.storage.object.MalformedException;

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

    public void require(long from, long count) {
        if (from < 0 || count < 0 || count > length - from) {
            throw new MalformedException("a value lies outside its buffer");
        }
    }
}
