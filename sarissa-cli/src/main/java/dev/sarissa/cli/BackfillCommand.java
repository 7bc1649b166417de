package dev.sarissa.cli;

import dev.sarissa.Job;
import dev.sarissa.JobBuilder;
import dev.sarissa.RunOptions;
import dev.sarissa.Table;
import dev.sarissa.sql.SqlFunction;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.Texts;
import dev.sarissa.work.BackfillOptions;
import dev.sarissa.work.BackfillReport;
import dev.sarissa.work.BackfillRun;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "backfill", description = "Compute columns as a job. Running it again resumes it.")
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

    @Option(names = "--recompute", description = "Compute every row, not only the cells that were never written.")
    private boolean recompute;

    @Option(names = "--threads", paramLabel = "N", description = "Default: one for each processor.")
    private int threads = RunOptions.defaults().threads();

    @Override
    void run(Context context, Table table) {
        RunOptions options = RunOptions.defaults().withThreads(threads).withMaxFragments(maxFragments);
        SqlFunction function = SqlFunction.compile(
                assignments, table.latest().schema(), context.session().allocator());
        JobBuilder builder = function.job(table, name != null ? name : defaultName(table, function));
        Job job = (recompute ? builder.recompute() : builder).begin();
        BackfillRun run = job.backfill(BackfillOptions.defaults().withPublish(!noPublish));
        BackfillReport report;
        try (ProgressBar bar =
                new ProgressBar(context.console(), () -> job.progress().pendingRows())) {
            report = PublishCommand.advising(() -> run.compute(function, options.withListener(bar::advance)));
        }
        report(context, job, report);
    }

    private void report(Context context, Job job, BackfillReport report) {
        long computed = report.computedRows();
        long pending = report.pendingRows();
        context.field("version", report.version())
                .field("job", job.name())
                .field("computed_rows", computed)
                .field("published_rows", report.publishedRows())
                .field("pending_rows", pending);
        context.say(
                noPublish
                        ? "Computed and staged %s in job '%s'. 'sarissa publish' makes them visible."
                                .formatted(Texts.count(computed, "row"), job.name())
                        : "Computed %s and published %s in version %d."
                                .formatted(
                                        Texts.count(computed, "row"),
                                        Units.number(report.publishedRows()),
                                        report.version()));
        if (pending > 0) {
            context.say("Job '%s' has %s pending. Run the same command to resume it."
                    .formatted(job.name(), Texts.count(pending, "row")));
        } else if (computed == 0 && report.publishedRows() == 0 && !recompute && !noPublish) {
            context.say("No cell was left unwritten. --recompute computes all of them again.");
        }
    }

    private String defaultName(Table table, SqlFunction function) {
        String first = Collections.min(Fields.names(function.outputs()));
        return BackfillRun.jobName(table, first, function.description(), recompute);
    }
}
