package dev.sarissa.testing;

import dev.sarissa.ColumnStatus;
import dev.sarissa.Job;
import dev.sarissa.JobBuilder;
import dev.sarissa.RunOptions;
import dev.sarissa.Table;
import dev.sarissa.work.BackfillOptions;
import dev.sarissa.work.BackfillReport;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Short ways to compute columns of a {@link TableFixture}'s table, and to read their states. */
public final class Fills {
    public static final RunOptions ONE_THREAD = RunOptions.defaults().withThreads(1);

    private Fills() {}

    /** A job that is named after its output. */
    public static JobBuilder job(Table table, String output, String input) {
        return table.job(output).reads(input).writes(Longs.field(output));
    }

    /** Runs a job of one output as a front end does. */
    public static BackfillReport backfill(
            TableFixture fixture, JobBuilder builder, BackfillOptions options, UnaryOperator<Long> compute) {
        return builder.upToDate().orElseGet(() -> {
            Job job = builder.begin();
            return job.backfill(options)
                    .compute(
                            fixture.function(
                                    compute, job.outputs().getFields().get(0).getName()),
                            ONE_THREAD);
        });
    }

    public static BackfillReport backfill(TableFixture fixture, JobBuilder builder, UnaryOperator<Long> compute) {
        return backfill(fixture, builder, BackfillOptions.defaults(), compute);
    }

    /** The states that have any cell, such as {@code 7 fresh, 1 stale}. */
    public static String states(Table table, String column) {
        ColumnStatus status = table.latest().status().stream()
                .filter(one -> one.column().name().equals(column))
                .findFirst()
                .orElseThrow();
        return Stream.of(
                        status.fresh() + " fresh",
                        status.missing() + " missing",
                        status.stale() + " stale",
                        status.waiting() + " waiting",
                        status.failed() + " failed",
                        status.excluded() + " excluded")
                .filter(state -> !state.startsWith("0 "))
                .collect(Collectors.joining(", "));
    }
}
