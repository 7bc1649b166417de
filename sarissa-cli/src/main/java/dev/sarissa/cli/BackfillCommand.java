package dev.sarissa.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.Commit;
import dev.sarissa.Job;
import dev.sarissa.JobBuilder;
import dev.sarissa.OnConflict;
import dev.sarissa.RunOptions;
import dev.sarissa.Table;
import dev.sarissa.sql.SqlFunction;
import dev.sarissa.sql.value.Texts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.arrow.vector.types.pojo.Field;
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
    void run(Context context, Table table) throws IOException {
        RunOptions options = RunOptions.defaults().withThreads(threads).withMaxFragments(maxFragments);
        SqlFunction function = SqlFunction.compile(
                assignments, table.latest().schema(), context.session().allocator());
        JobBuilder builder = function.job(table, name != null ? name : defaultName(function));
        Job job = (recompute ? builder.recompute() : builder).begin();
        job.refresh();
        long computed;
        try (ProgressBar bar =
                new ProgressBar(context.console(), () -> job.progress().pendingRows())) {
            computed = job.run(function, options.withListener(bar::advance));
        }
        Commit commit = noPublish
                ? new Commit(table.latest().version(), 0)
                : PublishCommand.publish(table, List.of(job), OnConflict.FAIL);
        report(context, job, computed, commit);
    }

    private void report(Context context, Job job, long computed, Commit commit) throws IOException {
        long pending = PublishCommand.pendingRows(job);
        context.field("version", commit.version())
                .field("job", job.name())
                .field("computed_rows", computed)
                .field("published_rows", commit.rows())
                .field("pending_rows", pending);
        context.say(
                noPublish
                        ? "Computed and staged %s in job '%s'. 'sarissa publish' makes them visible."
                                .formatted(Texts.count(computed, "row"), job.name())
                        : "Computed %s and published %s in version %d."
                                .formatted(
                                        Texts.count(computed, "row"), Units.number(commit.rows()), commit.version()));
        if (pending > 0) {
            context.say("Job '%s' has %s pending. Run the same command to resume it."
                    .formatted(job.name(), Texts.count(pending, "row")));
        } else if (computed == 0 && commit.rows() == 0 && !recompute && !noPublish) {
            context.say("No cell was left unwritten. --recompute computes all of them again.");
        }
    }

    /** The same work always gets the same name, so that repeating a killed command resumes it. */
    private String defaultName(SqlFunction function) {
        String column = function.outputs().getFields().stream()
                .map(Field::getName)
                .sorted()
                .findFirst()
                .orElseThrow()
                .replaceAll("\\W", "_");
        UUID digest = UUID.nameUUIDFromBytes((recompute + function.description()).getBytes(UTF_8));
        return "backfill-%s-%s"
                .formatted(
                        column.substring(0, Math.min(column.length(), 24)),
                        digest.toString().substring(0, 8));
    }
}
