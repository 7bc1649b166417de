package dev.sarissa.internal.interchange;

import dev.sarissa.spi.ObjectStore;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** A range of an object as a stream, fetched a few megabytes at a time. */
final class RangeStream extends InputStream {
    private static final int CHUNK_BYTES = 8 << 20;

    private final ObjectStore store;
    private final String path;
    private final long end;
    private long fetched;
    private ByteBuffer chunk = ByteBuffer.allocate(0);

    RangeStream(ObjectStore store, String path, long offset, long length) {
        this.store = store;
        this.path = path;
        this.fetched = offset;
        this.end = offset + length;
    }

    @Override
    public int read() {
        return hasMore() ? Byte.toUnsignedInt(chunk.get()) : -1;
    }

    @Override
    public int read(byte[] into, int offset, int length) {
        if (length > 0 && !hasMore()) {
            return -1;
        }
        int count = Math.min(length, chunk.remaining());
        chunk.get(into, offset, count);
        return count;
    }

    private boolean hasMore() {
        if (!chunk.hasRemaining() && fetched < end) {
            chunk = ByteBuffer.wrap(store.read(path, fetched, (int) Math.min(CHUNK_BYTES, end - fetched)));
            fetched += chunk.remaining();
        }
        return chunk.hasRemaining();
    }
}
