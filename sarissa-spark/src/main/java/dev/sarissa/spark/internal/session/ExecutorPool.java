package dev.sarissa.spark.internal.session;

import dev.sarissa.work.WorkerPool;
import java.util.List;

/**
 * Spark's executors, as the workers of a compaction, an index or checksums.
 *
 * @param areTasksLong whether each gets a Spark task of its own, so that a lost executor repeats no other
 */
public record ExecutorPool(Settings settings, boolean areTasksLong) implements WorkerPool {
    @Override
    public int parallelism() {
        return Cluster.parallelism();
    }

    @Override
    public List<Result> execute(List<Task> tasks) {
        Settings shipped = settings;
        int partitions = areTasksLong ? tasks.size() : Math.min(tasks.size(), 4 * parallelism());
        return Cluster.context()
                .parallelize(tasks, Math.max(1, partitions))
                .map(task -> task.execute(shipped.taskSession()))
                .collect();
    }
}
