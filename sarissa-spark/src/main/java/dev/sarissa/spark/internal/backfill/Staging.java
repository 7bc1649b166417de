package dev.sarissa.spark.internal.backfill;

import dev.sarissa.ConflictException;
import dev.sarissa.FunctionFailedException;
import dev.sarissa.Job;
import dev.sarissa.JobStager;
import dev.sarissa.SarissaException;
import dev.sarissa.Scan;
import dev.sarissa.spark.BackfillFailedException;
import dev.sarissa.spark.internal.read.Source;
import dev.sarissa.spark.internal.session.Cluster;
import dev.sarissa.spark.internal.table.Frames;
import dev.sarissa.work.BackfillRun;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Runs a query of row addresses and values, and has its executors stage them. */
record Staging(Source read, Job job, BackfillRun run) {
    private static final int LOOK_EVERY_SECONDS = 30;

    /** Makes one pass over expressions of the table's rows. */
    void compute(Dataset<Row> values) {
        if (values.queryExecution().optimizedPlan() instanceof Project last) {
            RowWise projection = RowWise.of(last, run.errorsLeft());
            Dataset<Row> inputs =
                    org.apache.spark.sql.classic.Dataset.ofRows(Frames.classic(values.sparkSession()), last.child());
            if (projection != null
                    && Plans.keepsScanOrder(
                            read.table().id(), inputs.queryExecution().executedPlan())) {
                pass(values, inputs.queryExecution(), inputs.queryExecution()::toRdd, projection);
                return;
            }
        }
        stage(values);
    }

    /** Makes one pass over any query. */
    void stage(Dataset<Row> values) {
        pass(values, values.queryExecution(), () -> inScanOrder(values), null);
    }

    /** Spark itself repeats the tasks that fail, or whose executor is lost. */
    private void pass(
            Dataset<Row> values, QueryExecution query, Supplier<RDD<InternalRow>> rows, @Nullable RowWise projection) {
        JobStager stager = job.stager(read.table().version(read.snapshot().version()));
        Broadcast<JobStager> shared = Cluster.context().broadcast(stager);
        StagingTask task = new StagingTask(
                read.settings(), shared, Stream.of(values.columns()).skip(1).toList(), projection);
        try {
            for (StagingTask.Outcome outcome : SQLExecution.withNewExecutionId(
                    query,
                    Option.apply("backfill"),
                    () -> await(rows.get().toJavaRDD().mapPartitions(task).collectAsync()))) {
                run.staged(outcome.stagedRows());
                run.failedAddresses(stager, outcome.failures());
            }
        } finally {
            shared.unpersist();
        }
    }

    boolean endPass() {
        try {
            return run.endPass();
        } catch (FunctionFailedException e) {
            throw new BackfillFailedException(String.valueOf(e.getMessage()), e);
        }
    }

    /** Scattered rows would make a file each. The query is not planned again, which could read another version. */
    private RDD<InternalRow> inScanOrder(Dataset<Row> values) {
        QueryExecution query = values.queryExecution();
        if (Plans.keepsScanOrder(read.table().id(), query.executedPlan())) {
            return query.toRdd();
        }
        Column address = functions.col(Scan.ROW_ADDRESS);
        return Frames.classic(values.sparkSession())
                .internalCreateDataFrame(query.toRdd(), values.schema(), false)
                .repartition(functions.shiftrightunsigned(address, Integer.SIZE))
                .sortWithinPartitions(address)
                .queryExecution()
                .toRdd();
    }

    private List<StagingTask.Outcome> await(JavaFutureAction<List<StagingTask.Outcome>> tasks) {
        try {
            while (true) {
                try {
                    return tasks.get(LOOK_EVERY_SECONDS, TimeUnit.SECONDS);
                } catch (TimeoutException e) {
                    look();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw failed(e);
        } catch (ExecutionException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            if (cause.getCause() instanceof RowWise.TooManyFailures tooMany) {
                return List.of(new StagingTask.Outcome(0, tooMany.failures()));
            }
            throw failed(cause);
        } finally {
            tasks.cancel(true);
        }
    }

    private void look() {
        if (!run.goesOn()) {
            throw new ConflictException(
                    "Another process has finished job '%s', so its tasks were stopped.".formatted(job.name()));
        }
    }

    private BackfillFailedException failed(Throwable cause) {
        Throwable reason = cause;
        while (reason.getCause() != null && !(reason instanceof SarissaException)) {
            reason = reason.getCause();
        }
        return new BackfillFailedException(
                "Job '%s' failed: %s What was computed stays staged; run the backfill again to do the rest."
                        .formatted(
                                job.name(),
                                String.valueOf(reason.getMessage()).strip().replaceFirst("\\.?$", ".")),
                cause);
    }
}
