package dev.sarissa.internal.storage.runtime;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;

/** Overlaps independent requests. */
public final class Parallel {
    private Parallel() {}

    /** Applies {@code work} to every item, waits for all of them, and throws the first failure. */
    public static <T, R> List<R> map(Executor executor, List<T> items, Function<T, R> work) {
        if (items.size() == 1) {
            return Collections.singletonList(work.apply(items.get(0)));
        }
        List<CompletableFuture<R>> futures = new ArrayList<>(items.size());
        for (int i = 0; i < items.size(); i++) {
            T item = items.get(i);
            Executor where = i == items.size() - 1 ? Runnable::run : executor;
            try {
                futures.add(CompletableFuture.supplyAsync(() -> work.apply(item), where));
            } catch (RuntimeException | Error noThread) {
                // The work under way may use what the caller frees once this returns.
                futures.add(CompletableFuture.failedFuture(noThread));
                break;
            }
        }
        join(CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new)));
        return futures.stream().map(CompletableFuture::join).toList();
    }

    public static <T> void forEach(Executor executor, List<T> items, Consumer<T> work) {
        map(executor, items, item -> {
            work.accept(item);
            return item;
        });
    }

    /** Waits for a result, and throws a failure as the exception that it was. */
    public static <R> R join(CompletableFuture<R> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof RuntimeException failure) {
                throw failure;
            }
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e;
        }
    }
}
