package dev.sarissa.internal.storage.object;

import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.storage.runtime.Environment;
import dev.sarissa.spi.ObjectStore;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reads and writes one table's metadata objects, in their envelopes. Those that have ids are cached. */
public final class MetadataStore {
    /** How much larger an object is on the heap than its payload. */
    private static final long EXPANSION = 8;

    private final ObjectStore store;
    private final String objectDirectory;
    private final ObjectCache cache;
    private final Environment environment;
    private volatile Map<ObjectId, byte[]> lent = Map.of();

    private record Range(ObjectId id, long offset) {}

    /** A parsed object that may know its size on the heap better than the estimate from its payload. */
    public interface Sized {
        long heapBytes(long estimate);
    }

    public MetadataStore(ObjectStore store, String objectDirectory, ObjectCache cache, Environment environment) {
        this.store = store;
        this.objectDirectory = objectDirectory;
        this.cache = cache;
        this.environment = environment;
    }

    public ObjectStore store() {
        return store;
    }

    public Environment environment() {
        return environment;
    }

    public String path(ObjectId id) {
        return objectDirectory + "/" + id;
    }

    /** An object in the table's object directory, which must exist. */
    public <T> T read(ObjectId id, ObjectKind kind, Class<T> type, Function<Decoder, T> parse) {
        T cached = cache.get(id, type);
        if (cached != null) {
            return cached;
        }
        return find(id, path(id), kind, type, parse).orElseThrow(() -> missing(path(id)));
    }

    /** Like {@link #read}, for an object that is unlikely to be wanted again, and so is not added to the cache. */
    public <T> T readOnce(ObjectId id, ObjectKind kind, Class<T> type, Function<Decoder, T> parse) {
        if (isCached(id) || lent.containsKey(id)) {
            return read(id, kind, type, parse);
        }
        return readUncached(id, kind, parse);
    }

    /** An object that has an id, from the cache or from {@code path}. */
    public <T> Optional<T> find(ObjectId id, String path, ObjectKind kind, Class<T> type, Function<Decoder, T> parse) {
        T cached = cache.get(id, type);
        if (cached != null) {
            return Optional.of(cached);
        }
        Optional<byte[]> stored = Optional.ofNullable(lent.get(id)).or(() -> store.read(path));
        return stored.map(bytes -> Envelope.open(store.location(), path, kind, bytes, in -> {
            int payloadBytes = in.remaining();
            T value = parse.apply(in);
            if (in.remaining() == 0) {
                long estimate = EXPANSION * payloadBytes;
                cache.put(id, value, value instanceof Sized sized ? sized.heapBytes(estimate) : estimate);
            }
            return value;
        }));
    }

    /** Whether the cache could hold objects with payloads of so many bytes, once they are parsed. */
    public boolean fitsParsed(double payloadBytes) {
        return EXPANSION * payloadBytes <= cache.bytesMax();
    }

    /** Frees the cache's room for an object that is no longer wanted. */
    public void forget(ObjectId id) {
        cache.remove(id);
    }

    public boolean isCached(ObjectId id) {
        return cache.get(id, Object.class) != null;
    }

    /** The part of an object that starts at {@code offset}, from the cache or else from {@code read}, which checks it. */
    public byte[] range(ObjectId id, long offset, Supplier<byte[]> read) {
        return cache.load(new Range(id, offset), byte[].class, read, bytes -> bytes.length);
    }

    /** Parses an object in another way than the cache holds it, and so from its bytes. */
    public <T> T readUncached(ObjectId id, ObjectKind kind, Function<Decoder, T> parse) {
        byte[] bytes =
                Optional.ofNullable(lent.get(id)).or(() -> store.read(path(id))).orElseThrow(() -> missing(path(id)));
        return Envelope.open(store.location(), path(id), kind, bytes, parse);
    }

    /** Supplies the stored bytes of some objects, in place of those lent before, so that reading them takes no request. */
    public void lend(Map<ObjectId, byte[]> objects) {
        lent = objects;
    }

    /** An object's bytes, for a caller that stores them. It caches {@code value} as their parsed form. */
    public byte[] seal(ObjectId id, ObjectKind kind, Encoder payload, Object value) {
        cache.put(id, value, EXPANSION * payload.length());
        return Envelope.seal(path(id), kind, payload);
    }

    /** The parsed form of an object that is stored inside another. */
    public <T> T parseInline(ObjectId id, byte[] payload, Class<T> type, Function<Decoder, T> parse) {
        try {
            return cache.load(id, type, () -> parse.apply(new Decoder(payload)), value -> EXPANSION * payload.length);
        } catch (MalformedException e) {
            throw new CorruptTableException(
                    "A root of %s is damaged: %s.".formatted(store.location(), e.getMessage()), e);
        }
    }

    /** Writes an object durably, and caches {@code value} as its parsed form. */
    public void write(ObjectId id, ObjectKind kind, Encoder payload, Object value) {
        write(id, path(id), kind, payload, value);
    }

    public void write(ObjectId id, String path, ObjectKind kind, Encoder payload, Object value) {
        put(path, kind, payload);
        cache.put(id, value, EXPANSION * payload.length());
    }

    public <T> Optional<T> find(String path, ObjectKind kind, Function<Decoder, T> parse) {
        return store.read(path).map(bytes -> Envelope.open(store.location(), path, kind, bytes, parse));
    }

    public void put(String path, ObjectKind kind, Encoder payload) {
        store.put(path, Envelope.seal(path, kind, payload));
    }

    /** Writes an object that says nothing beyond its name. */
    public void writeMarker(String path) {
        put(path, ObjectKind.MARKER, new Encoder());
    }

    /** The names in a directory that is known to be small. */
    public List<String> names(String directory) {
        try (Stream<String> names = store.list(directory)) {
            return names.sorted().toList();
        }
    }

    /** For an object that parses by itself, or has no envelope, but is not what its reader was told to expect. */
    public CorruptTableException damaged(ObjectId id, String reason) {
        return new CorruptTableException(Envelope.damage(store.location(), path(id), reason));
    }

    public CorruptTableException missing(String path) {
        return new CorruptTableException(
                "The metadata file %s/%s is missing. If cleanup has expired this version, read a newer one."
                        .formatted(store.location(), path));
    }
}
