package dev.sarissa.server.internal.service;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sarissa.ComputedColumn;
import dev.sarissa.ExpiredTaskException;
import dev.sarissa.FunctionFailedException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.JobBuilder;
import dev.sarissa.NotFoundException;
import dev.sarissa.SarissaException;
import dev.sarissa.Snapshot;
import dev.sarissa.StorageException;
import dev.sarissa.Table;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.types.PlainTypes;
import dev.sarissa.work.BackfillOptions;
import dev.sarissa.work.BackfillReport;
import dev.sarissa.work.BackfillRun;
import dev.sarissa.work.BackfillStart;
import dev.sarissa.work.RemoteJob;
import dev.sarissa.work.ReportFields;
import dev.sarissa.work.RowFailure;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** The actions that begin a job, and those by which a client follows the core's {@link BackfillRun} step by step. */
record Backfills(Catalog catalog) {
    private static final List<String> DEFINITION_FIELDS = List.of(
            "table",
            "job",
            "inputs",
            "outputs",
            "columns",
            "after",
            "recompute",
            "description",
            "where",
            "function_version",
            "fingerprint",
            "keep_values",
            "retry_failed",
            "refreshes");

    ObjectNode begin(Request request) {
        Table table = catalog.open(request.allow(DEFINITION_FIELDS));
        return begin(
                table,
                table.latest(),
                request,
                (name, builder) -> definition(
                        catalog.remember(request.text("table"), builder.begin().remote())));
    }

    /** With nothing to do, it begins no job, and replies as {@link #ended} does. */
    ObjectNode beginBackfill(Request request) {
        request.allow(
                DEFINITION_FIELDS,
                "publish",
                "publish_every_millis",
                "on_conflict",
                "retries",
                "on_error",
                "max_errors");
        BackfillOptions options = options(request);
        return catalog.onLatest(request.text("table"), table -> {
            Snapshot latest = table.latest();
            return begin(table, latest, request, (name, builder) -> {
                BackfillStart start = builder.start(options);
                if (start instanceof BackfillStart.UpToDate done) {
                    return ended(table, name, request.texts("inputs"), columns(request), done.report());
                }
                BackfillStart.Running running = (BackfillStart.Running) start;
                ObjectNode reply = definition(
                        catalog.remember(request.text("table"), running.job().remote()), true);
                Fields.names(running.job().outputs()).stream()
                        .filter(Predicate.not(Fields.names(latest.schema())::contains))
                        .forEach(reply.putArray("new_columns")::add);
                return describe(running.run(), reply);
            });
        });
    }

    static BackfillOptions options(Request request) {
        BackfillOptions usual = BackfillOptions.defaults();
        String onError = request.optionalText("on_error").orElse("fail");
        if (!List.of("fail", "record").contains(onError)) {
            throw new InvalidInputException("on_error must be fail or record, but is '%s'.".formatted(onError));
        }
        return new BackfillOptions(
                !request.has("publish") || request.flag("publish"),
                request.positive("publish_every_millis").map(Duration::ofMillis),
                Actions.onConflict(request),
                (int) Math.max(-1, Math.min(request.number("retries", usual.retries()), Integer.MAX_VALUE)),
                false,
                onError.equals("record"),
                request.number("max_errors", usual.maxErrors()));
    }

    private static List<Field> typed(Request request) {
        List<Field> typed = request.schema("outputs").getFields();

        if (typed.stream().anyMatch(field -> field.getName() == null)) {
            throw new InvalidInputException("An output column has no name.");
        }
        return typed;
    }

    private static List<String> columns(Request request) {
        return request.has("columns")
                ? request.texts("columns")
                : typed(request).stream().map(Field::getName).toList();
    }

