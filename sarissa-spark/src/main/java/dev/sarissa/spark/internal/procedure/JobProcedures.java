package dev.sarissa.spark.internal.procedure;

import static dev.sarissa.spark.internal.procedure.Signature.optional;
import static dev.sarissa.spark.internal.procedure.Signature.required;

import dev.sarissa.Commit;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.OnConflict;
import dev.sarissa.Table;
import dev.sarissa.spark.BackfillResult;
import dev.sarissa.spark.internal.backfill.BackfillRequest;
import dev.sarissa.spark.internal.backfill.QueryBackfill;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/** Backfilling, publishing and aborting. */
final class JobProcedures {
    static final String COMMIT = "version BIGINT, rows BIGINT";

    private static final Map<String, OnConflict> RULES = Map.of(
            "fail", OnConflict.FAIL, "keep_existing", OnConflict.KEEP_EXISTING, "overwrite", OnConflict.OVERWRITE);

    static final List<Signature> ALL = List.of(
            Signature.of(
                    "backfill",
                    "Computes a column from an expression, or columns from a view keyed by _rowaddr, as a job.",
                    "job STRING, computed_rows BIGINT, published_rows BIGINT, version BIGINT, finished BOOLEAN",
                    JobProcedures::backfill,
                    optional("column", "STRING"),
                    optional("expression", "STRING"),
                    optional("source", "STRING"),
                    optional("version", "BIGINT"),
                    optional("job", "STRING"),
                    optional("recompute", "BOOLEAN", "false"),
                    optional("publish", "BOOLEAN", "true"),
                    optional("vector_size", "INT"),
                    optional("task_rows", "INT")),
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
                    arguments ->
                            row(arguments.table().openJob(arguments.text("job")).abort()),
                    required("job", "STRING")));

    private JobProcedures() {}

    static Row row(Commit commit) {
        return RowFactory.create(commit.version(), commit.rows());
    }

    private static Row backfill(Arguments arguments) {
        Optional<String> source = arguments.optionalText("source");
        Optional<Long> version = arguments.optionalNumber("version");
        long given = Stream.of("column", "expression").filter(arguments::has).count();
        if (source.isPresent() ? given > 0 : given < 2 || version.isPresent()) {
            throw new InvalidInputException(
                    "Give either 'column' and 'expression', or 'source' with 'job' and perhaps 'version'.");
        }
        BackfillRequest request = new BackfillRequest(
                arguments.optionalText("job").orElse(""),
                arguments.flag("recompute"),
                arguments.flag("publish"),
                arguments.count("vector_size", 0),
                arguments.count("task_rows", BackfillRequest.DEFAULT.taskRows()));
        SparkSession spark = SparkSession.active();
        QueryBackfill run = new QueryBackfill(spark, arguments.warehouse().settings(), arguments.table(), request);
        BackfillResult result = source.isPresent()
                ? run.from(spark.table(source.get()), version)
                : run.compute(
                        List.of(functions.expr(arguments.text("expression")).as(arguments.text("column"))));
        return RowFactory.create(
                result.job(), result.computedRows(), result.publishedRows(), result.version(), result.finished());
    }

    private static Row publish(Arguments arguments) {
        Table table = arguments.table();
        List<Job> jobs = arguments.texts("jobs").stream().map(table::openJob).toList();
        return row(table.publish(jobs, arguments.choice("on_conflict", RULES)));
    }
}
