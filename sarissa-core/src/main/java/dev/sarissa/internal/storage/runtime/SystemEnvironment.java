package dev.sarissa.internal.storage.runtime;

import dev.sarissa.StorageException;
import java.security.SecureRandom;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The real clock, a secure random source and a bounded pool of daemon threads. */
public final class SystemEnvironment implements Environment {
    private final SecureRandom random = new SecureRandom();
    private final ThreadPoolExecutor pool;

    public SystemEnvironment(int threads) {
        pool = new ThreadPoolExecutor(
                0,
                threads,
                30,
                TimeUnit.SECONDS,
                new SynchronousQueue<>(),
                SystemEnvironment::daemon,
                (work, full) -> work.run());
    }

    private static Thread daemon(Runnable work) {
        Thread thread = new Thread(work, "sarissa-io");
        thread.setDaemon(true);
        return thread;
    }

    @Override
    public long nowMillis() {
        return System.currentTimeMillis();
    }

    @Override
    public long randomLong() {
        return random.nextLong();
    }

    @Override
    public void sleep(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StorageException("Interrupted while waiting for the store.", e);
        }
    }

    @Override
    public Executor executor() {
        return pool;
    }

    /** Waits for background work, so that none outlives the session. */
    @Override
    public void close() {
        pool.shutdown();
        try {
            pool.awaitTermination(1, TimeUnit.MINUTES);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
