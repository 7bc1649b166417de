package dev.sarissa.cli;

import dev.sarissa.BatchFunction;
import dev.sarissa.Job;
import dev.sarissa.JobBuilder;
import dev.sarissa.RunOptions;
import dev.sarissa.sql.value.Texts;
import dev.sarissa.work.BackfillOptions;
import dev.sarissa.work.BackfillReport;
import dev.sarissa.work.BackfillRun;
import java.util.concurrent.atomic.AtomicLong;
import picocli.CommandLine.Option;

/** How the commands that compute columns run their jobs. */
final class RunFlags {
    enum OnError {
        FAIL,
        RECORD
    }

    @Option(
            names = "--on-error",
            paramLabel = "RULE",
            description =
                    "If an expression fails on a row: fail (default) stages the others and stops; record publishes them.")
    private OnError onError = OnError.FAIL;

    @Option(
            names = "--max-errors",
            paramLabel = "N",
            description = "Stop once more than N rows have failed. Default: 1000.")
    private long maxErrors = BackfillOptions.defaults().maxErrors();

    @Option(names = "--retry-failed", description = "Also compute the cells whose failure is recorded.")
    private boolean retryFailed;

    @Option(names = "--threads", paramLabel = "N", description = "Default: one for each processor.")
    private int threads = RunOptions.defaults().threads();

    JobBuilder applyTo(JobBuilder job) {
        return retryFailed ? job.retryFailed() : job;
    }

    BackfillOptions backfillOptions() {
        return BackfillOptions.defaults()
                .withRecordedErrors(onError == OnError.RECORD)
                .withMaxErrors(maxErrors);
    }

    RunOptions runOptions() {
        return RunOptions.defaults().withThreads(threads);
    }

    /** Runs a job, with a progress bar on a terminal. */
    static BackfillReport compute(
            Context context, Job job, BackfillRun run, BatchFunction function, RunOptions threads) {
        AtomicLong staged = new AtomicLong();
        try (ProgressBar bar =
                new ProgressBar(context.console(), () -> job.progress().pendingRows() + staged.get())) {
            return PublishCommand.advising(() -> run.compute(function, threads.withListener(rows -> {
                staged.addAndGet(rows);
                bar.advance(rows);
            })));
        }
    }

    /** Tells of the rows that a run has left without a value. */
    static void sayLeftOut(Context context, BackfillReport report) {
        if (report.failedRows() > 0) {
            context.say("It failed on %s. 'sarissa errors' lists them, and --retry-failed tries them again."
                    .formatted(Texts.count(report.failedRows(), "row")));
        }
        if (report.waitingRows() > 0) {
            context.say("An input is not ready in %s. 'sarissa status' shows which."
                    .formatted(Texts.count(report.waitingRows(), "row")));
        }
    }
}
