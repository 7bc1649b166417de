package dev.sarissa.spark.internal.plan;

import dev.sarissa.ConflictException;
import dev.sarissa.spark.internal.read.Source;
import dev.sarissa.spark.internal.table.Frames;
import dev.sarissa.spark.internal.write.EditTerms;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives an {@code UPDATE} or a {@code MERGE INTO} its terms, and an insert its omitted columns, once Spark has resolved it. */
public final class EditRule extends Rule<LogicalPlan> {
    private static final Logger LOG = LoggerFactory.getLogger(EditRule.class);

    /** Of the merges that race, one lands in each round. */
    private static final int RUNS_MAX = 10;

    private final SparkSession spark;

    public EditRule(SparkSession spark) {
        this.spark = spark;
    }

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        return Statement.in(plan)
                .map(statement -> planOf(statement, statement.target().source(), 1))
                .orElseGet(() -> OmittedColumns.leftUnwritten(plan));
    }

    private LogicalPlan planOf(Statement statement, Source read, int run) {
        MergeKeys join = statement.keys();
        return statement.plan(
                read,
                new EditTerms(
                        join.keys(),
                        join.others(),
                        statement.otherInputs(),
                        conflict -> runAgain(statement, run, conflict)));
    }

    /** A merge then does what it would have done if it had been sent later. */
    private void runAgain(Statement statement, int run, ConflictException conflict) {
        if (!statement.canRunAgain() || run == RUNS_MAX) {
            throw conflict;
        }
        LOG.info("Running a merge into {} again. {}", statement.target(), conflict.getMessage());
        Source first = statement.target().source();
        Frames.run(spark, planOf(statement, first.showing(first.table().latest()), run + 1));
    }
}
