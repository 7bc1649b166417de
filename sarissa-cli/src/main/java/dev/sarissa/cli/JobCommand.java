package dev.sarissa.cli;

import dev.sarissa.Commit;
import dev.sarissa.ConflictException;
import dev.sarissa.CorruptTableException;
import dev.sarissa.Job;
import dev.sarissa.Table;
import dev.sarissa.sql.output.Grid;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.SqlTypes;
import dev.sarissa.sql.value.Texts;
import dev.sarissa.work.ReportFields;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "job",
        description = "List, show or abort jobs.",
        subcommands = {JobCommand.ListAll.class, JobCommand.Show.class, JobCommand.Abort.class})
final class JobCommand {
    private static ReportFields describe(Job job, Job.Progress progress, Job.Activity activity) {
        return ReportFields.of()
                .with("name", job.name())
                .with("description", job.description())
                .with("inputs", Fields.names(job.inputs()))
                .with("outputs", Fields.names(job.outputs()))
                .with("recompute", job.recomputes())
                .with("pinned_version", job.pinnedVersion())
                .and(progress, activity)
                .with("failed_rows", failedRows(progress, activity))
                .with("rows_per_second", Math.round(activity.rowsPerSecond()));
    }

    /** A run that does not record its failures leaves only their number. */
    private static long failedRows(Job.Progress progress, Job.Activity activity) {
        return Math.max(progress.failedRows(), activity.failedRows());
    }

    /** Shows the open jobs, and sets the field {@code jobs}. */
    static void list(Context context, Table table) throws IOException {
        List<ReportFields> jobs = new ArrayList<>();
        Grid grid = context.grid(
                        "job", "writes", "version", "done", "staged", "pending", "failed", "rows/s", "last seen")
                .alignRight(2, 3, 4, 5, 6, 7);
        for (Job job : table.jobs()) {
            String writes = String.join(", ", Fields.names(job.outputs()));
            Job.Progress progress;
            try {
                progress = job.progress();
            } catch (ConflictException | CorruptTableException e) {
                // A job that is stuck must not hide the others.
                context.warn(String.valueOf(e.getMessage()));
                jobs.add(ReportFields.of().with("name", job.name()).with("error", String.valueOf(e.getMessage())));
                grid.row(job.name(), writes, "?", "?", "?", "?", "?", "?", "?");
                continue;
            }
            Job.Activity activity = job.activity();
            jobs.add(describe(job, progress, activity));
            grid.row(
                    job.name(),
                    writes,
                    Long.toString(job.pinnedVersion()),
                    Units.number(progress.doneRows()),
                    Units.number(progress.stagedRows()),
                    Units.number(progress.pendingRows()),
                    Units.number(failedRows(progress, activity)),
                    Units.number(Math.round(activity.rowsPerSecond())),
                    Units.ago(activity.lastSeen()));
        }
        context.field("jobs", jobs);
        if (jobs.isEmpty()) {
            context.say("There are no open jobs.");
        } else {
            grid.finish();
        }
    }

    @Command(name = "list", description = "List the open jobs and their progress.")
    static final class ListAll extends TableAction {
        @Override
        void run(Context context, Table table) throws IOException {
            context.field("version", table.latest().version());
            list(context, table);
        }
    }

    @Command(name = "show", description = "Show a job's definition and progress.")
    static final class Show extends TableAction {
        @Parameters(index = "1", paramLabel = "JOB", description = "An open job.")
        private String name = "";

        @Override
        void run(Context context, Table table) throws IOException {
            Job job = table.openJob(name);
            Job.Progress progress = job.progress();
            context.field("version", table.latest().version());
            Job.Activity activity = job.activity();
            context.fields(describe(job, progress, activity));
            Grid grid = context.grid("job", job.name());
            grid.row("computes", job.description());
            grid.row("reads", String.join(", ", Fields.names(job.inputs())));
            grid.row(
                    "writes",
                    job.outputs().getFields().stream()
                            .map(field -> field.getName() + " " + SqlTypes.name(field))
                            .collect(Collectors.joining(", ")));
            grid.row(
                    "covers",
                    "%s of version %d"
                            .formatted(
                                    job.recomputes() ? "every row" : "the missing and stale cells",
                                    job.pinnedVersion()));
            if (job.filter().isPresent()) {
                grid.row("where", job.filter().get());
            }
            grid.row("done", Texts.count(progress.doneRows(), "row"));
            grid.row("staged", Texts.count(progress.stagedRows(), "row"));
            grid.row("pending", Texts.count(progress.pendingRows(), "row"));
            grid.row("waiting", Texts.count(progress.waitingRows(), "row"));
            grid.row("failed", Texts.count(failedRows(progress, activity), "row"));
            grid.row("last seen", Units.ago(activity.lastSeen()));
            grid.finish();
        }
    }

    @Command(name = "abort", description = "End a job and give up its unpublished work.")
    static final class Abort extends TableAction {
        @Parameters(index = "1", paramLabel = "JOB", description = "An open job.")
        private String name = "";

        @Override
        void run(Context context, Table table) throws IOException {
            Commit commit = table.openJob(name).abort();
            context.field("version", commit.version());
            context.say("Aborted job '%s' in version %d.".formatted(name, commit.version()));
        }
    }
}
