package dev.sarissa.spark.internal.backfill;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.ComputedColumn;
import dev.sarissa.Formula;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.JobBuilder;
import dev.sarissa.Scan;
import dev.sarissa.Table;
import dev.sarissa.spark.BackfillResult;
import dev.sarissa.spark.internal.read.BatchScan;
import dev.sarissa.spark.internal.read.Source;
import dev.sarissa.spark.internal.session.Settings;
import dev.sarissa.spark.internal.table.Frames;
import dev.sarissa.spark.internal.table.SarissaTable;
import dev.sarissa.spark.internal.types.ArrowTypes;
import dev.sarissa.spark.internal.types.SparkTypes;
import dev.sarissa.work.BackfillReport;
import dev.sarissa.work.BackfillRun;
import dev.sarissa.work.BackfillStart;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Begins or resumes a job, stages a query's values into it, and publishes them. */
public record QueryBackfill(SparkSession spark, Settings settings, Table table, BackfillRequest request) {
    private static final Logger LOG = LoggerFactory.getLogger(QueryBackfill.class);
    private static final String DIALECT = "spark";

    /** A query of row addresses and values, with the columns that the values are for. */
    private record Query(Dataset<Row> rows, List<Field> outputs) {}

    /** Columns may call any code, so they are recorded only by what Spark calls them. */
    public BackfillResult compute(List<Column> columns) {
        return compute(columns, Optional.empty());
    }

    /** An expression is recorded as its text, so that a refresh can run it. */
    public BackfillResult compute(String column, String expression) {
        return compute(List.of(functions.expr(expression).as(column)), Optional.of(expression));
    }

    /** The expressions are first planned over the whole table, to learn their types and the columns that they read. */
    private BackfillResult compute(List<Column> columns, Optional<String> sql) {
        Source latest = Source.latest(settings, table);
        Function<Dataset<Row>, Query> plan = rows -> query(latest, withAddress(rows, columns.stream()));
        Query whole = plan.apply(read(latest));
        List<String> outputs = whole.outputs().stream().map(Field::getName).toList();
        String first = outputs.get(0);
        String description = "Spark: " + columns.stream().map(Column::toString).collect(Collectors.joining("; "));
        String name = request.job().isEmpty()
                ? BackfillRun.jobName(table, first, description, request.recompute())
                : request.job();
        String[] inputs = inputs(scans(latest, whole));
        Function<String, JobBuilder> named = job -> {
            JobBuilder described = describe(job, description, latest, whole, inputs);
            return sql.map(text ->
                            described.computes(new Formula(first, List.of(inputs), DIALECT, text, fingerprint(text))))
                    .orElse(described);
        };
        Optional<Job> earlier = request.job().isEmpty() && !request.recompute()
                ? BackfillRun.resumeEarlier(
                        table,
                        name,
                        outputs,
                        named,
                        job -> LOG.warn(
                                "Job '{}' computes another expression, and stays open. abort_job gives it up.",
                                job.name()))
                : Optional.empty();
        BackfillStart start = earlier.<BackfillStart>map(this::started)
                .orElseGet(() -> named.apply(name).start(request.options()));
        return start instanceof BackfillStart.Running running
                ? result(
                        running.job().name(),
                        run(running, latest, rows -> plan.apply(rows).rows()))
                : result(name, ((BackfillStart.UpToDate) start).report());
    }

    private static String fingerprint(String expression) {
        return UUID.nameUUIDFromBytes(SqlText.normalized(expression).getBytes(UTF_8))
                .toString();
    }

    /** Empty if the column is out of date, and Spark's SQL does not compute it. */
    public Optional<BackfillReport> refresh(ComputedColumn column) {
        JobBuilder builder = request.definition().apply(table.refreshing(column.name()));
        Optional<BackfillReport> upToDate = builder.upToDate();
        if (upToDate.isPresent() || !column.dialect().equals(DIALECT)) {
            return upToDate;
        }
        Job job = builder.begin();
        List<Field> known = job.inputs().getFields();
        Field output = job.outputs().getFields().get(0);
        return Optional.of(run(started(job), Source.latest(settings, table), rows -> {
            // The expression knows its inputs by the names that they had.
            Dataset<Row> inputs = withAddress(
                    rows,
                    IntStream.range(0, known.size())
                            .filter(i -> !known.get(i).getName().equals(Scan.ROW_ADDRESS))
                            .mapToObj(i -> column(column.inputs().get(i))
                                    .as(known.get(i).getName())));
            return withAddress(
                    inputs, Stream.of(castTo(output, functions.expr(column.sql().orElseThrow()))));
        }));
    }

    private BackfillStart.Running started(Job job) {
        return new BackfillStart.Running(job, job.backfill(request.options()));
    }

    private BackfillReport run(BackfillStart.Running started, Source latest, UnaryOperator<Dataset<Row>> values) {
        Staging staging;
        do {
            Source remaining = latest.showing(started.job().remaining());
            staging = new Staging(remaining, started.job(), started.run());
            staging.compute(values.apply(read(remaining)));
        } while (staging.endPass());
        return started.run().report();
    }

