package dev.sarissa.server.internal.service;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sarissa.ColumnStatus;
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
import java.util.List;

/** The actions that describe computed columns, and refresh those that the server can compute itself. */
record ComputedColumns(Catalog catalog) {
    ObjectNode definitions(Request request) {
        Snapshot latest =
                catalog.open(request.allow("table", "columns").text("table")).latest();
        ObjectNode reply = Json.object();
        ArrayNode columns = reply.putArray("columns");
        (request.has("columns") ? latest.computedColumns(request.texts("columns")) : latest.computedColumns())
                .forEach(column -> columns.add(describe(column)));
        return reply;
    }

    ObjectNode status(Request request) {
        ObjectNode reply = Json.object();
        ArrayNode columns = reply.putArray("columns");
        for (ColumnStatus status : RequestedScan.of(catalog, request.allow(RequestedScan.VERSION_FIELDS))
                .snapshot()
                .status()) {
            columns.add(describe(status.column())
                    .put("fresh", status.fresh())
                    .put("missing", status.missing())
                    .put("stale", status.stale())
                    .put("waiting", status.waiting())
                    .put("failed", status.failed())
                    .put("excluded", status.excluded()));
        }
        return reply;
    }

    private static ObjectNode describe(ComputedColumn column) {
        ObjectNode fields = Json.object()
                .put("name", column.name())
                .put("function_version", column.functionVersion())
                .put("description", column.description())
                .put("where", column.filter().orElse(null))
                .put("sql", column.sql().orElse(null));
        column.inputs().forEach(fields.putArray("inputs")::add);
        column.outputs().forEach(fields.putArray("outputs")::add);
        column.droppedInputs().forEach(fields.putArray("dropped_inputs")::add);
        return fields;
    }

    static ComputedColumn named(Snapshot snapshot, String name) {
        List<ComputedColumn> needed = snapshot.computedColumns(List.of(name));
        return needed.get(needed.size() - 1);
    }

    /** Refreshes one column. If that takes a function which the server lacks, it replies only {@code needs_function}. */
    ObjectNode refresh(Request request) {
        Table table = catalog.open(request.allow("table", "column", "on_error", "max_errors", "retry_failed")
                .text("table"));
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
