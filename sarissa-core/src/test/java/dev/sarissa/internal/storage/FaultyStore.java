package dev.sarissa.internal.storage;

import dev.sarissa.StorageException;
import dev.sarissa.internal.storage.Faults.Fault;
import dev.sarissa.internal.storage.Faults.Operation;
import dev.sarissa.spi.ListedName;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.PutResult;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Makes calls fail in the ways that real stores do. */
public final class FaultyStore implements StoreWrapper {
    private final ObjectStore delegate;
    private final Faults faults;
    private final Queue<Runnable> late = new ConcurrentLinkedQueue<>();

    public FaultyStore(ObjectStore delegate, Faults faults) {
        this.delegate = delegate;
        this.faults = faults;
    }

    /** Lets the oldest {@linkplain Fault#LATE late} call take effect. Returns false if none was waiting. */
    public boolean deliverLate() {
        Runnable effect = late.poll();
        if (effect == null) {
            return false;
        }
        effect.run();
        return true;
    }

    @Override
    public ObjectStore delegate() {
        return delegate;
    }

    @Override
    public Optional<byte[]> read(String path) {
        admit(Operation.READ, path);
        return delegate.read(path);
    }

    @Override
    public byte[] read(String path, long offset, int length) {
        admit(Operation.READ, path);
        return delegate.read(path, offset, length);
    }

    @Override
    public OptionalLong size(String path) {
        admit(Operation.SIZE, path);
        return delegate.size(path);
    }

    @Override
    public void put(String path, byte[] content) {
        byte[] sent = content.clone();
        change(Operation.PUT, path, () -> delegate.put(path, sent));
    }

    /** The bytes are taken at once, since the caller deletes its file before a late call is delivered. */
    @Override
    public void upload(String path, Path file) {
        try {
            put(path, Files.readAllBytes(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public PutResult putIfAbsent(String path, byte[] content) {
        return switch (faults.choose(Operation.PUT_IF_ABSENT, path)) {
            case NONE -> delegate.putIfAbsent(path, content);
            case FAIL -> throw failure(Operation.PUT_IF_ABSENT, path);
            case LOST_REPLY -> {
                delegate.putIfAbsent(path, content);
                yield PutResult.UNKNOWN;
            }
            case LATE -> {
                byte[] sent = content.clone();
                late.add(() -> delegate.putIfAbsent(path, sent));
                yield PutResult.UNKNOWN;
            }
        };
    }

    @Override
    public Stream<String> list(String directory) {
        admit(Operation.LIST, directory);
        return delegate.list(directory);
    }

    @Override
    public Stream<ListedName> listWithSizes(String directory) {
        admit(Operation.LIST, directory);
        return delegate.listWithSizes(directory);
    }

    @Override
    public void delete(Collection<String> paths) {
        for (String path : paths) {
            change(Operation.DELETE, path, () -> delegate.delete(List.of(path)));
        }
    }

    @Override
    public void tidy(String directory, long cutoffMillis, Predicate<String> needed) {
        change(Operation.TIDY, directory, () -> delegate.tidy(directory, cutoffMillis, needed));
    }

    private void admit(Operation operation, String path) {
        if (faults.choose(operation, path) != Fault.NONE) {
            throw failure(operation, path);
        }
    }

    private void change(Operation operation, String path, Runnable effect) {
        Fault fault = faults.choose(operation, path);
        switch (fault) {
            case NONE, LOST_REPLY -> effect.run();
            case LATE -> late.add(effect);
            case FAIL -> {}
        }
        if (fault != Fault.NONE) {
            throw failure(operation, path);
        }
    }

    private StorageException failure(Operation operation, String path) {
        return new StorageException("Injected failure of %s on %s/%s.".formatted(operation, location(), path));
    }
}
