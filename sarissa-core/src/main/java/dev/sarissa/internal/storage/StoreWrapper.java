package dev.sarissa.internal.storage;

import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.PutResult;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A store that passes its calls on to another. */
public interface StoreWrapper extends ObjectStore {
    ObjectStore delegate();

    @Override
    default String location() {
        return delegate().location();
    }

    @Override
    default boolean isDistant() {
        return delegate().isDistant();
    }

    @Override
    default Optional<byte[]> read(String path) {
        return delegate().read(path);
    }

    @Override
    default byte[] read(String path, long offset, int length) {
        return delegate().read(path, offset, length);
    }

    @Override
    default OptionalLong size(String path) {
        return delegate().size(path);
    }

    @Override
    default void put(String path, byte[] content) {
        delegate().put(path, content);
    }

    @Override
    default void upload(String path, Path file) {
        delegate().upload(path, file);
    }

    @Override
    default PutResult putIfAbsent(String path, byte[] content) {
        return delegate().putIfAbsent(path, content);
    }

    @Override
    default Stream<String> list(String directory) {
        return delegate().list(directory);
    }

    @Override
    default void delete(Collection<String> paths) {
        delegate().delete(paths);
    }

    @Override
    default void tidy(String directory, long cutoffMillis, Predicate<String> needed) {
        delegate().tidy(directory, cutoffMillis, needed);
    }
}
