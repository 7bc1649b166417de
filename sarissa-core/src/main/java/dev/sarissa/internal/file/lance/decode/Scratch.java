package dev.sarissa.internal.file.lance.decode;

import dev.sarissa.internal.file.lance.range.FileBytes;

/** Memory for what a decoder needs briefly. Using the same again keeps it in the processor's cache. */
public final class Scratch {
    public static final int INTS = 256;

    private static final int KEPT_BYTES = 128 << 10;
    private static final ThreadLocal<Scratch> IDLE = new ThreadLocal<>();

    private final byte[] kept;
    private final int[] ints = new int[INTS];
    private int used;

    private Scratch(int bytes) {
        kept = new byte[bytes];
    }

    /** A scratch whose slices are each a new array, for what outlives a read. */
    public static Scratch lasting() {
        return new Scratch(0);
    }

    static Scratch borrow() {
        Scratch idle = IDLE.get();
        IDLE.set(null);
        return idle != null ? idle : new Scratch(KEPT_BYTES);
    }

    void giveBack() {
        reset();
        IDLE.set(this);
    }

    /** An array of {@link #INTS} numbers, for use within one call. */
    public int[] ints() {
        return ints;
    }

    /** Ends the use of all slices so far. */
    public void reset() {
        used = 0;
    }

    /** A slice with undefined content. */
    public Slice take(long bytes) {
        if (bytes < 0 || bytes > kept.length - used) {
            return Slice.of(new byte[Words.size(bytes)]);
        }
        Slice slice = new Slice(kept, used, (int) bytes);
        used = Math.min(kept.length, (used + (int) bytes + Long.BYTES - 1) & -Long.BYTES);
        return slice;
    }

    /** A copy of some of a file's bytes. */
    public Slice copy(FileBytes in, long offset, long length) {
        if (length < 0 || length > kept.length - used) {
            return Slice.of(in.copy(offset, length));
        }
        Slice slice = take(length);
        in.copy(offset, slice.length(), slice.bytes(), slice.start());
        return slice;
    }
}
