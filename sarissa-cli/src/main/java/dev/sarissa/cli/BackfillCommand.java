package dev.sarissa.cli;

import dev.sarissa.BatchFunction;
import dev.sarissa.Job;
import dev.sarissa.JobBuilder;
import dev.sarissa.RunOptions;
import dev.sarissa.Table;
import dev.sarissa.sql.SqlBackfill;
import dev.sarissa.sql.SqlFunction;
import dev.sarissa.sql.value.Texts;
import dev.sarissa.work.BackfillOptions;
import dev.sarissa.work.BackfillReport;
import dev.sarissa.work.BackfillStart;
import dev.sarissa.work.ReportFields;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "backfill",
        description = "Compute the missing and stale cells of columns, as a job. Running it again resumes it.")
final class BackfillCommand extends TableAction {
    @Option(
            names = "--set",
            required = true,
            paramLabel = "'COL = SQL'",
            description = "A new or existing column, and a DuckDB expression over the row. Can be repeated.")
    private List<String> assignments = new ArrayList<>();

    @Option(
            names = "--job",
            paramLabel = "NAME",
            description = "The job to begin or resume. Default: a name made from the assignments.")
    private @Nullable String name;

    @Option(names = "--max-fragments", paramLabel = "N", description = "Stop after N fragments, leaving the job open.")
    private long maxFragments = Long.MAX_VALUE;

    @Option(names = "--no-publish", description = "Leave the values staged, for 'sarissa publish'.")
    private boolean noPublish;

    @Option(names = "--recompute", description = "Compute every row, not only the missing and stale cells.")
    private boolean recompute;

    @Option(names = "--where", paramLabel = "P", description = "Compute only the rows that match an SQL predicate.")
    private @Nullable String predicate;

    @Option(
            names = "--function-version",
            paramLabel = "V",
            description = "A new one makes the values of the last one stale.")
    private @Nullable String functionVersion;

    @Option(
            names = "--keep-values",
            description = "The expression has changed, but means the same: keep what was computed.")
    private boolean keepValues;

    @Mixin
    private RunFlags flags = new RunFlags();

    @Override
    void run(Context context, Table table) {
        RunOptions threads = flags.runOptions().withMaxFragments(maxFragments);
        BackfillOptions options = flags.backfillOptions().withPublish(!noPublish);
        SqlFunction function = SqlFunction.compile(
                assignments, table.latest().schema(), context.session().allocator());
        SqlBackfill.Done done = new SqlBackfill(table, function, name, recompute, predicate)
                .run(terminal(context), options, threads, context.session().allocator());
        report(context, done.name(), done.report());
    }

    private void report(Context context, String job, BackfillReport report) {
        long computed = report.computedRows();
        long pending = report.pendingRows();
        context.field("version", report.version())
                .field("job", job)
                .fields(ReportFields.of(report).without("finished"));
        context.say(
                noPublish
                        ? "Computed and staged %s in job '%s'. 'sarissa publish' makes them visible."
                                .formatted(Texts.count(computed, "row"), job)
                        : "Computed %s and published %s in version %d."
                                .formatted(
                                        Texts.count(computed, "row"),
                                        Units.number(report.publishedRows()),
                                        report.version()));
        RunFlags.sayLeftOut(context, report);
        if (pending > 0) {
            context.say("Job '%s' has %s pending. Run the same command to resume it."
                    .formatted(job, Texts.count(pending, "row")));
        } else if (computed == 0
                && report.publishedRows() + report.failedRows() + report.waitingRows() == 0
                && !recompute
                && !noPublish) {
            context.say("No cell was left to compute. --recompute computes all of them again.");
        }
    }

    private SqlBackfill.Driver terminal(Context context) {
        return new SqlBackfill.Driver() {

            @Override
            public JobBuilder describe(JobBuilder plain) {
                JobBuilder job = flags.applyTo(plain);
                job = recompute ? job.recompute() : job;
                job = keepValues ? job.keepValues() : job;
                job = predicate == null ? job : job.where(predicate);
                return functionVersion == null ? job : job.functionVersion(functionVersion);
            }

            @Override
            public BackfillReport compute(BackfillStart.Running started, BatchFunction function, RunOptions threads) {
                return RunFlags.compute(context, started.job(), started.run(), function, threads);
            }

            @Override
            public void leftOpen(Job job) {
                context.warn(
                        "Job '%s' computes %s, and stays open. Its staged values are not used. 'sarissa job abort' gives it up."
                                .formatted(job.name(), Texts.shorten(job.description(), 200)));
            }
        };
    }
}