    /** If a column's type is not known, it begins nothing, and tells the client those that are. */
    private ObjectNode begin(
            Table table, Snapshot latest, Request request, BiFunction<String, JobBuilder, ObjectNode> then) {
        List<String> columns = columns(request);
        String name = request.optionalText("job").orElseGet(() -> BackfillRun.jobName(columns));
        if (request.has("refreshes")) {
            JobBuilder recorded = table.refreshing(request.text("refreshes"));
            catalog.grant()
                    .requireColumns(ComputedColumns.named(latest, request.text("refreshes"))
                            .outputs());
            return then.apply(
                    name, withFunction(request.flag("retry_failed") ? recorded.retryFailed() : recorded, request));
        }
        // An open job of this name that writes other columns is safe: the core neither resumes nor replaces it.
        catalog.grant().requireColumns(columns);
        List<Field> typed = typed(request);
        List<String> given = typed.stream().map(Field::getName).toList();
        if (!columns.containsAll(given)) {
            throw new InvalidInputException("The field 'columns' must name each of the outputs.");
        }
        Map<String, Field> known = given.containsAll(columns) ? Map.of() : knownColumns(table, latest, name, columns);
        if (!columns.stream().allMatch(column -> given.contains(column) || known.containsKey(column))) {
            return Json.object()
                    .put("known", new Schema(known.values()).serializeAsMessage())
                    .put("sample_where", sampleFilter(latest, request));
        }
        JobBuilder builder = table.job(name)
                .after(Catalog.jobs(table, request.texts("after")))
                .reads(request.texts("inputs").toArray(String[]::new))
                .describedAs(request.optionalText("description").orElse(""));
        for (String column : columns) {
            int position = given.indexOf(column);
            // A column that only the open job has keeps its type, even if a new function version replaces that job.
            builder = builder.writes(
                    position < 0 ? requireNonNull(known.get(column)) : PlainTypes.ofSerialized(typed.get(position)));
        }
        return then.apply(name, withFunction(scoped(builder, request), request));
    }

    /** With the fields that say which cells a job computes. */
    static JobBuilder scoped(JobBuilder plain, Request request) {
        JobBuilder builder = request.flag("recompute") ? plain.recompute() : plain;
        builder = request.flag("retry_failed") ? builder.retryFailed() : builder;
        builder = request.flag("keep_values") ? builder.keepValues() : builder;
        builder = request.has("where") ? builder.where(request.text("where")) : builder;
        return request.has("function_version") ? builder.functionVersion(request.text("function_version")) : builder;
    }

    private static JobBuilder withFunction(JobBuilder builder, Request request) {
        return builder.fingerprint(request.optionalText("fingerprint").orElse(""));
    }

    /** The rows on which a function may be tried, to find its types: those that its job would give it. */
    private static @Nullable String sampleFilter(Snapshot latest, Request request) {
        // An error must quote the filter as it was given.
        request.optionalText("where").ifPresent(latest.scan()::where);
        Stream<String> ready = latest.computedColumns().stream()
                .map(ComputedColumn::name)
                .filter(name -> request.texts("inputs").contains(name)
                        && request.texts("after").isEmpty())
                .map(name -> "is_fresh(\"%s\")".formatted(name.replace("\"", "\"\"")));
        List<String> conditions = Stream.concat(request.optionalText("where").map("(%s\n)"::formatted).stream(), ready)
                .toList();
        return conditions.isEmpty() ? null : String.join(" AND ", conditions);
    }

    /** The reply about a backfill that is over, and whose job need not exist. */
    static ObjectNode ended(
            Table table, String name, List<String> inputs, List<String> outputs, BackfillReport report) {
        Snapshot latest = table.latest();
        return describe(
                report,
                Json.object()
                        .put("job", name)
                        .put("job_id", "")
                        .put("description", "")
                        .put("open", false)
                        .put("rows", latest.rowCount())
                        .put("inputs", latest.scan().select(inputs).schema().serializeAsMessage())
                        .put("outputs", latest.scan().select(outputs).schema().serializeAsMessage()));
    }

