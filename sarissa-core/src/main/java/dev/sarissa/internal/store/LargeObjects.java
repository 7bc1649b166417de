package dev.sarissa.internal.store;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A remote store's ways to move an object that is too large to hold in memory. */
public interface LargeObjects {
    /** The store under any wrappers, if it has these ways. */
    static Optional<LargeObjects> beneath(ObjectStore store) {
        if (store instanceof StoreWrapper wrapper) {
            return beneath(wrapper.delegate());
        }
        return store instanceof LargeObjects large ? Optional.of(large) : Optional.empty();
    }

    /** Writes a local file as an object, durably. Readers see all of it or none of it. */
    void upload(String path, Path file);

    /** Whether Lance can name an object. */
    boolean lanceCanRead(String path);

    /** How Lance can read an object itself, with the credentials of this moment. */
    Access access(String path);

    /**
     * An object's URI and Lance's storage options for it.
     *
     * @param secrets the options' values that must never be shown
     */
    record Access(String uri, Map<String, String> options, List<String> secrets) {
        /** A text from elsewhere without the secrets, which a server may echo in an error. */
        public String redact(String text) {
            return secrets.stream().reduce(text, (rest, secret) -> rest.replace(secret, "***"));
        }

        @Override
        public String toString() {
            return uri;
        }
    }
}
