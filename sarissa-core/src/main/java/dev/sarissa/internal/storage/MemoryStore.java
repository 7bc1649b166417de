package dev.sarissa.internal.storage;

import dev.sarissa.StorageException;
import dev.sarissa.spi.ObjectPaths;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.PutResult;
import java.util.Arrays;
import java.util.Collection;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Objects on the heap, which last as long as the store does. */
public final class MemoryStore implements ObjectStore {
    private final String location;
    private final ConcurrentNavigableMap<String, byte[]> objects = new ConcurrentSkipListMap<>();

    public MemoryStore(String location) {
        this.location = location;
    }

    @Override
    public String location() {
        return location;
    }

    @Override
    public Optional<byte[]> read(String path) {
        return Optional.ofNullable(objects.get(ObjectPaths.object(path))).map(byte[]::clone);
    }

    @Override
    public byte[] read(String path, long offset, int length) {
        byte[] content = objects.get(ObjectPaths.object(path));
        if (content == null) {
            throw new StorageException("Cannot read %s/%s: it does not exist.".formatted(location, path));
        }
        if (offset + length > content.length) {
            throw new StorageException(
                    "Cannot read %s/%s: it ends before byte %s.".formatted(location, path, offset + length));
        }
        return Arrays.copyOfRange(content, (int) offset, (int) offset + length);
    }

    @Override
    public OptionalLong size(String path) {
        byte[] content = objects.get(ObjectPaths.object(path));
        return content == null ? OptionalLong.empty() : OptionalLong.of(content.length);
    }

    @Override
    public void put(String path, byte[] content) {
        objects.put(ObjectPaths.object(path), content.clone());
    }

    @Override
    public PutResult putIfAbsent(String path, byte[] content) {
        return objects.putIfAbsent(ObjectPaths.object(path), content.clone()) == null
                ? PutResult.CREATED
                : PutResult.EXISTS;
    }

    @Override
    public Stream<String> list(String directory) {
        String prefix = ObjectPaths.prefix(directory);
        return Stream.iterate(
                nameAt(prefix, objects.ceilingKey(prefix)), name -> !name.isEmpty(), name -> nameAfter(prefix, name));
    }

    private String nameAfter(String prefix, String name) {
        // The character after '/' is '0', so this skips all that a subdirectory holds.
        String next = name.endsWith("/")
                ? objects.ceilingKey(prefix + name.substring(0, name.length() - 1) + '0')
                : objects.higherKey(prefix + name);
        return nameAt(prefix, next);
    }

    /** The directory's entry that leads to a path; empty if the path is not in the directory. */
    private static String nameAt(String prefix, @Nullable String path) {
        if (path == null || !path.startsWith(prefix)) {
            return "";
        }
        int slash = path.indexOf('/', prefix.length());
        return path.substring(prefix.length(), slash < 0 ? path.length() : slash + 1);
    }

    @Override
    public void delete(Collection<String> paths) {
        paths.forEach(path -> objects.remove(ObjectPaths.object(path)));
    }

    @Override
    public void tidy(String directory, long cutoffMillis, Predicate<String> needed) {
        // There are no directories or partial writes to remove.
    }
}
