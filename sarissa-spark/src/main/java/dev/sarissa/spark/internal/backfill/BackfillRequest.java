package dev.sarissa.spark.internal.backfill;

import dev.sarissa.InvalidInputException;
import dev.sarissa.JobBuilder;
import dev.sarissa.work.BackfillOptions;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * How to run a backfill.
 *
 * @param job empty to name the job after its expressions
 * @param definition adds what the caller has said of the job, such as its filter
 * @param vectorSize the size of new array columns, or 0 to leave them lists
 * @param taskRows bounds what Spark computes again when it loses an executor
 */
public record BackfillRequest(
        String job,
        boolean recompute,
        boolean filters,
        Function<JobBuilder, JobBuilder> definition,
        BackfillOptions options,
        int vectorSize,
        int taskRows) {
    public static final BackfillRequest DEFAULT =
            new BackfillRequest("", false, false, Function.identity(), BackfillOptions.defaults(), 0, 1 << 20);

    public BackfillRequest named(String name) {
        return new BackfillRequest(name, recompute, filters, definition, options, vectorSize, taskRows);
    }

    public BackfillRequest recomputing() {
        return new BackfillRequest(
                job, true, filters, definition.andThen(JobBuilder::recompute), options, vectorSize, taskRows);
    }

    public BackfillRequest where(String predicate) {
        return new BackfillRequest(
                job,
                recompute,
                true,
                definition.andThen(builder -> builder.where(predicate)),
                options,
                vectorSize,
                taskRows);
    }

    public BackfillRequest defining(UnaryOperator<JobBuilder> more) {
        return new BackfillRequest(job, recompute, filters, definition.andThen(more), options, vectorSize, taskRows);
    }

    public BackfillRequest running(UnaryOperator<BackfillOptions> change) {
        return new BackfillRequest(job, recompute, filters, definition, change.apply(options), vectorSize, taskRows);
    }

    public BackfillRequest withVectorSize(int size) {
        return new BackfillRequest(job, recompute, filters, definition, options, size, taskRows);
    }

    public BackfillRequest withTaskRows(int rows) {
        if (rows < 1) {
            throw new InvalidInputException("The rows of a task must be above 0, but are %d.".formatted(rows));
        }
        return new BackfillRequest(job, recompute, filters, definition, options, vectorSize, rows);
    }
}
