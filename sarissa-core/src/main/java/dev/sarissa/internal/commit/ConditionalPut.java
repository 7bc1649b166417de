package dev.sarissa.internal.commit;

import dev.sarissa.StorageException;
import dev.sarissa.internal.runtime.Environment;
import dev.sarissa.internal.store.ObjectStore;
import dev.sarissa.internal.store.PutResult;

/** A put-if-absent that resolves lost replies by sending the same bytes again. */
public final class ConditionalPut {
    private static final int SENDS_MAX = 8;
    private static final long FIRST_PAUSE_MILLIS = 10;

    private ConditionalPut() {}

    /** If it throws, nothing was created and nothing will be. {@code EXISTS} may be an earlier send of our own. */
    public static PutResult send(ObjectStore store, Environment environment, String path, byte[] content) {
        PutResult result = store.putIfAbsent(path, content);
        for (int sends = 1; result == PutResult.UNKNOWN && sends < SENDS_MAX; sends++) {
            try {
                environment.sleep(FIRST_PAUSE_MILLIS << (sends - 1));
                result = store.putIfAbsent(path, content);
            } catch (StorageException e) {
                result = PutResult.UNKNOWN; // This send failed, but the first may still land.
            }
        }
        return result;
    }
}
