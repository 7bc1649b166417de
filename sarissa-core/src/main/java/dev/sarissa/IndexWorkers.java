package dev.sarissa;

import java.io.Serializable;
import java.util.List;

/**
 * Machines that build the files of an index, for {@link Table#createIndex(String, IndexType, IndexWorkers)}, or block
 * checksums, for {@link ChecksumOptions#withWorkers}.
 */
public interface IndexWorkers {
    /** How many tasks can run at once. Each commit takes enough work to keep them busy. */
    int parallelism();

    /** Executes all the tasks, and returns their results in any order. */
    List<Result> execute(List<Task> tasks);

    /** The work on one data file. A task carries all that a worker needs, so it reads no manifest. */
    interface Task extends Serializable {
        /** Reads the file, and writes the index of one of its columns or its checksums. */
        Result execute(Session session);
    }

    /** What a task wrote. */
    interface Result extends Serializable {}
}
