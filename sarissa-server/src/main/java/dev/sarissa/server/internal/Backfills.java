package dev.sarissa.server.internal;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sarissa.ExpiredTaskException;
import dev.sarissa.FunctionFailedException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.JobBuilder;
import dev.sarissa.NotFoundException;
import dev.sarissa.SarissaException;
import dev.sarissa.StorageException;
import dev.sarissa.Table;
import dev.sarissa.types.PlainTypes;
import dev.sarissa.work.BackfillOptions;
import dev.sarissa.work.BackfillReport;
import dev.sarissa.work.BackfillRun;
import dev.sarissa.work.RemoteJob;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** The actions that begin a job, and those by which a client follows the core's {@link BackfillRun} step by step. */
record Backfills(Catalog catalog) {
    private static final List<String> DEFINITION_FIELDS =
            List.of("table", "job", "inputs", "outputs", "columns", "after", "recompute", "description");

    ObjectNode begin(Request request) {
        return begin(request.allow(DEFINITION_FIELDS), (job, reply) -> {});
    }

    ObjectNode beginBackfill(Request request) {
        request.allow(DEFINITION_FIELDS, "publish", "publish_every_millis", "on_conflict", "retries");
        long retries = request.number("retries", BackfillOptions.defaults().retries());
        BackfillOptions options = new BackfillOptions(
                !request.has("publish") || request.flag("publish"),
                request.positive("publish_every_millis").map(Duration::ofMillis),
                Actions.onConflict(request),
                (int) Math.max(-1, Math.min(retries, Integer.MAX_VALUE)),
                false);
        return begin(request, (job, reply) -> describe(job.backfill(options), reply));
    }

    /** If a column's type is not known, it begins nothing, and tells the client those that are. */
    private ObjectNode begin(Request request, BiConsumer<Job, ObjectNode> then) {
        Table table = catalog.open(request.text("table"));
        List<Field> typed = request.schema("outputs")
                .orElseThrow(() -> Request.missing("outputs"))
                .getFields();
        if (typed.stream().anyMatch(field -> field.getName() == null)) {
            throw new InvalidInputException("An output column has no name.");
        }
        List<String> given = typed.stream().map(Field::getName).toList();
        List<String> columns = request.has("columns") ? request.texts("columns") : given;
        if (!columns.containsAll(given)) {
            throw new InvalidInputException("The field 'columns' must name each of the outputs.");
        }
        String name = request.optionalText("job").orElseGet(() -> BackfillRun.jobName(columns));
        if (!given.containsAll(columns)) {
            Map<String, Field> known = knownColumns(table, name, columns);
            if (!columns.stream().allMatch(column -> given.contains(column) || known.containsKey(column))) {
                return Json.object().put("known", new Schema(known.values()).serializeAsMessage());
            }
        }
        JobBuilder builder = table.job(name)
                .after(Catalog.jobs(table, request.texts("after")))
                .reads(request.texts("inputs").toArray(String[]::new))
                .describedAs(request.optionalText("description").orElse(""));
        for (String column : columns) {
            int position = given.indexOf(column);
            builder = position < 0
                    ? builder.writes(column)
                    : builder.writes(PlainTypes.ofSerialized(typed.get(position)));
        }
        Job job = (request.flag("recompute") ? builder.recompute() : builder).begin();
        ObjectNode reply = definition(job.remote());
        then.accept(job, reply);
        return reply;
    }

    /** Those of the columns that the table has, or else the open job of this name. */
    private static Map<String, Field> knownColumns(Table table, String name, List<String> columns) {
        Map<String, Field> known = new LinkedHashMap<>();
        try {
            Job job = table.openJob(name);
            if (job.isOpen()) {
                job.outputs().getFields().forEach(field -> known.put(field.getName(), field));
            }
        } catch (NotFoundException none) {
            // The job is yet to begin.
        }
        table.latest().schema().getFields().forEach(field -> known.put(field.getName(), field));
        known.keySet().retainAll(Set.copyOf(columns));
        return known;
    }

    static ObjectNode definition(RemoteJob remote) {
        Job job = remote.job();
        return Json.object()
                .put("job", job.name())
                .put("job_id", remote.id())
                .put("inputs", job.inputs().serializeAsMessage())
                .put("outputs", job.outputs().serializeAsMessage())
                .put("recompute", job.recomputes())
                .put("description", job.description())
                .put("open", job.isOpen());
    }

    /** The client keeps the run's state, so any server can make the next step, and a repeated one counts nothing twice. */
    ObjectNode step(Request request) {
        request.allow(Actions.JOB_FIELDS, "state", "staged_rows", "failed", "lost", "error", "reason", "end_pass");
        BackfillRun run = catalog.recentJob(request).resume(request.text("state"));
        String reason = request.optionalText("reason").orElse("");
        run.staged(request.number("staged_rows", 0));
        request.number("failed").ifPresent(id -> run.failed(new FunctionFailedException(reason, id, null)));
        if (request.has("lost")) {
            run.lost(Arrays.stream(request.numbers("lost")).boxed().toList(), reason);
        }
        ObjectNode reply = Json.object();
        request.optionalText("error").ifPresent(kind -> reply.put("survives", run.survives(error(kind))));
        if (request.flag("end_pass")) {
            try {
                reply.put("again", run.endPass());
            } catch (FunctionFailedException e) {
                return reply.put("failure", e.getMessage()).put("fragment_id", e.fragmentId());
            }
        }
        reply.put("goes_on", request.flag("end_pass") || run.goesOn());
        describe(run, reply);
        return reply;
    }

    /** To a run, a server that cannot be reached is a store that has failed. */
    private static SarissaException error(String kind) {
        return switch (kind) {
            case "expired_task" -> new ExpiredTaskException(0, kind, null);
            case "storage", "corrupt_table", "commit_unknown", "busy", "unavailable" -> new StorageException(kind);
            default -> new InvalidInputException(kind);
        };
    }

    private static void describe(BackfillRun run, ObjectNode reply) {
        BackfillReport report = run.report();
        run.failedFragments().forEach(reply.putArray("failed_fragments")::add);
        run.suspectFragments().forEach(reply.putArray("suspect_fragments")::add);
        reply.put("state", run.save())
                .put("patience_millis", run.patience().toMillis())
                .put("computed_rows", report.computedRows())
                .put("published_rows", report.publishedRows())
                .put("pending_rows", report.pendingRows())
                .put("version", report.version());
    }
}
