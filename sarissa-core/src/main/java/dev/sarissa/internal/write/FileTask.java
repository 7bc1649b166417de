package dev.sarissa.internal.write;

import dev.sarissa.InvalidInputException;
import dev.sarissa.Session;
import dev.sarissa.internal.context.Handles;
import dev.sarissa.internal.context.TableAddress;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.runtime.Workers;
import dev.sarissa.work.WorkerPool;
import java.io.Serializable;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Reads one data file, and writes something that describes it. */
interface FileTask extends WorkerPool.Task {
    TableAddress table();

    Target target();

    Built execute(TableContext context);

    @Override
    default Built execute(Session session) {
        return execute(table().in(session));
    }

    /**
     * What a task builds.
     *
     * @param part tells apart the things that one file can have
     */
    record Target(ObjectId file, String part) implements Serializable {}

    /** A task's result. */
    interface Built extends WorkerPool.Result {
        Target target();
    }

    /**
     * Has workers, which may be a user's, execute some tasks with different targets.
     *
     * @param what names the work in an error
     */
    static <R extends Built> Map<Target, R> executeAll(
            WorkerPool workers, Collection<? extends FileTask> tasks, Class<R> type, String what) {
        Map<Target, R> results = new HashMap<>();
        for (WorkerPool.Result handle : workers.execute(List.copyOf(tasks))) {
            R result = Handles.unwrap(handle, type);
            results.put(result.target(), result);
        }
        if (results.size() != tasks.size() || !tasks.stream().allMatch(task -> results.containsKey(task.target()))) {
            throw new InvalidInputException(
                    "The workers must return one result for each task of the %s, and no other.".formatted(what));
        }
        return results;
    }

    /**
     * The threads of this process, as workers.
     *
     * @param listener is given each result as soon as it is made
     */
    record Local(TableContext context, Consumer<WorkerPool.Result> listener) implements WorkerPool {
        @Override
        public int parallelism() {
            return Runtime.getRuntime().availableProcessors();
        }

        @Override
        public List<Result> execute(List<Task> tasks) {
            Result[] results = new Result[tasks.size()];
            Iterator<Integer> positions = IntStream.range(0, results.length).iterator();
            Workers.run(context.environment().executor(), parallelism(), positions, position -> {
                results[position] = ((FileTask) tasks.get(position)).execute(context);
                listener.accept(results[position]);
            });
            return List.of(results);
        }
    }
}
