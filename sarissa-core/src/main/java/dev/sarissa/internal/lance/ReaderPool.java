package dev.sarissa.internal.lance;

import dev.sarissa.internal.model.DataFile;
import dev.sarissa.internal.store.ObjectStore;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Open files that no read is using, least recently used first.
 *
 * <p>A read takes its file out of the pool, so eviction never closes one in use. Two reads of a file never share a
 * Lance reader: it has one budget for reading ahead, which a paused read could hold against the other forever.
 */
final class ReaderPool implements AutoCloseable {
    /** Each open file holds a descriptor, and a process may have as few as 1,024. */
    static final int FILES_MAX = 512;

    private static final long COPIED_BYTES_MAX = 1L << 30;

    // Lance does not report a reader's memory. It holds each column's page table, and all of a tiny file.
    private static final long BYTES_PER_FILE = 16 << 10;
    private static final long BYTES_PER_COLUMN = 2 << 10;
    private static final long FILE_BYTES_PER_BYTE = 4 << 10;

    private final long memoryBytesMax;
    private final Set<OpenFile> byAge = new LinkedHashSet<>();
    private final Map<Key, Deque<OpenFile>> byFile = new HashMap<>();
    private long memoryBytes;
    private long copiedBytes;
    private boolean closed;

    ReaderPool(long memoryBytesMax) {
        this.memoryBytesMax = memoryBytesMax;
    }

    /** An idle reader of the file, which is then the caller's, or null if there is none. */
    synchronized @Nullable OpenFile take(ObjectStore store, DataFile file) {
        if (closed) {
            throw new IllegalStateException("The session is closed");
        }
        Deque<OpenFile> idle = byFile.get(new Key(store.location(), file));
        return idle == null ? null : remove(idle.getLast());
    }

    /** Keeps a file for a later read, as far as the limits allow. */
    void giveBack(OpenFile file) {
        List<OpenFile> evicted = new ArrayList<>();
        synchronized (this) {
            byAge.add(file);
            byFile.computeIfAbsent(Key.of(file), key -> new ArrayDeque<>(1)).add(file);
            account(file, 1);
            while (!byAge.isEmpty() && (closed || isOverfull())) {
                evicted.add(remove(byAge.iterator().next()));
            }
        }
        evicted.forEach(OpenFile::close);
    }

    /** Closes the idle readers of a file. */
    synchronized void evict(ObjectStore store, DataFile file) {
        Deque<OpenFile> idle = byFile.get(new Key(store.location(), file));
        while (idle != null && !idle.isEmpty()) {
            remove(idle.getFirst()).close();
        }
    }

    /** Closes the idle files now, and the others as they are given back. */
    @Override
    public synchronized void close() {
        closed = true;
        List.copyOf(byAge).forEach(file -> remove(file).close());
    }

    private boolean isOverfull() {
        return byAge.size() > FILES_MAX || memoryBytes > memoryBytesMax || copiedBytes > COPIED_BYTES_MAX;
    }

    private OpenFile remove(OpenFile file) {
        byAge.remove(file);
        byFile.computeIfPresent(Key.of(file), (key, idle) -> idle.remove(file) && idle.isEmpty() ? null : idle);
        account(file, -1);
        return file;
    }

    private void account(OpenFile file, int sign) {
        long bytes = file.file().bytes();
        memoryBytes += sign
                * (BYTES_PER_FILE
                        + BYTES_PER_COLUMN * file.fields().size()
                        + bytes / FILE_BYTES_PER_BYTE
                        + file.pageBytes());
        copiedBytes += file.isCopy() ? sign * bytes : 0;
    }

    private record Key(String location, DataFile file) {
        static Key of(OpenFile file) {
            return new Key(file.store().location(), file.file());
        }
    }
}
