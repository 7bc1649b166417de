package dev.sarissa.simulation;

import dev.sarissa.internal.store.ObjectStore;
import dev.sarissa.internal.store.PutResult;
import dev.sarissa.internal.store.StoreWrapper;
import java.util.Collection;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** A store that reports what its conditional puts are about to send, or have created. */
record WatchedStore(ObjectStore delegate, BiConsumer<String, byte[]> sending, BiConsumer<String, byte[]> created)
        implements StoreWrapper {
    @Override
    public PutResult putIfAbsent(String path, byte[] content) {
        sending.accept(path, content);
        PutResult result = delegate.putIfAbsent(path, content);
        if (result == PutResult.CREATED) {
            created.accept(path, content);
        }
        return result;
    }

    @Override
    public Optional<byte[]> read(String path) {
        return delegate.read(path);
    }

    @Override
    public byte[] read(String path, long offset, int length) {
        return delegate.read(path, offset, length);
    }

    @Override
    public OptionalLong size(String path) {
        return delegate.size(path);
    }

    @Override
    public void put(String path, byte[] content) {
        delegate.put(path, content);
    }

    @Override
    public Stream<String> list(String directory) {
        return delegate.list(directory);
    }

    @Override
    public void delete(Collection<String> paths) {
        delegate.delete(paths);
    }

    @Override
    public void tidy(String directory, long cutoffMillis) {
        delegate.tidy(directory, cutoffMillis);
    }
}
