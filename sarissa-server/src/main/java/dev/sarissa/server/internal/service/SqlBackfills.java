package dev.sarissa.server.internal.service;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sarissa.ComputedColumn;
import dev.sarissa.FunctionFailedException;
import dev.sarissa.Job;
import dev.sarissa.JobBuilder;
import dev.sarissa.RunOptions;
import dev.sarissa.Table;
import dev.sarissa.sql.SqlFunction;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.work.BackfillOptions;
import dev.sarissa.work.BackfillReport;
import dev.sarissa.work.BackfillRun;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** The action that computes columns by SQL. It names its job as the command does, so either resumes the other's. */
record SqlBackfills(Catalog catalog) {
    private static final List<String> FIELDS = List.of(
            "table",
            "set",
            "job",
            "recompute",
            "where",
            "function_version",
            "keep_values",
            "retry_failed",
            "threads",
            "publish",
            "publish_every_millis",
            "on_conflict",
            "retries",
            "on_error",
            "max_errors");

    ObjectNode run(Request request) {
        Table table = catalog.open(request.allow(FIELDS).text("table"));
        BackfillOptions options = Backfills.options(request);
        SqlFunction function = Actions.assignments(catalog, table.latest().schema(), request, "A backfill");
        List<String> outputs = Fields.names(function.outputs());
        String name = request.optionalText("job").orElseGet(() -> defaultName(table, function, request));
        Job job = earlierJob(table, function, name, request).orElse(null);
        if (job == null) {
            JobBuilder builder = Backfills.scoped(function.job(table, name), request);
            Optional<BackfillReport> done = options.publishes() ? builder.upToDate() : Optional.empty();
            if (done.isPresent()) {
                return Backfills.ended(table, name, function.inputs(), outputs, done.get());
            }
            job = builder.begin();
        }
        try {
            BackfillReport report = job.backfill(options).compute(function, threads(request));
            if (outputs.size() > 1 && report.failedRows() > 0 && report.pendingRows() == 0 && options.publishes()) {
                retryEachAlone(table, outputs, options, threads(request));
            }
            return Backfills.describe(report, Backfills.definition(job.remote()));
        } catch (FunctionFailedException e) {
            return Backfills.failure(e);
        }
    }

    private static RunOptions threads(Request request) {
        RunOptions usual = RunOptions.defaults();
        return request.positive("threads")
                .map(count -> usual.withThreads((int) Math.min(count, usual.threads())))
                .orElse(usual);
    }

    private static String defaultName(Table table, SqlFunction function, Request request) {
        boolean recompute = request.flag("recompute");
        String filter = recompute && request.has("where") ? " where " + request.text("where") : "";
        return BackfillRun.jobName(
                table, Collections.min(Fields.names(function.outputs())), function.description() + filter, recompute);
    }

    /** The job that another expression has left open, if the request allows taking it over. */
    private static Optional<Job> earlierJob(Table table, SqlFunction function, String name, Request request) {
        if (request.has("job") || request.flag("recompute")) {
            return Optional.empty();
        }
        // One that refuses stays open, and its staged values are not used.
        return BackfillRun.resumeEarlier(
                table,
                name,
                Fields.names(function.outputs()),
                job -> Backfills.scoped(function.job(table, job), request),
                leftOpen -> {});
    }

    /** Where one of several expressions has failed, this gives the others their values. */
    private void retryEachAlone(Table table, List<String> outputs, BackfillOptions options, RunOptions threads) {
        for (ComputedColumn column : table.latest().computedColumns(outputs)) {
            if (outputs.contains(column.name())) {
                Job alone = table.refreshing(column.name()).retryFailed().begin();
                alone.backfill(options.withRecordedErrors(true).withMaxErrors(Long.MAX_VALUE))
                        .compute(
                                SqlFunction.refreshing(
                                        column, alone, catalog.session().allocator()),
                                threads);
            }
        }
    }
}
