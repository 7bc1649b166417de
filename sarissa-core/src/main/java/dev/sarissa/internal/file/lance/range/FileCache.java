package dev.sarissa.internal.file.lance.range;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a session keeps of its data files: footers, page indexes and checksums, but no open file. Thread-safe. */
public final class FileCache {
    private static final int ENTRY_BYTES = 128;

    private final Cache<Object, Entry> entries;

    private record Entry(Object value, long bytes) {}

    public FileCache(long bytesMax) {
        entries = Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(bytesMax)
                .<Object, Entry>weigher((key, entry) -> (int) Math.min(Integer.MAX_VALUE, ENTRY_BYTES + entry.bytes()))
                .build();
    }

    public <T> @Nullable T get(Object key, Class<T> type) {
        Entry entry = entries.getIfPresent(key);
        return entry == null ? null : type.cast(entry.value());
    }

    /** The value of a key, which is first given a new one of no size if it has none. */
    public <T> T get(Object key, Class<T> type, Supplier<T> empty) {
        return type.cast(entries.get(key, absent -> new Entry(empty.get(), 0)).value());
    }

    public void put(Object key, Object value, long bytes) {
        entries.put(key, new Entry(value, bytes));
    }

    public void remove(Object key) {
        entries.invalidate(key);
    }

    public void clear() {
        entries.invalidateAll();
    }
}
