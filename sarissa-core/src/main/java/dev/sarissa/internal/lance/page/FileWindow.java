package dev.sarissa.internal.lance.page;

import dev.sarissa.internal.object.MalformedException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** An open file, and the stretch of it that was last read. It is for one thread. */
public final class FileWindow implements AutoCloseable {
    private final FileChannel channel;
    private final long size;
    private byte[] bytes = {};
    private long start;
    private long end;

    public FileWindow(Path path, long size) throws IOException {
        this.channel = FileChannel.open(path);
        this.size = size;
    }

    long size() {
        return size;
    }

    byte[] bytes() {
        return bytes;
    }

    /** Where a byte of the file is in {@link #bytes}. */
    int indexOf(long offset) {
        return (int) (offset - start);
    }

    boolean holds(long from, long to) {
        return start <= from && to <= end;
    }

    void moveTo(long from, long to) throws IOException {
        int length = checkedLength(from, to - from);
        bytes = length > bytes.length ? new byte[length] : bytes;
        read(from, ByteBuffer.wrap(bytes, 0, length));
        start = from;
        end = to;
    }

    /** Reads past the window, into an array that the caller may keep. */
    byte[] copy(long offset, long length) throws IOException {
        byte[] copy = new byte[checkedLength(offset, length)];
        read(offset, ByteBuffer.wrap(copy));
        return copy;
    }

    /** Reads past the window, until the target is full. */
    void read(long offset, ByteBuffer target) throws IOException {
        long first = offset - target.position();
        while (target.hasRemaining()) {
            if (channel.read(target, first + target.position()) < 0) {
                throw new EOFException("it is shorter than when it was written");
            }
        }
    }

    private int checkedLength(long offset, long length) {
        checkHolds(offset, length);
        return Words.size(length);
    }

    void checkHolds(long offset, long length) {
        if (offset < 0 || length < 0 || length > size - offset) {
            throw new MalformedException("one of its pages lies outside it");
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
