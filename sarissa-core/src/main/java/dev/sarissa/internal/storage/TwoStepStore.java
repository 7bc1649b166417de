package dev.sarissa.internal.storage;

import dev.sarissa.internal.storage.runtime.Parallel;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.PutResult;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** A store that writes an object's bytes before it names them, so that other work can run beside the first step, and objects can share the second. */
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

    /** Makes the contents of some paths, and {@linkplain #put puts} them, side by side. If it throws, none need be durable. */
    void putAll(Executor executor, Map<String, Supplier<byte[]>> contents);

    /** The same for any store. */
    static void putAll(ObjectStore store, Executor executor, Map<String, Supplier<byte[]>> contents) {
        if (store instanceof TwoStepStore steps) {
            steps.putAll(executor, contents);
        } else {
            Parallel.forEach(
                    executor,
                    List.copyOf(contents.entrySet()),
                    object -> store.put(object.getKey(), object.getValue().get()));
        }
    }
}
