package dev.sarissa.simulation;

import dev.sarissa.internal.storage.runtime.Workers;
import java.io.PrintStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** Runs many histories, and prints what happened in them. */
public final class Simulate {
    private static final int FAILURES_MAX = 10;
    private static final int PROGRESS_EVERY = 10_000;

    private final SortedMap<String, Long> counts = new TreeMap<>();
    private final SortedMap<Long, Journal> failures = new TreeMap<>();
    private long histories;

    /** Runs the histories of consecutive seeds, and stops early after a few failures. */
    static Simulate run(long firstSeed, long histories, int threads, PrintStream progress) {
        Simulate all = new Simulate();
        Iterator<Long> seeds = LongStream.range(firstSeed, firstSeed + histories)
                .takeWhile(seed -> all.goesOn())
                .iterator();
        Workers.run(threads, seeds, seed -> all.add(seed, Simulation.run(seed), progress));
        return all;
    }

    private synchronized boolean goesOn() {
        return failures.size() < FAILURES_MAX;
    }

    private synchronized void add(long seed, Journal journal, PrintStream progress) {
        journal.counts().forEach((what, count) -> counts.merge(what, count, Long::sum));
        journal.failure().ifPresent(failure -> {
            failures.put(seed, journal);
            progress.println(describe(seed, failure));
        });
        if (++histories % PROGRESS_EVERY == 0) {
            progress.printf(Locale.ROOT, "%,d histories so far%n", histories);
        }
    }

    private static String describe(long seed, Throwable failure) {
        return "Seed %d fails: %s%n  Replay it with: scripts/simulate --histories 1 --seed %d"
                .formatted(seed, failure, seed);
    }

    synchronized SortedMap<String, Long> counts() {
        return counts;
    }

    synchronized List<String> failures() {
        return failures.entrySet().stream()
                .map(entry ->
                        describe(entry.getKey(), entry.getValue().failure().orElseThrow()))
                .toList();
    }

    public static void main(String[] arguments) {
        Map<String, Long> options = new HashMap<>(Map.of("--histories", 100_000L, "--seed", 1L, "--threads", (long)
                Runtime.getRuntime().availableProcessors()));
        for (int i = 0; i < arguments.length; i += 2) {
            if (!options.containsKey(arguments[i])
                    || i + 1 == arguments.length
                    || !arguments[i + 1].matches("[1-9]\\d{0,17}")) {
                System.err.println(
                        "Usage: scripts/simulate [--histories N] [--seed S] [--threads T], each a positive number");
                System.exit(2);
            }
            options.put(arguments[i], Long.parseLong(arguments[i + 1]));
        }
        boolean passed = options.get("--histories") == 1 ? replay(options.get("--seed")) : survey(options);
        System.exit(passed ? 0 : 1);
    }

    private static boolean replay(long seed) {
        Journal journal = Simulation.run(seed);
        journal.story().forEach(System.out::println);
        journal.failure().ifPresent(failure -> failure.printStackTrace(System.out));
        System.out.printf("Seed %d has the fingerprint %016x.%n", seed, journal.fingerprint());
        return journal.failure().isEmpty();
    }

    private static boolean survey(Map<String, Long> options) {
        long start = System.nanoTime();
        int threads = (int) Math.min(1024, options.get("--threads"));
        Simulate all = run(options.get("--seed"), options.get("--histories"), threads, System.out);
        all.counts().forEach((what, count) -> System.out.printf(Locale.ROOT, "%,13d  %s%n", count, what));
        System.out.printf(
                Locale.ROOT,
                "%,d histories from seed %d in %d s: %d failed.%n",
                all.histories,
                options.get("--seed"),
                Duration.ofNanos(System.nanoTime() - start).toSeconds(),
                all.failures().size());
        return all.failures().isEmpty();
    }
}
