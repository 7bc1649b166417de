package dev.sarissa.spark.internal.backfill;

import dev.sarissa.ConflictException;
import dev.sarissa.Job;
import dev.sarissa.JobStager;
import dev.sarissa.SarissaException;
import dev.sarissa.Scan;
import dev.sarissa.StorageException;
import dev.sarissa.internal.context.Handles;
import dev.sarissa.internal.job.TableJob;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.spark.BackfillFailedException;
import dev.sarissa.spark.internal.read.Source;
import dev.sarissa.spark.internal.session.Cluster;
import dev.sarissa.spark.internal.table.Frames;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.functions;
import org.slf4j.LoggerFactory;
import scala.Option;

/** Runs a query of row addresses and values, and has its executors stage them. */
record Staging(Source read, Job job) {
    private static final int FOLD_EVERY_SECONDS = 30;

    /** Returns the number of rows. {@code outputs} are the job's, in the order of the query's columns. */
    long run(Dataset<Row> values, List<Field> outputs) {
        QueryExecution query = values.queryExecution();
        Broadcast<JobStager> stager = Cluster.context()
                .broadcast(job.stager(read.table().version(read.snapshot().version())));
        TableSchema columns = new TableSchema(IntStream.range(0, outputs.size())
                .mapToObj(i -> new dev.sarissa.internal.metadata.model.Column(i + 1, outputs.get(i)))
                .toList());
        StagingTask task = new StagingTask(read.settings(), stager, columns);
        try {
            return SQLExecution.withNewExecutionId(
                    query,
                    Option.apply("backfill"),
                    () -> await(
                            inScanOrder(values).toJavaRDD().mapPartitions(task).collectAsync()));
        } finally {
            stager.unpersist();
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

    private long await(JavaFutureAction<List<Long>> tasks) {
        try {
            while (true) {
                try {
                    return tasks.get(FOLD_EVERY_SECONDS, TimeUnit.SECONDS).stream()
                            .mapToLong(Long::longValue)
                            .sum();
                } catch (TimeoutException e) {
                    look();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw failed(e);
        } catch (ExecutionException e) {
            throw failed(Objects.requireNonNullElse(e.getCause(), e));
        } finally {
            tasks.cancel(true);
        }
    }

    /** A store that fails for a moment must not end hours of work, so the next look tries again. */
    private void look() {
        try {
            if (!job.isOpen()) {
                throw new ConflictException(
                        "Another process has finished or aborted job '%s', so its tasks were stopped."
                                .formatted(job.name()));
            }
            Handles.unwrap(job, TableJob.class).foldReceipts();
        } catch (StorageException e) {
            LoggerFactory.getLogger(Staging.class).warn("Could not look at job '{}'.", job.name(), e);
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
