package dev.sarissa.internal.storage.runtime;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Maps items in order, working ahead of the consumer in the background. It starts with one item and doubles the
 * number for each slow one, so a consumer who wants little causes little work.
 */
public final class Ahead<T, R> implements Iterator<R>, AutoCloseable {
    private final Iterator<T> items;
    private final Predicate<T> isSlow;
    private final Function<T, R> work;
    private final Executor executor;
    private final int windowMax;
    private final Deque<CompletableFuture<R>> started = new ArrayDeque<>();
    private int window = 1;

    /** Items that are not slow are worked on by the consumer's thread. */
    public Ahead(Iterator<T> items, Predicate<T> isSlow, Function<T, R> work, Executor executor, int windowMax) {
        this.items = items;
        this.isSlow = isSlow;
        this.work = work;
        this.executor = executor;
        this.windowMax = windowMax;
    }

    @Override
    public boolean hasNext() {
        return !started.isEmpty() || items.hasNext();
    }

    @Override
    public R next() {
        boolean anySlow = false;
        while (started.size() < window && items.hasNext()) {
            T item = items.next();
            boolean slow = isSlow.test(item);
            anySlow |= slow;
            started.add(CompletableFuture.supplyAsync(
                    () -> work.apply(item), slow && window > 1 ? executor : Runnable::run));
        }
        window = anySlow ? Math.min(2 * window, windowMax) : window;
        return Parallel.join(started.remove());
    }

    /** Waits for the work under way. A failure of work that nobody asked for is not reported. */
    @Override
    public void close() {
        while (!started.isEmpty()) {
            started.remove().handle((result, failure) -> true).join();
        }
    }
}
