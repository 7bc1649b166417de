package com.example.store;

import dev.sarissa.StorageException;
import dev.sarissa.spi.ObjectPaths;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.PutResult;
import dev.sarissa.spi.StoreProvider;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The example of docs/extending.md: a store on a sorted key-value service, for which a map stands in.
 *
 * @param losesReply whether the network drops the next reply to a conditional put
 */
public record KeyValueStore(String location, BooleanSupplier losesReply) implements ObjectStore {
    private static final ConcurrentNavigableMap<String, byte[]> SERVICE = new ConcurrentSkipListMap<>();

    /** Opens {@code sorted://name}. The property {@code sorted.lose-every} makes the network unreliable. */
    public static final class Provider implements StoreProvider {
        private final AtomicLong replies = new AtomicLong();

        @Override
        public String scheme() {
            return "sorted";
        }

        @Override
        public ObjectStore open(String location, Map<String, String> properties) {
            long every = Long.parseLong(properties.getOrDefault("sorted.lose-every", "0"));
            return new KeyValueStore(location, () -> every > 0 && replies.incrementAndGet() % every == 0);
        }

        @Override
        public void close() {}
    }

    private String key(String path) {
        return location + "/" + ObjectPaths.object(path);
    }

    @Override
    public boolean isDistant() {
        return true;
    }

    @Override
    public Optional<byte[]> read(String path) {
        return Optional.ofNullable(SERVICE.get(key(path))).map(byte[]::clone);
    }

    @Override
    public byte[] read(String path, long offset, int length) {
        byte[] content = SERVICE.get(key(path));
        if (content == null || offset + length > content.length) {
            throw new StorageException("Cannot read %s: it is absent or too short.".formatted(key(path)));
        }
        return Arrays.copyOfRange(content, (int) offset, (int) offset + length);
    }

    @Override
    public OptionalLong size(String path) {
        byte[] content = SERVICE.get(key(path));
        return content == null ? OptionalLong.empty() : OptionalLong.of(content.length);
    }

    @Override
    public void put(String path, byte[] content) {
        SERVICE.put(key(path), content.clone());
    }

    @Override
    public PutResult putIfAbsent(String path, byte[] content) {
        boolean created = SERVICE.putIfAbsent(key(path), content.clone()) == null;
        if (losesReply.getAsBoolean()) {
            // The request was sent, so it may have had its effect. An exception would promise that it has not.
            return PutResult.UNKNOWN;
        }
        return created ? PutResult.CREATED : PutResult.EXISTS;
    }

    @Override
    public Stream<String> list(String directory) {
        String prefix = location + "/" + ObjectPaths.prefix(directory);
        return SERVICE.tailMap(prefix).keySet().stream()
                .takeWhile(key -> key.startsWith(prefix))
                .map(key -> key.substring(prefix.length()).replaceFirst("/.*", "/"))
                .distinct();
    }

    @Override
    public void delete(Collection<String> paths) {
        paths.forEach(path -> SERVICE.remove(key(path)));
    }

    @Override
    public void tidy(String directory, long cutoffMillis, Predicate<String> needed) {
        // The service has no directories, and no write of it is ever partial.
    }
}
