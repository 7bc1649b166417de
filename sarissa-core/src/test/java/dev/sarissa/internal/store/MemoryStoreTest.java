package dev.sarissa.internal.store;

class MemoryStoreTest extends ObjectStoreContract {
    @Override
    protected ObjectStore newStore() {
        return new MemoryStore("memory://test");
    }
}
