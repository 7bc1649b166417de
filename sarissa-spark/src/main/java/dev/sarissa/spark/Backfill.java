package dev.sarissa.spark;

import dev.sarissa.InvalidInputException;
import dev.sarissa.JobBuilder;
import dev.sarissa.spark.internal.backfill.BackfillRequest;
import dev.sarissa.spark.internal.backfill.QueryBackfill;
import dev.sarissa.spark.internal.table.Frames;
import dev.sarissa.spark.internal.table.SarissaTable;
import dev.sarissa.spark.internal.table.Warehouse;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * An immutable description of a job that Spark computes. Executors stage their values as they go, so a call that was
 * killed resumes where it stopped. The procedure {@code backfill} does the same from SQL and Python.
 */
public final class Backfill {
    private final Dataset<Row> table;
    private final BackfillRequest request;

    private Backfill(Dataset<Row> table, BackfillRequest request) {
        this.table = table;
        this.request = request;
    }

    /** A backfill of the table that {@code spark.table} or {@code load} returned. */
    public static Backfill of(Dataset<Row> table) {
        return new Backfill(table, BackfillRequest.DEFAULT);
    }

    /** Names the job. Values from a DataFrame need a name; expressions get one from their text. */
    public Backfill named(String job) {
        return new Backfill(table, request.named(job));
    }

    /** Computes every row, instead of only the cells that are missing or stale. */
    public Backfill recompute() {
        return new Backfill(table, request.recomputing());
    }

    /** Computes only the rows that match a predicate. That is in Sarissa's own SQL, as it is recorded for every front end. */
    public Backfill where(String predicate) {
        return new Backfill(table, request.where(predicate));
    }

    /** See {@link JobBuilder#functionVersion}. */
    public Backfill functionVersion(String version) {
        return new Backfill(table, request.defining(job -> job.functionVersion(version)));
    }

    /** See {@link JobBuilder#keepValues}. */
    public Backfill keepValues() {
        return new Backfill(table, request.defining(JobBuilder::keepValues));
    }

    /** Also computes the cells whose failure is recorded. */
    public Backfill retryFailed() {
        return new Backfill(table, request.defining(JobBuilder::retryFailed));
    }

    /** Publishes although the expressions fail on up to so many rows, and records those cells as failed. */
    public Backfill recordErrors(long maxErrors) {
        return new Backfill(
                table,
                request.running(options -> options.withRecordedErrors(true).withMaxErrors(maxErrors)));
    }

    /** Leaves the values staged, for a later publish. */
    public Backfill stageOnly() {
        return new Backfill(table, request.running(options -> options.withPublish(false)));
    }

    /** Stores the new array columns as vectors of this size. */
    public Backfill vectorSize(int size) {
        return new Backfill(table, request.withVectorSize(size));
    }

    /** The most rows in a task of {@link #compute}, which is what Spark repeats when it loses one: 1,048,576. */
    public Backfill taskRows(int rows) {
        return new Backfill(table, request.withTaskRows(rows));
    }

    /**
     * Computes columns from each pending row. Each is named after the column that it fills, which may be new.
     *
     * @throws BackfillFailedException if the Spark job fails
     */
    public BackfillResult compute(Column... columns) {
        return run(backfill -> backfill.compute(List.of(columns)));
    }

    /**
     * Fills columns from rows that have {@code _rowaddr} and their values, from a query that reads the table.
     *
     * @throws BackfillFailedException if the Spark job fails
     */
    public BackfillResult fillFrom(Dataset<Row> values) {
        return run(backfill -> backfill.from(values, Optional.empty()));
    }

    /** As {@link #fillFrom(Dataset)}, for addresses that were read from this version earlier and saved, as in a file. */
    public BackfillResult fillFrom(Dataset<Row> values, long version) {
        return run(backfill -> backfill.from(values, Optional.of(version)));
    }

    private BackfillResult run(Function<QueryBackfill, BackfillResult> work) {
        LogicalPlan plan = table.queryExecution().analyzed();
        while (plan instanceof SubqueryAlias alias) {
            plan = alias.child();
        }
        if (plan instanceof DataSourceV2Relation relation && relation.table() instanceof SarissaTable sarissa) {
            BackfillResult result = work.apply(new QueryBackfill(
                    table.sparkSession(),
                    sarissa.source().settings(),
                    sarissa.source().table(),
                    request));
            if (relation.catalog().isDefined() && relation.identifier().isDefined()) {
                Frames.recache(
                        table.sparkSession(),
                        relation.catalog().get().name(),
                        Warehouse.parts(relation.identifier().get()));
            }
            return result;
        }
        throw new InvalidInputException("A backfill needs a whole Sarissa table, as spark.table or load returns it.");
    }
}
