package dev.sarissa.spark.internal.backfill;

/**
 * How to run a backfill.
 *
 * @param job empty to name the job after its expressions
 * @param vectorSize the size of new array columns, or 0 to leave them lists
 * @param rowsPerTask bounds what Spark computes again when it loses an executor
 */
public record Request(String job, boolean recompute, boolean publish, int vectorSize, int rowsPerTask) {
    public static final Request DEFAULT = new Request("", false, true, 0, 1 << 20);

    public Request named(String name) {
        return new Request(name, recompute, publish, vectorSize, rowsPerTask);
    }

    public Request recomputing(boolean all) {
        return new Request(job, all, publish, vectorSize, rowsPerTask);
    }

    public Request publishing(boolean publishes) {
        return new Request(job, recompute, publishes, vectorSize, rowsPerTask);
    }

    public Request withVectorSize(int size) {
        return new Request(job, recompute, publish, size, rowsPerTask);
    }
}
