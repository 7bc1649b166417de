package dev.sarissa;

import java.io.Serializable;
import java.util.List;

/** Machines that build the files of an index, for {@link Table#createIndex(String, IndexType, IndexWorkers)}. */
public interface IndexWorkers {
    /** How many tasks can run at once. Each commit takes enough work to keep them busy. */
    int parallelism();

    /** Executes all the tasks, and returns their results in any order. */
    List<Result> execute(List<Task> tasks);

    /** Indexes one column of one data file. A task carries all that a worker needs, so it reads no manifest. */
    interface Task extends Serializable {
        /** Reads the column and writes its index. */
        Result execute(Session session);
    }

    /** The index that a task wrote. */
    interface Result extends Serializable {}
}
