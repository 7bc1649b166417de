package dev.sarissa.internal.storage;

import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.PutResult;
import java.util.concurrent.Executor;

/** A store that writes an object's bytes before it names them, so that other work can run beside the first step. */
public interface TwoStepStore extends ObjectStore {
    /**
     * A {@link #putIfAbsent} whose object appears only after {@code first} has returned, and not at all if that throws.
     * Nothing is left running either way.
     */
    PutResult putIfAbsentAfter(Runnable first, Executor executor, String path, byte[] content);

    /** The same for any store. One that has no two steps gets its put once {@code first} has returned. */
    static PutResult putIfAbsentAfter(
            ObjectStore store, Runnable first, Executor executor, String path, byte[] content) {
        if (store instanceof TwoStepStore steps) {
            return steps.putIfAbsentAfter(first, executor, path, content);
        }
        first.run();
        return store.putIfAbsent(path, content);
    }
}
