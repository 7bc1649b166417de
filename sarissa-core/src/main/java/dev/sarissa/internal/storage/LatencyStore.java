package dev.sarissa.internal.storage;

import dev.sarissa.StorageException;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.PutResult;
import java.time.Duration;
import java.util.Collection;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Delays every request, as a distant store would. Requests from different threads wait side by side. */
public final class LatencyStore implements StoreWrapper {
    private final ObjectStore delegate;
    private final Duration latency;

    public LatencyStore(ObjectStore delegate, Duration latency) {
        this.delegate = delegate;
        this.latency = latency;
    }

    @Override
    public ObjectStore delegate() {
        return delegate;
    }

    @Override
    public boolean isDistant() {
        return true;
    }

    @Override
    public Optional<byte[]> read(String path) {
        return delayed().read(path);
    }

    @Override
    public byte[] read(String path, long offset, int length) {
        return delayed().read(path, offset, length);
    }

    @Override
    public OptionalLong size(String path) {
        return delayed().size(path);
    }

    @Override
    public void put(String path, byte[] content) {
        delayed().put(path, content);
    }

    @Override
    public PutResult putIfAbsent(String path, byte[] content) {
        return delayed().putIfAbsent(path, content);
    }

    @Override
    public Stream<String> list(String directory) {
        return delayed().list(directory);
    }

    @Override
    public void delete(Collection<String> paths) {
        delayed().delete(paths);
    }

    @Override
    public void tidy(String directory, long cutoffMillis, Predicate<String> needed) {
        delayed().tidy(directory, cutoffMillis, needed);
    }

    private ObjectStore delayed() {
        try {
            TimeUnit.NANOSECONDS.sleep(latency.toNanos());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StorageException("Interrupted while waiting for " + location() + ".", e);
        }
        return delegate;
    }
}
