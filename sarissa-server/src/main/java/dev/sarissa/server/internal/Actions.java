package dev.sarissa.server.internal;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sarissa.CompactionOptions;
import dev.sarissa.CompactionReport;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.OnConflict;
import dev.sarissa.Table;
import dev.sarissa.types.NearNames;
import dev.sarissa.work.RemoteJob;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.arrow.flight.ActionType;

/** The calls that move no rows. Each takes one JSON object and returns one. */
final class Actions {
    static final List<String> JOB_FIELDS = List.of("table", "job", "job_id");

    /** Rises when a change would break a client. */
    private static final int PROTOCOL = 1;

    private final Catalog catalog;
    private final Map<String, Handler> handlers = new LinkedHashMap<>();

    private record Handler(String description, Function<Request, ObjectNode> run) {}

    Actions(Catalog catalog, Limits limits) {
        this.catalog = catalog;
        Backfills backfills = new Backfills(catalog);
        ComputedColumns computed = new ComputedColumns(catalog);
        History history = new History(catalog);
        add("hello", "Gives the protocol's number and the server's limits.", request -> hello(limits));
        add("tables", "Lists the tables.", this::tables);
        add("describe", "Gives a version's schema and sizes.", this::describe);
        add("count", "Counts the rows of a scan.", this::count);
        add("delete", "Deletes the rows that match a predicate.", this::delete);
        add("key", "Makes a key, under which a change can be tried again.", this::key);
        add("restore", "Takes a table, or some columns, back to an earlier version.", history::restore);
        add("cleanup", "Expires old versions, and deletes the files that nothing needs.", history::cleanup);
        add("purge", "Erases deleted rows, overwritten cells and dropped columns.", history::purge);
        add("identify", "Gives a table's id, without reading a version.", this::identify);
        add("drop", "Deletes a table, with all its versions.", this::drop);
        add("compact", "Merges fragments, drops deleted rows and folds patches.", this::compact);
        add("jobs", "Lists a table's open jobs.", this::jobs);
        add("job.begin", "Begins a job, or resumes the open one of its name.", backfills::begin);
        add("job.describe", "Gives a job's definition.", request -> Backfills.definition(job(request)));
        add("job.progress", "Counts a job's rows by their state.", this::progress);
        add("job.refresh", "Brings the rows appended since it began into a job.", this::refresh);
        add("job.abort", "Ends a job and gives up its unpublished work.", this::abort);
        add("backfill.begin", "Begins or resumes a job, and starts a run of it.", backfills::beginBackfill);
        add("backfill.step", "Takes what a run's workers have done, and says what follows.", backfills::step);
        add("computed", "Lists computed columns, each after its inputs.", computed::definitions);
        add("status", "Counts the cells of the computed columns by their state.", computed::status);
        add("refresh", "Brings a column that SQL computes up to date.", computed::refresh);
        add("publish", "Makes the staged work of jobs visible, in one version.", this::publish);
    }

    private void add(String type, String description, Function<Request, ObjectNode> run) {
        handlers.put(type, new Handler(description, run));
    }

    List<ActionType> types() {
        return handlers.entrySet().stream()
                .map(entry -> new ActionType(entry.getKey(), entry.getValue().description()))
                .toList();
    }

    ObjectNode run(String type, Request request) {
        Handler handler = handlers.get(type);
        if (handler == null) {
            throw new InvalidInputException(
                    "There is no action '%s'.%s".formatted(type, NearNames.suggest(type, handlers.keySet())));
        }
        return handler.run().apply(request);
    }

    private static ObjectNode hello(Limits limits) {
        return Json.object()
                .put("protocol", PROTOCOL)
                .put("max_message_bytes", limits.messageBytes())
                .put("max_streams", limits.streams());
    }

    private ObjectNode tables(Request request) {
        request.allow();
        ObjectNode reply = Json.object();
        catalog.names().forEach(reply.putArray("tables")::add);
        return reply;
    }

