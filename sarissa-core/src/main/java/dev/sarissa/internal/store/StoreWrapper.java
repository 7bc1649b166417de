package dev.sarissa.internal.store;

/** A store that passes its calls on to another. */
public interface StoreWrapper extends ObjectStore {
    ObjectStore delegate();

    @Override
    default String location() {
        return delegate().location();
    }

    @Override
    default boolean isDistant() {
        return delegate().isDistant();
    }
}
