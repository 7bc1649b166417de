package dev.sarissa.internal.commit;

import dev.sarissa.StorageException;
import dev.sarissa.UnsupportedFeatureException;
import dev.sarissa.internal.storage.TwoStepStore;
import dev.sarissa.internal.storage.runtime.Environment;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.PutResult;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** A put-if-absent that resolves lost replies by sending the same bytes again. */
public final class ConditionalPut {
    private static final int SENDS_MAX = 8;
    private static final long FIRST_PAUSE_MILLIS = 10;

    /** A store may retry each send for a minute by itself. */
    private static final long RESEND_MILLIS_MAX = 120_000;

    private ConditionalPut() {}

    /** If it throws, nothing was created and nothing will be. {@code EXISTS} may be an earlier send of our own. */
    public static PutResult send(ObjectStore store, Environment environment, String path, byte[] content) {
        return send(environment, SENDS_MAX, () -> store.putIfAbsent(path, content));
    }

    /** The same for an object that must not appear before {@code first} has returned. */
    static PutResult sendAfter(
            Runnable first, ObjectStore store, Environment environment, String path, byte[] content) {
        AtomicLong start = new AtomicLong();
        Runnable thenStart = () -> {
            first.run();
            start.set(environment.nowMillis());
        };
        PutResult result = TwoStepStore.putIfAbsentAfter(store, thenStart, environment.executor(), path, content);
        return resend(result, start.get(), environment, SENDS_MAX, () -> store.putIfAbsent(path, content));
    }

    /**
     * A send, or a plain put on a store that has no other. Some stores ignore the condition without saying so, and
     * so the caller must have seen that the path is free.
     */
    public static PutResult sendOrPut(ObjectStore store, Environment environment, String path, byte[] content) {
        try {
            return send(store, environment, path, content);
        } catch (UnsupportedFeatureException e) {
            store.put(path, content);
            return PutResult.CREATED;
        }
    }

    /** Stores bytes that a coordinator has chosen, and returns false if the store says that the path is taken. */
    static boolean sendIfPossible(ObjectStore store, Environment environment, String path, byte[] content) {
        return switch (sendOrPut(store, environment, path, content)) {
            case CREATED -> true;
            case EXISTS -> false;
            case UNKNOWN ->
                throw new StorageException(
                        "The store never answered the write of %s/%s.".formatted(store.location(), path));
        };
    }

    static PutResult send(Environment environment, int sendsMax, Supplier<PutResult> put) {
        long start = environment.nowMillis();
        return resend(put.get(), start, environment, sendsMax, put);
    }

    private static PutResult resend(
            PutResult reply, long start, Environment environment, int sendsMax, Supplier<PutResult> put) {
        PutResult result = reply;
        for (int sends = 1; result == PutResult.UNKNOWN && sends < sendsMax; sends++) {
            if (sends > 1 && environment.nowMillis() - start > RESEND_MILLIS_MAX) {
                break;
            }
            try {
                environment.sleep(FIRST_PAUSE_MILLIS << (sends - 1));
                result = put.get();
            } catch (StorageException e) {
                result = PutResult.UNKNOWN; // This send failed, but the first may still land.
            }
        }
        return result;
    }
}