    private Dataset<Row> read(Source source) {
        return Frames.read(
                spark,
                new SarissaTable(table.location(), source),
                Map.of(SarissaTable.SPLIT_ROWS, Integer.toString(request.taskRows())));
    }

    private static Dataset<Row> withAddress(Dataset<Row> rows, Stream<Column> columns) {
        return rows.select(
                Stream.concat(Stream.of(column(Scan.ROW_ADDRESS)), columns).toArray(Column[]::new));
    }

    private static Column castTo(Field output, Column values) {
        return values.cast(SparkTypes.require(output).dataType().asNullable()).as(output.getName());
    }

    /** Unless a version is given, the addresses are those of the version that the query reads. */
    public BackfillResult from(Dataset<Row> values, Optional<Long> version) {
        if (request.filters()) {
            throw new InvalidInputException("Values by row address take no filter. Filter their query.");
        }
        if (request.job().isEmpty()) {
            throw new InvalidInputException("Name the job, so that a later run can resume it.");
        }
        Source latest = Source.latest(settings, table);
        Query query = query(latest, values);
        List<BatchScan> scans = scans(latest, query);
        Set<Long> versions = new TreeSet<>();
        version.ifPresent(versions::add);
        for (BatchScan scan : scans) {
            if (!scan.source().snapshot().stagedColumns().isEmpty()) {
                throw new InvalidInputException(
                        "The values are computed from another job's staged ones. Publish that job first.");
            }
            versions.add(scan.source().snapshot().version());
        }
        if (versions.size() != 1) {
            throw new InvalidInputException(
                    versions.isEmpty()
                            ? "The query does not read the table itself, so give the version that its addresses came from."
                            : "The values come from the versions %s of the table. Use one.".formatted(versions));
        }
        Source read =
                Source.of(settings, table, table.version(versions.iterator().next()));
        Job job = describe(request.job(), "Spark: values by row address", read, query, inputs(scans))
                .oneOff()
                .begin();
        BackfillRun run = job.backfill(request.options().withGivenValues(true));
        new Staging(read, job, run).stage(query.rows());
        run.endPass();
        return result(job.name(), run.report());
    }

    private static List<BatchScan> scans(Source source, Query query) {
        return Plans.scansOf(source.table().id(), query.rows().queryExecution());
    }

    /** Sorted, since a job is resumed only with its inputs in the same order. */
    private static String[] inputs(List<BatchScan> scans) {
        return scans.stream()
                .flatMap(scan -> scan.columnsRead().stream())
                .distinct()
                .sorted()
                .toArray(String[]::new);
    }

    /** Puts the address first, and casts the values for existing columns to their types. */
    private Query query(Source source, Dataset<Row> values) {
        List<String> names = List.of(values.columns());
        if (!names.contains(Scan.ROW_ADDRESS) || names.size() < 2) {
            throw new InvalidInputException(
                    "A backfill needs the column _rowaddr and at least one to fill, but has %s.".formatted(names));
        }
        if (Set.copyOf(names).size() < names.size()) {
            throw new InvalidInputException("A column is named twice among %s.".formatted(names));
        }
        List<Column> columns = new ArrayList<>(
                List.of(column(Scan.ROW_ADDRESS).cast(DataTypes.LongType).as(Scan.ROW_ADDRESS)));
        List<Field> outputs = new ArrayList<>();
        for (StructField given : values.schema().asNullable().fields()) {
            if (!given.name().equals(Scan.ROW_ADDRESS)) {
                Field output = existing(source, given.name()).orElseGet(() -> added(given));
                outputs.add(output);
                columns.add(castTo(output, column(given.name())));
            }
        }
        return new Query(values.select(columns.toArray(Column[]::new)), outputs);
    }

    /** Names ignore case unless Spark is told otherwise, so a new column could not be told from such a one. */
    private Optional<Field> existing(Source source, String name) {
        boolean exact = spark.sessionState().conf().caseSensitiveAnalysis();
        return source.snapshot().schema().getFields().stream()
                .filter(field ->
                        exact ? field.getName().equals(name) : field.getName().equalsIgnoreCase(name))
                .min(Comparator.comparing(field -> !field.getName().equals(name)));
    }

    private Field added(StructField column) {
        boolean vector = request.vectorSize() != 0 && column.dataType() instanceof ArrayType;
        return ArrowTypes.field(vector ? ArrowTypes.asVector(column, request.vectorSize()) : column);
    }

    private static Column column(String name) {
        return functions.col(QuotingUtils.quoteIdentifier(name));
    }

    private JobBuilder describe(String name, String description, Source read, Query query, String[] inputs) {
        JobBuilder builder = table.job(name)
                .on(read.snapshot())
                .describedAs(description)
                .reads(inputs)
                .writes(query.outputs().toArray(Field[]::new));
        return request.definition().apply(builder);
    }

    private static BackfillResult result(String job, BackfillReport report) {
        return new BackfillResult(
                job,
                report.computedRows(),
                report.publishedRows(),
                report.version(),
                report.finished(),
                report.failedRows(),
                report.waitingRows());
    }
}
