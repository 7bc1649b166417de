package dev.sarissa.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;

/** What happened in one history: its counts, its story, and the first rule that was broken. */
final class Journal {
    private final SortedMap<String, Long> counts = new TreeMap<>();
    private final List<String> story = new ArrayList<>();
    private long fingerprint;
    private Throwable failure;

    static void check(boolean holds, Supplier<String> otherwise) {
        if (!holds) {
            throw new AssertionError(otherwise.get());
        }
    }

    void count(String what) {
        count(what, 1);
    }

    void count(String what, long times) {
        if (times > 0) {
            counts.merge(what, times, Long::sum);
        }
    }

    void tell(String event) {
        if (failure == null) {
            story.add(event);
        }
    }

    /** Takes a store call into the fingerprint, which two runs of one seed must share. */
    void trace(int hash) {
        fingerprint = fingerprint * 1_000_003 + hash;
    }

    /** Keeps a failure from unwinding through the engine, which might take it for the store's. */
    void guard(Runnable work) {
        try {
            if (failure == null) {
                work.run();
            }
        } catch (RuntimeException | Error e) {
            failure = failure == null ? e : failure;
        }
    }

    SortedMap<String, Long> counts() {
        return counts;
    }

    List<String> story() {
        return story;
    }

    long fingerprint() {
        return fingerprint;
    }

    Optional<Throwable> failure() {
        return Optional.ofNullable(failure);
    }
}
