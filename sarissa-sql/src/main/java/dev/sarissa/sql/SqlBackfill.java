package dev.sarissa.sql;

import dev.sarissa.BatchFunction;
import dev.sarissa.ComputedColumn;
import dev.sarissa.Job;
import dev.sarissa.JobBuilder;
import dev.sarissa.RunOptions;
import dev.sarissa.Table;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.work.BackfillOptions;
import dev.sarissa.work.BackfillReport;
import dev.sarissa.work.BackfillRun;
import dev.sarissa.work.BackfillStart;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * A backfill by SQL, as the command and the server run it. Both name its job alike, so either resumes the other's.
 *
 * @param name the job's, or null for one that follows from the work
 * @param filter the predicate that the driver gives the job, if any
 */
public record SqlBackfill(
        Table table,
        SqlFunction function,
        @Nullable String name,
        boolean recompute,
        @Nullable String filter) {
    /** What a front end adds. */
    public interface Driver {
        /** Gives a job the caller's filter, function version and so on. */
        JobBuilder describe(JobBuilder plain);

        /** Makes all the passes of a run. */
        default BackfillReport compute(BackfillStart.Running started, BatchFunction function, RunOptions threads) {
            return started.run().compute(function, threads);
        }

        /** Is told of an open job for the same columns that computes something else. Its staged values are not used. */
        default void leftOpen(Job job) {}
    }

    /** What it has done, and under which name. There is no job if there was nothing to do. */
    public record Done(String name, Optional<Job> job, BackfillReport report) {}

    /** Begins or resumes the job, and runs it. */
    public Done run(Driver driver, BackfillOptions options, RunOptions threads, BufferAllocator allocator) {
        List<String> outputs = Fields.names(function.outputs());
        String own = name != null
                ? name
                : BackfillRun.jobName(
                        table,
                        Collections.min(outputs),
                        function.description() + (recompute && filter != null ? " where " + filter : ""),
                        recompute);
        Function<String, JobBuilder> described = any -> driver.describe(function.job(table, any));
        Optional<Job> earlier = name != null || recompute
                ? Optional.empty()
                : BackfillRun.resumeEarlier(table, own, outputs, described, driver::leftOpen);
        BackfillStart start = earlier.isPresent()
                ? new BackfillStart.Running(earlier.get(), earlier.get().backfill(options))
                : described.apply(own).start(options);
        if (start instanceof BackfillStart.UpToDate nothing) {
            return new Done(own, Optional.empty(), nothing.report());
        }
        BackfillStart.Running running = (BackfillStart.Running) start;
        BackfillReport report = driver.compute(running, function, threads);
        if (outputs.size() > 1 && report.failedRows() > 0 && report.pendingRows() == 0 && options.publishes()) {
            retryEachAlone(driver, options, threads.withMaxFragments(Long.MAX_VALUE), allocator);
        }
        return new Done(running.job().name(), Optional.of(running.job()), report);
    }

    /** Where one of several expressions has failed on a row, this gives the others their values. */
    private void retryEachAlone(Driver driver, BackfillOptions options, RunOptions threads, BufferAllocator allocator) {
        List<String> outputs = Fields.names(function.outputs());
        for (ComputedColumn column : table.latest().computedColumns(outputs)) {
            if (outputs.contains(column.name())) {
                Job alone = table.refreshing(column.name()).retryFailed().begin();
                BackfillRun run =
                        alone.backfill(options.withRecordedErrors(true).withMaxErrors(Long.MAX_VALUE));
                driver.compute(
                        new BackfillStart.Running(alone, run),
                        SqlFunction.refreshing(column, alone, allocator),
                        threads);
            }
        }
    }
}
