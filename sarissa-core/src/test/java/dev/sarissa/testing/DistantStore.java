package dev.sarissa.testing;

import dev.sarissa.internal.store.ObjectStore;
import dev.sarissa.internal.store.PutResult;
import dev.sarissa.internal.store.StoreWrapper;
import java.util.Collection;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** A store that counts as distant. It can ignore the condition of a put, as some servers do. */
public record DistantStore(ObjectStore delegate, String location, boolean conditional) implements StoreWrapper {
    public DistantStore(ObjectStore delegate) {
        this(delegate, delegate.location(), true);
    }

    @Override
    public boolean isDistant() {
        return true;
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
    public PutResult putIfAbsent(String path, byte[] content) {
        if (conditional) {
            return delegate.putIfAbsent(path, content);
        }
        delegate.put(path, content);
        return PutResult.CREATED;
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
