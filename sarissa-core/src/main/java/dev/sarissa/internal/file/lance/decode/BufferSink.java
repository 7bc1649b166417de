package dev.sarissa.internal.file.lance.decode;

import dev.sarissa.internal.file.ByteBudget;
import dev.sarissa.internal.file.LargeBuffers;
import dev.sarissa.internal.file.lance.range.FileBytes;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/** Fills an Arrow buffer. Short pieces go through a small array, which is far quicker to write piece by piece. */
public final class BufferSink implements AutoCloseable {
    private static final int STAGE_BYTES_MAX = 16 << 10;
    private static final int STAGED_PIECE_BYTES_MAX = 128;

    /** A file may lie about its size, so no more than this is set aside before the values arrive. */
    private static final long LIKELY_BYTES_MAX = 64 << 20;

    private static final byte[] EMPTY = {};

    private final BufferAllocator allocator;
    private final ByteBudget budget;
    private final long likelyBytes;
    private ArrowBuf buffer;
    private long flushed;
    private long paid;
    private byte[] stage = EMPTY;
    private int staged;

    BufferSink(BufferAllocator allocator, ByteBudget budget, long likelyBytes) {
        this.allocator = allocator;
        this.budget = budget;
        this.likelyBytes = Math.min(likelyBytes, LIKELY_BYTES_MAX);
        buffer = allocator.getEmpty();
    }

    public long size() {
        return flushed + staged;
    }

    /** An array with room for this many bytes from {@link #position} on. They should be few. */
    public byte[] reserve(int bytes) {
        if (bytes > stage.length - staged) {
            flush();
            if (stage.length < Math.max(bytes, STAGE_BYTES_MAX)) {
                stage = new byte[(int) Math.max(bytes, Math.min(Math.max(likelyBytes, 2 * flushed), STAGE_BYTES_MAX))];
            }
        }
        return stage;
    }

    public int position() {
        return staged;
    }

    /** Keeps what has been written in the reserved array, up to this position. */
    public void advanceTo(int position) {
        staged = position;
    }

    /**
     * The address of the buffer's end, with room for this many bytes after it. Writes there are not checked, so the
     * caller's bound must hold whatever a file says.
     */
    public long reserveMemory(int bytes) {
        flush();
        if (flushed + bytes > buffer.capacity()) {
            budget.spend(flushed - paid);
            paid = flushed;
            grow(Math.max(likelyBytes, flushed + flushed / 2) + bytes);
        }
        return buffer.memoryAddress() + flushed;
    }

    /** Keeps what has been written in the reserved memory, up to this address. */
    public void advanceMemoryTo(long address) {
        flushed = address - buffer.memoryAddress();
    }

    public void put(byte[] from, int start, int length) {
        if (length <= STAGED_PIECE_BYTES_MAX) {
            byte[] to = reserve(length);
            System.arraycopy(from, start, to, staged, length);
            staged += length;
        } else {
            long at = claim(length);
            buffer.setBytes(at, from, start, length);
        }
    }

    public void put(FileBytes from, long offset, long length) {
        if (length <= STAGED_PIECE_BYTES_MAX) {
            byte[] to = reserve((int) length);
            from.copy(offset, (int) length, to, staged);
            staged += (int) length;
        } else {
            long at = claim(length);
            from.copy(offset, length, buffer, at);
        }
    }

    public void putWord(long value, int width) {
        byte[] to = reserve(width);
        Words.set(to, staged, width, value);
        staged += width;
    }

    /** Puts a byte of all zeros or all ones, many times. */
    public void fill(byte value, long count) {
        if (count > 0) {
            long at = claim(count);
            if (value == 0) {
                buffer.setZero(at, count);
            } else {
                buffer.setOne(at, count);
            }
        }
    }

    /** The whole buffer, which stays the sink's to close. */
    public ArrowBuf finish() {
        if (flushed == 0) {
            grow(staged);
        }
        flush();
        stage = EMPTY;
        budget.spend(flushed - paid);
        paid = flushed;
        return flushed == 0 ? buffer : buffer.writerIndex(flushed);
    }

    /** Adds bytes for the caller to fill, and returns where they start. */
    private long claim(long bytes) {
        flush();
        makeRoom(flushed + bytes);
        flushed += bytes;
        return flushed - bytes;
    }

    private void flush() {
        if (staged > 0) {
            makeRoom(size());
            buffer.setBytes(flushed, stage, 0, staged);
            flushed += staged;
            staged = 0;
        }
    }

    /** Paying only when the buffer must grow keeps the shared budget off the path of each value. */
    void makeRoom(long bytes) {
        if (bytes > buffer.capacity()) {
            budget.spend(bytes - paid);
            paid = bytes;
            grow(Math.max(Math.max(bytes, likelyBytes), flushed + flushed / 2));
        }
    }

    private void grow(long bytes) {
        if (bytes > buffer.capacity()) {
            ArrowBuf larger = LargeBuffers.SHARED.allocate(allocator, bytes);
            larger.setBytes(0, buffer, 0, flushed);
            buffer.close();
            buffer = larger;
        }
    }

    @Override
    public void close() {
        buffer.close();
    }
}
