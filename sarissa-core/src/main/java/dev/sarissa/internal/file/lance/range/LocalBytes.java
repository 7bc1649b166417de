package dev.sarissa.internal.file.lance.range;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.sarissa.internal.file.StoredFile;
import dev.sarissa.internal.storage.FileErrors;
import dev.sarissa.internal.storage.LocalStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.apache.arrow.memory.ArrowBuf;
import org.jspecify.annotations.Nullable;

/**
 * Ranges of a local file, which are read as the decoders come to them. A window is small enough to stay in the
 * processor's cache while it is checked and decoded.
 */
final class LocalBytes extends FileBytes {
    private static final int WINDOW_BYTES = 2 * FOCUS_BYTES_MAX;

    /** From this size on, a call to the system costs less than copying through the window. */
    private static final int DIRECT_BYTES_MIN = 32 << 10;

    private static final ThreadLocal<ByteBuffer> IDLE_WINDOW = new ThreadLocal<>();

    private final StoredFile file;
    private final Path path;
    private final Ranges blocks;
    private final BlockChecksums.@Nullable Checker checker;
    private final ByteBuffer window;
    private @Nullable FileChannel channel;
    private long start;
    private long end;

    LocalBytes(RangeSource source, Path path, Ranges wanted) {
        super(source.file().bytes(), source.tail());
        this.file = source.file();
        this.path = path;
        blocks = wanted.blocks(source.bodyBytes(), 0);
        checker = source.checker();
        ByteBuffer idle = IDLE_WINDOW.get();
        IDLE_WINDOW.set(null);
        window = idle != null ? idle : ByteBuffer.allocateDirect(WINDOW_BYTES).order(LITTLE_ENDIAN);
    }

    @Override
    public void focus(long offset, long length) {
        if (blocks.count() > 0 && length > 0 && offset < blocks.end(blocks.count() - 1)) {
            if (offset < start || offset + length > end) {
                moveTo(offset);
            }
        }
    }

    @Override
    void moveTo(long offset) {
        long from = BlockChecksums.blockStart(offset);
        long to = Math.min(blocks.end(blocks.find(offset)), from + WINDOW_BYTES);
        if (start <= from && from < end) {
            window.limit((int) (end - start)).position((int) (from - start)).compact();
        } else {
            window.clear();
        }
        read(from + window.position(), window.limit((int) (to - from)));
        start = from;
        end = to;
        show(from, window.position(0));
    }

    @Override
    int readInto(long offset, long length, ArrowBuf to, long at) {
        if (length < DIRECT_BYTES_MIN
                || offset != BlockChecksums.blockStart(offset)
                || blocks.count() == 0
                || offset >= blocks.end(blocks.count() - 1)) {
            return 0;
        }
        long reach = Math.min(Math.min(length, WINDOW_BYTES), blocks.end(blocks.find(offset)) - offset);
        int count = (int) BlockChecksums.blockStart(reach);
        read(offset, to.nioBuffer(at, count));
        return count;
    }

    /** Fills and checks the remaining bytes of a buffer. */
    private void read(long offset, ByteBuffer target) {
        int first = target.position();
        try {
            channel = channel != null ? channel : FileChannel.open(path);
            LocalStore.fill(channel, offset, target);
        } catch (IOException e) {
            throw file.explain(FileErrors.cannot("read", path, e));
        }
        if (checker != null) {
            checker.check(offset, target.position(first));
        }
    }

    @Override
    public void close() {
        IDLE_WINDOW.set(window);
        try {
            if (channel != null) {
                channel.close();
            }
        } catch (IOException e) {
            throw FileErrors.cannot("read", path, e);
        }
    }
}
