package dev.sarissa.internal.job;

import dev.sarissa.BatchFunction;
import dev.sarissa.FunctionFailedException;
import dev.sarissa.JobResult;
import dev.sarissa.RunOptions;
import dev.sarissa.SarissaException;
import dev.sarissa.internal.metadata.model.WrittenCells;
import dev.sarissa.internal.storage.runtime.Workers;
import dev.sarissa.internal.write.CellWriter;
import dev.sarissa.internal.write.sink.FunctionBatches;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Drives a backfill on threads of this process. */
final class JobRunner {
    private final TableJob job;
    private final BackfillPolicy policy;
    private final FunctionBatches function;
    private final RunOptions options;
    private final AtomicLong stagedTasks = new AtomicLong();

    private long fragments;
    private long lastFragmentId;
    private volatile boolean hasError;

    JobRunner(TableJob job, BackfillPolicy policy, BatchFunction function, RunOptions options) {
        this.job = job;
        this.policy = policy;
        this.function = new FunctionBatches(function, job.definition().outputs().fields());
        this.options = options;
    }

    /** Makes passes until one reaches its end, and returns the rows that the run has staged. */
    long stagePending() {
        do {
            fragments = Math.min(fragments, stagedTasks.get());
            lastFragmentId = -1;
            hasError = false;
            try {
                Iterator<ValueTask> tasks =
                        job.pending(options.threads(), TaskPlanner::task).iterator();
                Workers.run(
                        options.threads(),
                        Collections.nCopies(options.threads(), tasks).iterator(),
                        this::work);
            } catch (SarissaException e) {
                if (!policy.survives(e)) {
                    throw e;
                }
            }
        } while (policy.repeatsPass());
        return policy.report().computedRows();
    }

    boolean isAtLimit() {
        return fragments >= options.maxFragments();
    }

    private synchronized @Nullable ValueTask next(Iterator<ValueTask> tasks) {
        while (!hasError && fragments <= options.maxFragments() && tasks.hasNext() && policy.goesOn()) {
            ValueTask task = tasks.next();
            if (!policy.failedFragments().contains(task.fragmentId())) {
                fragments += task.fragmentId() == lastFragmentId ? 0 : 1;
                lastFragmentId = task.fragmentId();
                return fragments <= options.maxFragments() ? task : null;
            }
        }
        return null;
    }

    /** One thread's part of a pass. Tasks are taken one at a time, so slow ones are spread evenly however small. */
    private void work(Iterator<ValueTask> tasks) {
        try {
            ValueTask task = next(tasks);
            if (task != null) {
                try (Worker worker = new Worker(task.writer(job.table()))) {
                    for (; task != null; task = next(tasks)) {
                        worker.compute(task);
                    }
                }
            }
        } catch (RuntimeException | Error e) {
            hasError = true;
            throw e;
        }
    }

    private final class Worker implements AutoCloseable {
        private final CellWriter cells;
        private final StagingPace pace = new StagingPace(job.table().environment());
        private final BadRowSearch search = new BadRowSearch(job.table(), function, policy.recordsErrors());
        private final List<ValueTask> unstaged = new ArrayList<>();

        Worker(CellWriter cells) {
            this.cells = cells;
        }

        void compute(ValueTask task) {
            BadRowSearch.Outcome outcome;
            try {
                outcome = search.compute(task, cells, policy.errorsLeft());
            } catch (FunctionFailedException e) {
                stage(); // Otherwise failures with successes between them would count as in a row.
                policy.failed(e);
                return;
            }
            if (outcome.hasValues()) {
                unstaged.add(task);
            }
            if (!outcome.failures().isEmpty()) {
                stage();
                policy.failedRows(
                        task.token(job.table(), job.definition().key()),
                        outcome.failures(),
                        !outcome.hasValues(),
                        outcome.cause());
            } else if (pace.isDue(cells)) {
                stage();
            }
        }

        private void stage() {
            List<ValueTask> tasks = List.copyOf(unstaged);
            unstaged.clear();
            List<JobResult> results = new ArrayList<>();
            for (WrittenCells written : cells.finish()) {
                results.add(tasks.get(results.size()).result(written));
            }
            job.stage(results);
            for (JobResult result : results) {
                stagedTasks.incrementAndGet();
                policy.staged(result.rows());
                options.listener().accept(result.rows());
            }
        }

        /** Stages the tasks that were done, also when a later one has failed. */
        @Override
        public void close() {
            try (cells) {
                if (!unstaged.isEmpty()) {
                    stage();
                }
            }
        }
    }
}
