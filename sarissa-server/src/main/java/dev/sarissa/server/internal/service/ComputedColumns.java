package dev.sarissa.server.internal.service;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sarissa.ComputedColumn;
import dev.sarissa.FunctionFailedException;
import dev.sarissa.Job;
import dev.sarissa.JobBuilder;
import dev.sarissa.RunOptions;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.sql.SqlFunction;
import dev.sarissa.work.BackfillOptions;
import dev.sarissa.work.BackfillReport;
import dev.sarissa.work.BackfillRun;
import dev.sarissa.work.ReportFields;
import java.util.List;
import java.util.stream.Stream;

/** The actions that describe computed columns, and refresh those that the server can compute itself. */
record ComputedColumns(Catalog catalog) {
    ObjectNode definitions(Request request) {
        Snapshot latest = catalog.open(request.allow("table", "columns")).latest();
        List<ComputedColumn> columns =
                request.has("columns") ? latest.computedColumns(request.texts("columns")) : latest.computedColumns();
        return reply(columns.stream().map(ReportFields::of));
    }

    ObjectNode status(Request request) {
        Snapshot snapshot = RequestedScan.version(catalog, request);
        return reply(snapshot.status().stream().map(status -> ReportFields.of(status.column(), status)));
    }

    private static ObjectNode reply(Stream<ReportFields> columns) {
        Stream<ReportFields> shown =
                columns.map(column -> column.without("column", "dialect").renamed("filter", "where"));
        return Json.of(ReportFields.of().with("columns", shown.toList()));
    }

    static ComputedColumn named(Snapshot snapshot, String name) {
        List<ComputedColumn> needed = snapshot.computedColumns(List.of(name));
        return needed.get(needed.size() - 1);
    }

    /** Refreshes one column. If that takes a function which the server lacks, it replies only {@code needs_function}. */
    ObjectNode refresh(Request request) {
        Table table = catalog.open(request.allow("table", "column", "on_error", "max_errors", "retry_failed"));
        ComputedColumn column = named(table.latest(), request.text("column"));
        BackfillOptions options = Backfills.options(request);
        JobBuilder recorded = table.refreshing(column.name());
        JobBuilder builder = request.flag("retry_failed") ? recorded.retryFailed() : recorded;
        BackfillReport report = builder.upToDate().orElse(null);
        if (report == null && !SqlFunction.computes(column)) {
            return Json.object().put("needs_function", true);
        }
        try {
            if (report == null) {
                // A client refreshes a column's inputs first, and those may be another owner's. That is allowed if
                // there is nothing to do.
                catalog.grant().requireColumns(column.outputs());
                Job job = builder.begin();
                report = job.backfill(options)
                        .compute(
                                SqlFunction.refreshing(
                                        column, job, catalog.session().allocator()),
                                RunOptions.defaults());
            }
        } catch (FunctionFailedException e) {
            return Backfills.failure(e);
        }
        return Backfills.ended(table, BackfillRun.jobName(column.outputs()), column.inputs(), column.outputs(), report);
    }
}