    /** Those of the columns that the table has, or else the open job of this name. */
    private static Map<String, Field> knownColumns(Table table, Snapshot latest, String name, List<String> columns) {
        Map<String, Field> known = new LinkedHashMap<>();
        latest.schema().getFields().forEach(field -> known.put(field.getName(), field));
        try {
            Job job = known.keySet().containsAll(columns) ? null : table.openJob(name);
            if (job != null && job.isOpen()) {
                job.outputs().getFields().forEach(field -> known.putIfAbsent(field.getName(), field));
            }
        } catch (NotFoundException none) {
            // The job is yet to begin.
        }
        known.keySet().retainAll(Set.copyOf(columns));
        return known;
    }

    static ObjectNode definition(RemoteJob remote) {
        return definition(remote, remote.job().isOpen());
    }

    private static ObjectNode definition(RemoteJob remote, boolean isOpen) {
        Job job = remote.job();
        return Json.object()
                .put("job", job.name())
                .put("job_id", remote.id())
                .put("inputs", job.inputs().serializeAsMessage())
                .put("outputs", job.outputs().serializeAsMessage())
                .put("recompute", job.recomputes())
                .put("description", job.description())
                .put("open", isOpen);
    }

    /** The client keeps the run's state, so any server can make the next step, and a repeated one counts nothing twice. */
    ObjectNode step(Request request) {
        request.allow(
                Actions.JOB_FIELDS,
                "state",
                "staged_rows",
                "failed",
                "lost",
                "error",
                "reason",
                "end_pass",
                "bad_task",
                "bad_rows",
                "bad_types",
                "bad_messages",
                "fruitless");
        BackfillRun run = catalog.recentJob(request).resume(request.text("state"));
        String reason = request.optionalText("reason").orElse("");
        run.staged(request.number("staged_rows", 0));
        request.number("failed").ifPresent(id -> run.failed(new FunctionFailedException(reason, id, null)));
        request.optionalText("bad_task")
                .ifPresent(task -> run.failedRows(task, badRows(request), request.flag("fruitless")));
        if (request.has("lost")) {
            run.lost(Arrays.stream(request.numbers("lost")).boxed().toList(), reason);
        }
        ObjectNode reply = Json.object();
        request.optionalText("error").ifPresent(kind -> reply.put("survives", run.survives(error(kind))));
        if (request.flag("end_pass")) {
            try {
                reply.put("again", run.endPass());
            } catch (FunctionFailedException e) {
                return failure(e);
            }
        }
        reply.put("goes_on", request.flag("end_pass") || run.goesOn());
        return describe(run, reply);
    }

    static ObjectNode failure(FunctionFailedException e) {
        return Json.object()
                .put("failure", e.getMessage())
                .put("fragment_id", e.fragmentId())
                .put("row_id", e.rowId().orElse(null));
    }

    private static List<RowFailure> badRows(Request request) {
        long[] rows = request.numbers("bad_rows");
        List<String> types = request.texts("bad_types");
        List<String> messages = request.texts("bad_messages");
        if (types.size() != rows.length || messages.size() != rows.length) {
            throw new InvalidInputException("Each of 'bad_rows' must have a type and a message.");
        }
        return IntStream.range(0, rows.length)
                .mapToObj(i -> new RowFailure(rows[i], types.get(i), messages.get(i)))
                .toList();
    }

    /** To a run, a server that cannot be reached is a store that has failed. */
    private static SarissaException error(String kind) {
        return switch (kind) {
            case "expired_task" -> new ExpiredTaskException(0, kind, null);
            case "storage", "corrupt_table", "commit_unknown", "busy", "unavailable" -> new StorageException(kind);
            default -> new InvalidInputException(kind);
        };
    }

    private static ObjectNode describe(BackfillRun run, ObjectNode reply) {
        run.failedFragments().forEach(reply.putArray("failed_fragments")::add);
        run.suspectFragments().forEach(reply.putArray("suspect_fragments")::add);
        reply.put("state", run.save())
                .put("patience_millis", run.patience().toMillis())
                .put("errors_left", run.errorsLeft());
        return describe(run.report(), reply);
    }

    static ObjectNode describe(BackfillReport report, ObjectNode reply) {
        return reply.setAll(Json.of(ReportFields.of(report).without("finished")));
    }
}
