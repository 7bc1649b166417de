package dev.sarissa.internal.write;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.context.Handles;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.storage.runtime.Workers;
import dev.sarissa.work.WorkerPool;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs file tasks.
 *
 * @param machines a user's workers, or null for the threads of this process
 * @param listener is given each result as soon as this process has it
 */
record FileWorkers<R extends FileTask.Built>(
        TableContext table, @Nullable WorkerPool machines, Class<R> type, Consumer<R> listener) {
    int parallelism() {
        return machines == null ? Runtime.getRuntime().availableProcessors() : machines.parallelism();
    }

    /** The tasks have different targets. {@code what} names the work in an error. */
    Map<FileTask.Target, R> execute(List<? extends FileTask> tasks, String what) {
        Map<FileTask.Target, R> results = new ConcurrentHashMap<>();
        Consumer<WorkerPool.Result> take = handle -> {
            R result = Handles.unwrap(handle, type);
            listener.accept(result);
            results.put(result.target(), result);
        };
        if (machines == null) {
            Workers.run(
                    table.environment().executor(),
                    parallelism(),
                    tasks.iterator(),
                    task -> take.accept(task.execute(table)));
        } else {
            machines.execute(List.copyOf(tasks)).forEach(take);
        }
        if (results.size() != tasks.size() || !tasks.stream().allMatch(task -> results.containsKey(task.target()))) {
            throw new InvalidInputException(
                    "The workers must return one result for each task of the %s, and no other.".formatted(what));
        }
        return results;
    }
}
