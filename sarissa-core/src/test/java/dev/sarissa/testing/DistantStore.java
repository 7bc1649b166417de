package dev.sarissa.testing;

import dev.sarissa.internal.storage.StoreWrapper;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.PutResult;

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
    public PutResult putIfAbsent(String path, byte[] content) {
        if (conditional) {
            return delegate.putIfAbsent(path, content);
        }
        delegate.put(path, content);
        return PutResult.CREATED;
    }
}
