package dev.sarissa.testing;

import dev.sarissa.internal.storage.runtime.Environment;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.random.RandomGenerator;

/** A world that repeats itself: its clock ticks with each look, a sleep only moves it on, and work runs at once. */
public final class SeededEnvironment implements Environment {
    private final AtomicLong clock;
    private final RandomGenerator random;

    public SeededEnvironment(RandomGenerator random, long startMillis) {
        this.random = random;
        clock = new AtomicLong(startMillis);
    }

    @Override
    public long nowMillis() {
        return clock.incrementAndGet();
    }

    @Override
    public long randomLong() {
        return random.nextLong();
    }

    @Override
    public void sleep(long millis) {
        clock.addAndGet(millis);
    }

    @Override
    public Executor executor() {
        return Runnable::run;
    }

    @Override
    public void close() {}
}
