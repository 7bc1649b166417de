package dev.sarissa.internal.storage;

import dev.sarissa.spi.ListedName;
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

    /** The delegate for one request, which a wrapper can precede with work of its own. */
    default ObjectStore request() {
        return delegate();
    }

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
        return request().read(path);
    }

    @Override
    default byte[] read(String path, long offset, int length) {
        return request().read(path, offset, length);
    }

    @Override
    default OptionalLong size(String path) {
        return request().size(path);
    }

    @Override
    default void put(String path, byte[] content) {
        request().put(path, content);
    }

    @Override
    default void upload(String path, Path file) {
        request().upload(path, file);
    }

    @Override
    default PutResult putIfAbsent(String path, byte[] content) {
        return request().putIfAbsent(path, content);
    }

    @Override
    default Stream<String> list(String directory) {
        return request().list(directory);
    }

    /** A wrapper that overrides {@link #list} must override this too. */
    @Override
    default Stream<ListedName> listWithSizes(String directory) {
        return request().listWithSizes(directory);
    }

    @Override
    default void delete(Collection<String> paths) {
        request().delete(paths);
    }

    @Override
    default boolean keepsOldVersions() {
        return delegate().keepsOldVersions();
    }

    @Override
    default OptionalLong oldVersionBytes(String directory) {
        return request().oldVersionBytes(directory);
    }

    @Override
    default void tidy(String directory, long cutoffMillis, Predicate<String> needed) {
        request().tidy(directory, cutoffMillis, needed);
    }
}
