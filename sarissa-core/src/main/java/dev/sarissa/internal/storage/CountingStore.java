package dev.sarissa.internal.storage;

import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.PutResult;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** Counts every request, whether or not it succeeds. */
public final class CountingStore implements StoreWrapper {
    private final ObjectStore delegate;
    private final IoCounters counters;

    public CountingStore(ObjectStore delegate, IoCounters counters) {
        this.delegate = delegate;
        this.counters = counters;
    }

    @Override
    public ObjectStore delegate() {
        return delegate;
    }

    @Override
    public Optional<byte[]> read(String path) {
        counters.countRead();
        Optional<byte[]> content = delegate.read(path);
        content.ifPresent(bytes -> counters.countBytesRead(bytes.length));
        return content;
    }

    @Override
    public byte[] read(String path, long offset, int length) {
        counters.countRead();
        byte[] content = delegate.read(path, offset, length);
        counters.countBytesRead(content.length);
        return content;
    }

    @Override
    public void read(String path, long offset, ByteBuffer into) {
        counters.countRead();
        int length = into.remaining();
        delegate.read(path, offset, into);
        counters.countBytesRead(length);
    }

    @Override
    public OptionalLong size(String path) {
        counters.countRead();
        return delegate.size(path);
    }

    @Override
    public void put(String path, byte[] content) {
        counters.countWrite(content.length);
        delegate.put(path, content);
    }

    @Override
    public PutResult putIfAbsent(String path, byte[] content) {
        counters.countWrite(content.length);
        return delegate.putIfAbsent(path, content);
    }

    @Override
    public Stream<String> list(String directory) {
        counters.countList();
        return delegate.list(directory);
    }

    @Override
    public void delete(Collection<String> paths) {
        counters.countDeletes(paths.size());
        delegate.delete(paths);
    }
}
