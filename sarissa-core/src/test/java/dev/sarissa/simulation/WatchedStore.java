package dev.sarissa.simulation;

import dev.sarissa.internal.storage.StoreWrapper;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.PutResult;
import java.util.function.BiConsumer;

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
}
