package dev.sarissa.server.internal.service;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sarissa.FunctionFailedException;
import dev.sarissa.RunOptions;
import dev.sarissa.Table;
import dev.sarissa.sql.SqlBackfill;
import dev.sarissa.sql.SqlFunction;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.work.BackfillOptions;
import java.util.List;

/** The action that computes columns by SQL.  */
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
        Table table = catalog.open(request.allow(FIELDS));
        BackfillOptions options = Backfills.options(request);
        SqlFunction function = Actions.assignments(catalog, table.latest().schema(), request, "A backfill");
        SqlBackfill backfill = new SqlBackfill(
                table,
                function,
                request.optionalText("job").orElse(null),
                request.flag("recompute"),
                request.optionalText("where").orElse(null));
        try {
            SqlBackfill.Done done = backfill.run(
                    plain -> Backfills.scoped(plain, request),
                    options,
                    threads(request),
                    catalog.session().allocator());
            return done.job()
                    .map(job -> Backfills.describe(done.report(), Backfills.definition(job.remote())))
                    .orElseGet(() -> Backfills.ended(
                            table, done.name(), function.inputs(), Fields.names(function.outputs()), done.report()));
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
}
