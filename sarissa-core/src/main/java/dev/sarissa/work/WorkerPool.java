package dev.sarissa.work;

import dev.sarissa.ChecksumOptions;
import dev.sarissa.Compaction;
import dev.sarissa.Session;
import dev.sarissa.Table;
import java.io.Serializable;
import java.util.List;

/**
 * Machines that run the tasks of {@link Compaction#run(WorkerPool)}, {@link Table#createIndex(String, IndexType,
 * WorkerPool)} and {@link ChecksumOptions#withWorkers}. A connector implements it. The core plans and commits.
 */
public interface WorkerPool {
    /** How many tasks can run at once. Each commit takes enough work to keep them busy. */
    int parallelism();

    /** Executes all the tasks, and returns their results in the same order. */
    List<Result> execute(List<Task> tasks);

    /** A task carries all that a worker needs, so it reads no manifest. It is safe to repeat. */
    interface Task extends Serializable {
        /** Writes the task's files. The table does not change until the result is committed. */
        Result execute(Session session);
    }

    /** What a task wrote. */
    interface Result extends Serializable {}
}
