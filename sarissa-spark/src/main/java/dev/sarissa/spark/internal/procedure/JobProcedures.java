package dev.sarissa.spark.internal.procedure;

import static dev.sarissa.spark.internal.procedure.Signature.optional;
import static dev.sarissa.spark.internal.procedure.Signature.required;

import dev.sarissa.ComputedColumn;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.OnConflict;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.spark.internal.backfill.BackfillRequest;
import dev.sarissa.spark.internal.backfill.QueryBackfill;
import dev.sarissa.work.BackfillReport;
import dev.sarissa.work.ReportFields;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/** Backfilling, publishing and aborting. */
final class JobProcedures {
    static final String COMMIT = "version BIGINT, rows BIGINT";

    private static final Map<String, OnConflict> RULES = Map.of(
            "fail", OnConflict.FAIL, "keep_existing", OnConflict.KEEP_EXISTING, "overwrite", OnConflict.OVERWRITE);

    static final List<Signature> ALL = List.of(
            Signature.of(
                    "backfill",
                    "Computes a column from an expression, or columns from a view keyed by _rowaddr, as a job.",
                    "job STRING, computed_rows BIGINT, published_rows BIGINT, version BIGINT, finished BOOLEAN, failed_rows BIGINT, waiting_rows BIGINT",
                    JobProcedures::backfill,
                    optional("column", "STRING"),
                    optional("expression", "STRING"),
                    optional("source", "STRING"),
                    optional("version", "BIGINT"),
                    optional("job", "STRING"),
                    optional("recompute", "BOOLEAN", "false"),
                    optional("publish", "BOOLEAN", "true"),
                    optional("vector_size", "INT"),
                    optional("task_rows", "INT"),
                    optional("filter", "STRING"),
                    optional("function_version", "STRING"),
                    optional("keep_values", "BOOLEAN", "false"),
                    optional("on_error", "STRING", "'fail'"),
                    optional("max_errors", "BIGINT"),
                    optional("retry_failed", "BOOLEAN", "false")),
            Signature.of(
                    "refresh",
                    "Brings the columns that Spark's SQL computes up to date, each after its inputs.",
                    "computed_rows BIGINT, failed_rows BIGINT, version BIGINT, skipped ARRAY<STRING>",
                    JobProcedures::refresh,
                    optional("columns", "ARRAY<STRING>"),
                    optional("task_rows", "INT"),
                    optional("on_error", "STRING", "'fail'"),
                    optional("max_errors", "BIGINT"),
                    optional("retry_failed", "BOOLEAN", "false")),
            Signature.of(
                    "publish",
                    "Makes what some jobs have staged visible, in one version.",
                    COMMIT,
                    JobProcedures::publish,
                    required("jobs", "ARRAY<STRING>"),
                    optional("on_conflict", "STRING", "'fail'")),
            Signature.of(
                    "abort_job",
                    "Ends a job, and gives up its unpublished work.",
                    COMMIT,
                    arguments -> ReportFields.of(
                            arguments.table().openJob(arguments.text("job")).abort()),
                    required("job", "STRING")));

    private JobProcedures() {}

    private static ReportFields backfill(Arguments arguments) {
        Optional<String> source = arguments.optionalText("source");
        Optional<Long> version = arguments.optionalNumber("version");
        long given = Stream.of("column", "expression").filter(arguments::has).count();
        if (source.isPresent() ? given > 0 : given < 2 || version.isPresent()) {
            throw new InvalidInputException(
                    "Give either 'column' and 'expression', or 'source' with 'job' and perhaps 'version'.");
        }
        BackfillRequest whole = request(arguments)
                .named(arguments.optionalText("job").orElse(""))
                .withVectorSize(arguments.count("vector_size", 0))
                .running(options -> options.withPublish(arguments.flag("publish")))
                .defining(job -> arguments
                        .optionalText("function_version")
                        .map(job::functionVersion)
                        .orElse(job))
                .defining(job -> arguments.flag("keep_values") ? job.keepValues() : job);
        BackfillRequest request =
                arguments.optionalText("filter").map(whole::where).orElse(whole);
        QueryBackfill run = backfill(arguments, arguments.flag("recompute") ? request.recomputing() : request);
        return ReportFields.of(
                source.isPresent()
                        ? run.from(run.spark().table(source.get()), version)
                        : run.compute(arguments.text("column"), arguments.text("expression")));
    }

    private static QueryBackfill backfill(Arguments arguments, BackfillRequest request) {
        return new QueryBackfill(SparkSession.active(), arguments.warehouse().settings(), arguments.table(), request);
    }

    /** What a backfill and a refresh both take. */
    private static BackfillRequest request(Arguments arguments) {
        return BackfillRequest.DEFAULT
                .withTaskRows(arguments.count("task_rows", BackfillRequest.DEFAULT.taskRows()))
                .defining(job -> arguments.flag("retry_failed") ? job.retryFailed() : job)
                .running(options -> options.withRecordedErrors(
                                arguments.choice("on_error", Map.of("fail", false, "record", true)))
                        .withMaxErrors(arguments.number("max_errors", options.maxErrors())));
    }

    private static ReportFields refresh(Arguments arguments) {
        QueryBackfill run = backfill(arguments, request(arguments));
        Snapshot snapshot = run.table().latest();
        List<String> named = arguments.texts("columns");
        List<BackfillReport> reports = new ArrayList<>();
        List<String> skipped = new ArrayList<>();
        for (ComputedColumn column : named.isEmpty() ? snapshot.computedColumns() : snapshot.computedColumns(named)) {
            boolean isNamed = named.contains(column.name());
            Optional<BackfillReport> report =
                    column.droppedInputs().isEmpty() || isNamed ? run.refresh(column) : Optional.empty();
            if (report.isEmpty() && isNamed) {
                throw new InvalidInputException(
                        "'%s' is out of date, and is not computed by Spark's SQL. Run its own backfill."
                                .formatted(column.name()));
            }
            report.ifPresentOrElse(reports::add, () -> skipped.add(column.name()));
        }
        return ReportFields.of()
                .with(
                        "computed_rows",
                        reports.stream().mapToLong(BackfillReport::computedRows).sum())
                .with(
                        "failed_rows",
                        reports.stream().mapToLong(BackfillReport::failedRows).sum())
                .with("version", run.table().latest().version())
                .with("skipped", skipped);
    }

    private static ReportFields publish(Arguments arguments) {
        Table table = arguments.table();
        List<Job> jobs = arguments.texts("jobs").stream().map(table::openJob).toList();
        return ReportFields.of(table.publish(jobs, arguments.choice("on_conflict", RULES)));
    }
}
