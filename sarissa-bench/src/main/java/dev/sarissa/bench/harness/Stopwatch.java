package dev.sarissa.bench.harness;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Times steps, from any number of threads. What happens between steps is off the clock. */
public final class Stopwatch {
    private static final int UNTIMED_LIMIT_SECONDS = 900;
    private static final Map<Thread, Long> RUNNING = new ConcurrentHashMap<>();
    private static final AtomicLong LAST_ENDED = new AtomicLong(System.nanoTime());

    private final List<Double> samples = new ArrayList<>();

    /** The steps of several stopwatches that have stopped. */
    public static Stopwatch of(List<Stopwatch> parts) {
        Stopwatch whole = new Stopwatch();
        parts.forEach(part -> whole.samples.addAll(part.samples));
        return whole;
    }

    public <T> T time(Supplier<T> step) {
        long start = System.nanoTime();
        RUNNING.put(Thread.currentThread(), start);
        try {
            T result = step.get();
            add(secondsSince(start));
            return result;
        } finally {
            RUNNING.remove(Thread.currentThread());
            LAST_ENDED.set(System.nanoTime());
        }
    }

    public void run(Runnable step) {
        time(() -> {
            step.run();
            return step;
        });
    }

    private synchronized void add(double seconds) {
        samples.add(seconds);
    }

    public synchronized int count() {
        return samples.size();
    }

    public synchronized double total() {
        return samples.stream().mapToDouble(Double::doubleValue).sum();
    }

    public double mean() {
        return total() / count();
    }

    public synchronized double median() {
        List<Double> sorted = samples.stream().sorted().toList();
        return (sorted.get(sorted.size() / 2) + sorted.get((sorted.size() - 1) / 2)) / 2;
    }

    /** The time that this share of the steps did not exceed. */
    public synchronized double quantile(double share) {
        return samples.stream().sorted().toList().get((int) Math.ceil(share * samples.size()) - 1);
    }

    public synchronized double max() {
        return Collections.max(samples);
    }

    public static double secondsSince(long nanoTime) {
        return (System.nanoTime() - nanoTime) / 1e9;
    }

    /** Returns once a step of this JVM has exceeded the limit, or untimed work seems to hang. */
    static Measured<?> awaitOverrun(int limitSeconds) throws InterruptedException {
        while (RUNNING.values().stream().allMatch(start -> secondsSince(start) <= limitSeconds)) {
            if (RUNNING.isEmpty() && secondsSince(LAST_ENDED.get()) > UNTIMED_LIMIT_SECONDS) {
                return Measured.missing("failed: set-up took over " + UNTIMED_LIMIT_SECONDS + " s");
            }
            Thread.sleep(250);
        }
        return Measured.over(limitSeconds);
    }
}
