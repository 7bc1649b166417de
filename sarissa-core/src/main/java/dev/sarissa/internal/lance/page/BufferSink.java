package dev.sarissa.internal.lance.page;

import java.nio.ByteBuffer;
import java.util.function.LongUnaryOperator;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/** Fills an Arrow buffer through a small array, which is far quicker to write value by value. */
final class BufferSink implements AutoCloseable {
    private static final int STAGE_BYTES_MAX = 32 << 10;

    private final BufferAllocator allocator;
    private final LongUnaryOperator capacity;
    private ArrowBuf buffer;
    private long flushed;
    private byte[] stage = {};
    private int staged;

    /** {@code capacity} foresees the final size, given the size so far. */
    BufferSink(BufferAllocator allocator, LongUnaryOperator capacity) {
        this.allocator = allocator;
        this.capacity = capacity;
        buffer = allocator.getEmpty();
    }

    long size() {
        return flushed + staged;
    }

    /** An array with room for this many bytes from {@link #position} on. */
    byte[] reserve(int bytes) {
        if (bytes > stage.length - staged) {
            if (stage.length >= STAGE_BYTES_MAX) {
                flush();
            }
            if (bytes > stage.length - staged) {
                byte[] larger = new byte
                        [Math.max(Words.size((long) staged + bytes), Math.min(4 * stage.length, STAGE_BYTES_MAX))];
                System.arraycopy(stage, 0, larger, 0, staged);
                stage = larger;
            }
        }
        return stage;
    }

    int position() {
        return staged;
    }

    /** Keeps what has been written in the reserved array, up to this position. */
    void advanceTo(int position) {
        staged = position;
    }

    void put(byte[] from, int start, int length) {
        byte[] to = reserve(length);
        System.arraycopy(from, start, to, staged, length);
        staged += length;
    }

    void putWord(long value, int width) {
        byte[] to = reserve(width);
        Words.set(to, staged, width, value);
        staged += width;
    }

    /** The next bytes of the buffer itself, which the caller must fill. */
    ByteBuffer claim(int bytes) {
        flush();
        grow(flushed + bytes);
        flushed += bytes;
        return buffer.nioBuffer(flushed - bytes, bytes);
    }

    /** The whole buffer, which stays the sink's to close. */
    ArrowBuf finish() {
        flush();
        return flushed == 0 ? buffer : buffer.writerIndex(flushed);
    }

    private void flush() {
        if (staged > 0) {
            grow(size());
            buffer.setBytes(flushed, stage, 0, staged);
            flushed += staged;
            staged = 0;
        }
    }

    private void grow(long bytes) {
        if (bytes > buffer.capacity()) {
            ArrowBuf larger = LargeBuffers.SHARED.allocate(
                    allocator, Math.max(Math.max(bytes, flushed + flushed / 2), capacity.applyAsLong(bytes)));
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
