package dev.sarissa.internal.storage.runtime;

import java.util.Collections;
import java.util.Iterator;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs CPU-bound or user-supplied work on threads of its own, which end with the call. */
public final class Workers {
    private Workers() {}

    /**
     * Hands each item to one of {@code threads} threads, the caller's among them. After a failure no further item is
     * started, and the failure is thrown once those under way have ended.
     */
    public static <T> void run(int threads, Iterator<T> items, Consumer<T> work) {
        run(task -> new Thread(task, "sarissa-worker").start(), threads, items, work);
    }

    /** The same on an executor's threads. */
    public static <T> void run(Executor executor, int threads, Iterator<T> items, Consumer<T> work) {
        if (threads == 1) {
            items.forEachRemaining(work);
            return;
        }
        AtomicBoolean failed = new AtomicBoolean();
        Supplier<@Nullable T> next = () -> {
            synchronized (failed) {
                return !failed.get() && items.hasNext() ? items.next() : null;
            }
        };
        Parallel.forEach(executor, Collections.nCopies(threads, next), source -> {
            try {
                Pull.iterator(source).forEachRemaining(work);
            } catch (RuntimeException | Error e) {
                failed.set(true);
                throw e;
            }
        });
    }
}
