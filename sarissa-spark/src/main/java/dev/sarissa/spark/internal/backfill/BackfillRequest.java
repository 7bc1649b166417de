package dev.sarissa.spark.internal.backfill;

import dev.sarissa.InvalidInputException;
import dev.sarissa.work.BackfillOptions;

/**
 * How to run a backfill.
 *
 * @param job empty to name the job after its expressions
 * @param vectorSize the size of new array columns, or 0 to leave them lists
 * @param taskRows bounds what Spark computes again when it loses an executor
 */
public record BackfillRequest(String job, boolean recompute, boolean publish, int vectorSize, int taskRows) {
    public static final BackfillRequest DEFAULT = new BackfillRequest("", false, true, 0, 1 << 20);

    BackfillOptions options() {
        return BackfillOptions.defaults().withPublish(publish);
    }

    public BackfillRequest named(String name) {
        return new BackfillRequest(name, recompute, publish, vectorSize, taskRows);
    }

    public BackfillRequest recomputing(boolean all) {
        return new BackfillRequest(job, all, publish, vectorSize, taskRows);
    }

    public BackfillRequest publishing(boolean publishes) {
        return new BackfillRequest(job, recompute, publishes, vectorSize, taskRows);
    }

    public BackfillRequest withVectorSize(int size) {
        return new BackfillRequest(job, recompute, publish, size, taskRows);
    }

    public BackfillRequest withTaskRows(int rows) {
        if (rows < 1) {
            throw new InvalidInputException("The rows of a task must be above 0, but are %d.".formatted(rows));
        }
        return new BackfillRequest(job, recompute, publish, vectorSize, rows);
    }
}
