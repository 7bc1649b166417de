package dev.sarissa.internal.storage;

import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.ObjectStoreContract;

class MemoryStoreTest extends ObjectStoreContract {
    @Override
    protected ObjectStore newStore() {
        return new MemoryStore("memory://test");
    }
}
