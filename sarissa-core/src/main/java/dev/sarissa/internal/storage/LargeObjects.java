package dev.sarissa.internal.storage;

import java.nio.file.Path;
import java.util.Optional;

/** A remote store's way to write an object that is too large to hold in memory. */
public interface LargeObjects {
    /** The store under any wrappers, if it has this way. */
    static Optional<LargeObjects> beneath(ObjectStore store) {
        if (store instanceof StoreWrapper wrapper) {
            return beneath(wrapper.delegate());
        }
        return store instanceof LargeObjects large ? Optional.of(large) : Optional.empty();
    }

    /** Writes a local file as an object, durably. Readers see all of it or none of it. */
    void upload(String path, Path file);
}
