package dev.sarissa.internal.file.lance;

import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.file.DataFormat;
import dev.sarissa.internal.storage.object.ObjectCache;
import dev.sarissa.spi.ObjectStore;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;

/**
 * Reads Lance 2.0 to 2.2 files, and writes 2.1 files, on any store. Arrow's allocator is not loaded until rows are read
 * or written, and Lance's native library not until they are written.
 */
public final class LanceFormat implements DataFormat {
    /** The tables that stand in for those that old files lack describe a thousand times this. */
    private static final long COMPUTED_BYTES_MIN = 64 << 20;

    private final Supplier<BufferAllocator> allocator;

    /** Footers, page indexes and checksums, but no open file. */
    private final ObjectCache cache;

    final Executor executor;
    final Spool spool = new Spool();
    final ComputedTables computed;

    /** Whether the user has been told of files that lack block checksums. */
    final AtomicBoolean hasWarned = new AtomicBoolean();

    private volatile boolean closed;

    /**
     * Makes a format that holds nothing yet.
     *
     * @param allocator returns the same allocator each time; it stays the caller's, to close after the format
     * @param cacheBytes about the most heap that the footers, page indexes and checksums of files may take
     * @param executor overlaps requests to a distant store. It must run work on a free thread or else on the caller
     */
    public LanceFormat(Supplier<BufferAllocator> allocator, long cacheBytes, Executor executor) {
        this.allocator = allocator;
        cache = new ObjectCache(cacheBytes);
        this.executor = executor;
        computed = new ComputedTables(Math.max(COMPUTED_BYTES_MIN, cacheBytes));
    }

    @Override
    public DataFiles files(ObjectStore store, Function<String, ObjectStore> bases) {
        return new LanceFiles(this, store, bases, FileStyle.TABLE);
    }

    @Override
    public DataFiles exportedFiles(ObjectStore store, int minorVersion) {
        return new LanceFiles(this, store, base -> store, new FileStyle(minorVersion, true));
    }

    BufferAllocator allocator() {
        NativeLibraries.checkArrow();
        return allocator.get();
    }

    ObjectCache cache() {
        if (closed) {
            throw new IllegalStateException("The session is closed");
        }
        return cache;
    }

    @Override
    public void close() {
        closed = true;
        cache.clear();
        spool.close();
    }
}
