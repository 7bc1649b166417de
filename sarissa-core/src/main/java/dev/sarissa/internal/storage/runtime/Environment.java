package dev.sarissa.internal.storage.runtime;

import java.util.concurrent.Executor;

/** The world outside the store. Engine code takes time, randomness and background threads from here alone. */
public interface Environment extends AutoCloseable {
    /** Milliseconds since the Unix epoch. No safety rule depends on its accuracy. */
    long nowMillis();

    /** 64 random bits, good enough to name files with. */
    long randomLong();

    void sleep(long millis);

    /** Runs work in the background when a thread is free, and on the calling thread otherwise, so it cannot deadlock. */
    Executor executor();

    @Override
    void close();
}
