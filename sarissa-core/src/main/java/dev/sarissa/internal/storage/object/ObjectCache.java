package dev.sarissa.internal.storage.object;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import org.jspecify.annotations.Nullable;

/** Parsed metadata objects by id, bounded by an estimate of their size on the heap. Versions share its entries. */
public final class ObjectCache {
    /** How much larger an object is on the heap than its payload. */
    private static final int EXPANSION = 8;

    private static final int ENTRY_OVERHEAD_BYTES = 200;

    private final Cache<Object, Weighed> entries;

    public ObjectCache(long maxBytes) {
        entries = Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(maxBytes)
                .<Object, Weighed>weigher((id, entry) -> entry.bytes())
                .build();
    }

    @Nullable
    Object find(ObjectId id) {
        Weighed entry = entries.getIfPresent(id);
        return entry == null ? null : entry.value();
    }

    void put(ObjectId id, Object value, int payloadBytes) {
        long bytes = ENTRY_OVERHEAD_BYTES + (long) EXPANSION * payloadBytes;
        entries.put(id, new Weighed(value, (int) Math.min(bytes, Integer.MAX_VALUE)));
    }

    void remove(ObjectId id) {
        entries.invalidate(id);
    }

    byte @Nullable [] findRange(ObjectId id, long offset) {
        Weighed entry = entries.getIfPresent(new Range(id, offset));
        return entry == null ? null : (byte[]) entry.value();
    }

    void putRange(ObjectId id, long offset, byte[] bytes) {
        entries.put(new Range(id, offset), new Weighed(bytes, ENTRY_OVERHEAD_BYTES + bytes.length));
    }

    private record Range(ObjectId id, long offset) {}

    private record Weighed(Object value, int bytes) {}
}
