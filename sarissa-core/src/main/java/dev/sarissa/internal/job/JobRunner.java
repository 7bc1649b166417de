package dev.sarissa.internal.job;

import dev.sarissa.BatchFunction;
import dev.sarissa.CorruptTableException;
import dev.sarissa.ExpiredTaskException;
import dev.sarissa.FunctionFailedException;
import dev.sarissa.JobTask;
import dev.sarissa.RunOptions;
import dev.sarissa.StorageException;
import dev.sarissa.internal.storage.runtime.Workers;
import dev.sarissa.internal.write.sink.FunctionBatches;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a function over a job's pending rows, and stages each fragment as soon as it is done. */
final class JobRunner {
    /** A function that fails this often in a row is taken to be broken, rather than its input to be bad. */
    private static final int FAILURES_IN_A_ROW_MAX = 16;

    private static final long LOOK_EVERY_MILLIS = 5_000;
    private static final int PLANS_MAX = 20;

    private final TableJob job;
    private final FunctionBatches function;
    private final RunOptions options;
    private long lastFragmentId = -1;
    private long fragments;
    private long nextLookMillis;
    private long stagedTasks;
    private long stagedRows;
    private long failures;
    private int failuresInARow;
    private @Nullable FunctionFailedException firstFailure;

    JobRunner(TableJob job, BatchFunction function, RunOptions options) {
        this.job = job;
        this.function = new FunctionBatches(function, job.definition().outputs().fields());
        this.options = options;
    }

    /** Cleanup keeps only the version that the job's newest tasks read, so a long run may have to plan again. */
    long run() {
        for (int plans = 1; ; plans++) {
            Stream<JobTask> tasks = job.pending();
            long cleanups = job.table().log().known().retention().cleanups();
            startPlan();
            try {
                Workers.run(
                        options.threads(), tasks.takeWhile(this::admit).iterator(), task -> runTask((ValueTask) task));
                return result();
            } catch (ExpiredTaskException e) {
                if (plans == PLANS_MAX) {
                    throw e;
                }
            } catch (CorruptTableException e) {
                if (plans == PLANS_MAX || job.table().log().latest().retention().cleanups() == cleanups) {
                    throw e;
                }
            } catch (StorageException e) {
                if (hasEndedBefore(e)) {
                    return result();
                }
                throw e;
            }
        }
    }

    /** Once another process has ended the job, cleanup may delete a file that a task is still writing. */
    private boolean hasEndedBefore(StorageException failure) {
        try {
            return job.hasFinished(job.table().latest());
        } catch (StorageException e) {
            throw failure;
        }
    }

    private synchronized void startPlan() {
        nextLookMillis = job.table().environment().nowMillis() + LOOK_EVERY_MILLIS;
        lastFragmentId = -1;
        fragments = Math.min(fragments, stagedTasks);
        failures = 0;
        firstFailure = null;
    }

    private synchronized boolean admit(JobTask task) {
        if (task.fragmentId() != lastFragmentId) {
            lastFragmentId = task.fragmentId();
            fragments++;
        }
        return fragments <= options.maxFragments() && failuresInARow < FAILURES_IN_A_ROW_MAX && !hasEnded();
    }

    /** Looks now and then whether another process has finished the job, and throws if one has aborted it. */
    private boolean hasEnded() {
        long now = job.table().environment().nowMillis();
        if (now < nextLookMillis) {
            return false;
        }
        nextLookMillis = now + LOOK_EVERY_MILLIS;
        return job.hasFinished(job.table().latest());
    }

    private void runTask(ValueTask task) {
        try {
            job.stage(task.run(job.table(), function));
        } catch (FunctionFailedException e) {
            failed(e);
            return;
        }
        staged(task.rows());
        options.listener().accept(task.rows());
    }

    private synchronized void staged(long rows) {
        stagedTasks++;
        stagedRows += rows;
        failuresInARow = 0;
    }

    private synchronized void failed(FunctionFailedException failure) {
        failures++;
        failuresInARow++;
        if (firstFailure == null || failure.fragmentId() < firstFailure.fragmentId()) {
            firstFailure = failure;
        }
    }

    private synchronized long result() {
        if (firstFailure == null) {
            return stagedRows;
        }
        String reason = String.valueOf(firstFailure.getMessage());
        throw new FunctionFailedException(
                "%s%s%s What was computed for other fragments (rows: %d) stays staged; run job '%s' again to do the rest."
                        .formatted(
                                reason,
                                reason.endsWith(".") ? "" : ".",
                                failures > 1 ? " It failed on " + (failures - 1) + " more." : "",
                                stagedRows,
                                job.name()),
                firstFailure.fragmentId(),
                firstFailure.getCause());
    }
}