    private ObjectNode describe(Request request) {
        RequestedScan query = RequestedScan.of(catalog, request.allow(RequestedScan.FIELDS));
        return Json.object()
                .put("version", query.snapshot().version())
                .put("fragments", query.snapshot().fragmentCount())
                .put("schema", query.scan().schema().serializeAsMessage());
    }

    private ObjectNode count(Request request) {
        RequestedScan query = RequestedScan.of(catalog, request.allow(RequestedScan.FIELDS));
        return Json.object()
                .put("version", query.snapshot().version())
                .put("rows", query.scan().count());
    }

    private ObjectNode delete(Request request) {
        return Json.of(catalog.keyed(request.allow("table", "where", "key")).delete(request.text("where")));
    }

    private ObjectNode key(Request request) {
        request.allow();
        return Json.object().put("key", catalog.session().newKey());
    }

    private ObjectNode identify(Request request) {
        return Json.object()
                .put(
                        "table_id",
                        catalog.open(request.allow("table").text("table")).id());
    }

    private ObjectNode drop(Request request) {
        request.allow("table", "table_id");
        return Json.object()
                .put(
                        "dropped",
                        catalog.drop(
                                request.text("table"),
                                request.optionalText("table_id").orElse("")));
    }

    private ObjectNode compact(Request request) {
        request.allow(
                "table", "target_rows", "target_bytes", "max_source_fragments", "max_source_rows", "max_source_bytes");
        CompactionOptions usual = CompactionOptions.defaults();
        CompactionOptions options = usual.withTargetRows(request.number("target_rows", usual.targetRows()))
                .withTargetBytes(request.number("target_bytes", usual.targetBytes()))
                .withMaxSourceFragments(request.number("max_source_fragments", usual.maxSourceFragments()))
                .withMaxSourceRows(request.number("max_source_rows", usual.maxSourceRows()))
                .withMaxSourceBytes(request.number("max_source_bytes", usual.maxSourceBytes()));
        CompactionReport summary =
                catalog.open(request.text("table")).compaction(options).run();
        return Json.object()
                .put("version", summary.version())
                .put("fragments_removed", summary.fragmentsRemoved())
                .put("fragments_added", summary.fragmentsAdded());
    }

    private ObjectNode jobs(Request request) {
        ObjectNode reply = Json.object();
        ArrayNode jobs = reply.putArray("jobs");
        catalog.open(request.allow("table").text("table"))
                .jobs()
                .forEach(job -> jobs.add(Backfills.definition(job.remote())));
        return reply;
    }

    private RemoteJob job(Request request) {
        return catalog.job(request.allow(JOB_FIELDS));
    }

    private ObjectNode progress(Request request) {
        Job.Progress progress = job(request).job().progress();
        return Json.object()
                .put("done_rows", progress.doneRows())
                .put("staged_rows", progress.stagedRows())
                .put("pending_rows", progress.pendingRows())
                .put("waiting_rows", progress.waitingRows())
                .put("failed_rows", progress.failedRows());
    }

    private ObjectNode refresh(Request request) {
        Job job = job(request).job();
        job.refresh();
        return Json.object().put("version", job.pinnedVersion());
    }

    private ObjectNode abort(Request request) {
        return Json.of(job(request).job().abort());
    }

    private ObjectNode publish(Request request) {
        request.allow("table", "jobs", "job_ids", "on_conflict");
        Table table = catalog.open(request.text("table"));
        List<String> names = request.texts("jobs");
        List<String> ids = request.texts("job_ids");
        if (!ids.isEmpty() && ids.size() != names.size()) {
            throw new InvalidInputException("The field 'job_ids' must have one entry for each job.");
        }
        List<Job> jobs = IntStream.range(0, names.size())
                .mapToObj(i -> Catalog.job(table, names.get(i), ids.isEmpty() ? "" : ids.get(i))
                        .job())
                .toList();
        return Json.of(table.publish(jobs, onConflict(request)));
    }

    static OnConflict onConflict(Request request) {
        return request.choice("on_conflict", OnConflict.class).orElse(OnConflict.FAIL);
    }
}
