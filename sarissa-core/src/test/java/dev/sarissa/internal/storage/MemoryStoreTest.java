package dev.sarissa.internal.storage;

class MemoryStoreTest extends ObjectStoreContract {
    @Override
    protected ObjectStore newStore() {
        return new MemoryStore("memory://test");
    }
}
