package dev.sarissa.internal.storage;

import dev.sarissa.spi.ListedName;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.PutResult;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Counts every request, whether or not it succeeds. */
public record CountingStore(ObjectStore delegate, IoCounters counters) implements StoreWrapper, TwoStepStore {
    @Override
    public Optional<byte[]> read(String path) {
        counters.reads.increment();
        Optional<byte[]> content = delegate.read(path);
        content.ifPresent(bytes -> counters.bytesRead.add(bytes.length));
        return content;
    }

    @Override
    public byte[] read(String path, long offset, int length) {
        counters.reads.increment();
        byte[] content = delegate.read(path, offset, length);
        counters.bytesRead.add(content.length);
        return content;
    }

    @Override
    public void read(String path, long offset, ByteBuffer into) {
        counters.reads.increment();
        int length = into.remaining();
        delegate.read(path, offset, into);
        counters.bytesRead.add(length);
    }

    @Override
    public OptionalLong size(String path) {
        counters.reads.increment();
        return delegate.size(path);
    }

    @Override
    public void put(String path, byte[] content) {
        delegate.put(path, countWrite(content));
    }

    @Override
    public PutResult putIfAbsent(String path, byte[] content) {
        return delegate.putIfAbsent(path, countWrite(content));
    }

    @Override
    public PutResult putIfAbsentAfter(Runnable first, Executor executor, String path, byte[] content) {
        Runnable thenCount = () -> {
            first.run();
            countWrite(content);
        };
        return TwoStepStore.putIfAbsentAfter(delegate, thenCount, executor, path, content);
    }

    @Override
    public void putAll(Executor executor, Map<String, Supplier<byte[]>> contents) {
        Map<String, Supplier<byte[]>> counted = new LinkedHashMap<>();
        contents.forEach((path, content) -> counted.put(path, () -> countWrite(content.get())));
        TwoStepStore.putAll(delegate, executor, counted);
    }

    private byte[] countWrite(byte[] content) {
        counters.writes.increment();
        counters.bytesWritten.add(content.length);
        return content;
    }

    @Override
    public Stream<String> list(String directory) {
        counters.lists.increment();
        return delegate.list(directory);
    }

    @Override
    public Stream<ListedName> listWithSizes(String directory) {
        counters.lists.increment();
        return delegate.listWithSizes(directory);
    }

    @Override
    public void delete(Collection<String> paths) {
        counters.deletes.add(paths.size());
        delegate.delete(paths);
    }
}
