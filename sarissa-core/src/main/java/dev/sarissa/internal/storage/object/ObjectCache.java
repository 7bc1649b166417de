package dev.sarissa.internal.storage.object;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** What a session has read and parsed, bounded by an estimate of its size on the heap. It is thread-safe. */
public final class ObjectCache {
    private static final int ENTRY_BYTES = 200;

    private final Cache<Object, Entry> entries;
    private final long bytesMax;

    private record Entry(Object value, long bytes) {}

    public ObjectCache(long bytesMax) {
        this.bytesMax = bytesMax;
        entries = Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(bytesMax)
                .<Object, Entry>weigher((key, entry) -> (int) Math.min(Integer.MAX_VALUE, ENTRY_BYTES + entry.bytes()))
                .build();
    }

    long bytesMax() {
        return bytesMax;
    }

    /** The value of a key, if it has one of this type. */
    public <T> @Nullable T get(Object key, Class<T> type) {
        Entry entry = entries.getIfPresent(key);
        return entry != null && type.isInstance(entry.value()) ? type.cast(entry.value()) : null;
    }

    /** The value of a key, which is first given a new one of no size if it has none. */
    public <T> T get(Object key, Class<T> type, Supplier<T> empty) {
        return type.cast(entries.get(key, absent -> new Entry(empty.get(), 0)).value());
    }

    /** The value of a key, which is first made if it has none of this type. No lock is held meanwhile. */
    public <T> T load(Object key, Class<T> type, Supplier<T> make, ToLongFunction<T> bytes) {
        T value = get(key, type);
        if (value == null) {
            value = make.get();
            put(key, value, bytes.applyAsLong(value));
        }
        return value;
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
