package dev.sarissa.spark.internal.backfill;

import dev.sarissa.InvalidInputException;

/**
 * How to run a backfill.
 *
 * @param job empty to name the job after its expressions
 * @param vectorSize the size of new array columns, or 0 to leave them lists
 * @param taskRows bounds what Spark computes again when it loses an executor
 */
public record Request(String job, boolean recompute, boolean publish, int vectorSize, int taskRows) {
    public static final Request DEFAULT = new Request("", false, true, 0, 1 << 20);

    public Request named(String name) {
        return new Request(name, recompute, publish, vectorSize, taskRows);
    }

    public Request recomputing(boolean all) {
        return new Request(job, all, publish, vectorSize, taskRows);
    }

    public Request publishing(boolean publishes) {
        return new Request(job, recompute, publishes, vectorSize, taskRows);
    }

    public Request withVectorSize(int size) {
        return new Request(job, recompute, publish, size, taskRows);
    }

    public Request withTaskRows(int rows) {
        if (rows < 1) {
            throw new InvalidInputException("The rows of a task must be above 0, but are %d.".formatted(rows));
        }
        return new Request(job, recompute, publish, vectorSize, rows);
    }
}
