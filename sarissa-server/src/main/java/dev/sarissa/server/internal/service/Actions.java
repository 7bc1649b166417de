package dev.sarissa.server.internal.service;

import static dev.sarissa.server.internal.service.Grant.Need.ALL;
import static dev.sarissa.server.internal.service.Grant.Need.COLUMNS;
import static dev.sarissa.server.internal.service.Grant.Need.READ;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sarissa.Commit;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.OnConflict;
import dev.sarissa.Scan;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.sql.SqlFunction;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.SqlTypes;
import dev.sarissa.types.NearNames;
import dev.sarissa.work.RemoteJob;
import dev.sarissa.work.ReportFields;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Schema;

/** The calls that move no rows. Each takes one JSON object and returns one. */
final class Actions {
    static final List<String> JOB_FIELDS = List.of("table", "job", "job_id");

    private final Catalog catalog;
    private final Map<String, Handler> handlers = new LinkedHashMap<>();

    private record Handler(Grant.Need need, String description, Function<Request, ObjectNode> run) {}

    Actions(Catalog catalog) {
        this.catalog = catalog;
        Backfills backfills = new Backfills(catalog);
        ComputedColumns computed = new ComputedColumns(catalog);
        History history = new History(catalog);
        ColumnActions columns = new ColumnActions(catalog);
        MaintenanceActions maintenance = new MaintenanceActions(catalog);
        SharedWrites writes = new SharedWrites(catalog);
        Queries queries = new Queries(catalog);
        LanceDatasets datasets = new LanceDatasets(catalog);
        add("tables", READ, "Lists the tables.", this::tables);
        add("describe", READ, "Gives a version's schema and sizes.", queries::describe);
        add("info", READ, "Describes a version and each of its columns.", queries::info);
        add("count", READ, "Counts the rows of a scan.", queries::count);
        add("plan", READ, "Cuts a scan into tickets.", queries::plan);
        add("explain", READ, "Says what a scan would read, and what prunes the rest.", queries::explain);
        add("shuffle", READ, "Gives the rows and the block size of a scan's epochs.", new Epochs(catalog)::describe);
        add("delete", ALL, "Deletes the rows that match a predicate.", this::delete);
        add("update", COLUMNS, "Assigns SQL expressions to columns, in the rows that match a predicate.", this::update);
        add("write.begin", ALL, "Begins a write whose parts many clients send.", writes::begin);
        add("write.commit", ALL, "Commits such a write's parts, in one version.", writes::commit);
        add("write.abort", ALL, "Gives up such a write, if it was to create a table.", writes::abort);
        add("column.add", COLUMNS, "Adds a column that reads as null.", columns::add);
        add("column.rename", COLUMNS, "Renames a column.", columns::rename);
        add("column.drop", COLUMNS, "Drops a column.", columns::drop);
        add(
                "index.create",
                COLUMNS,
                "Declares an index, and builds it for the files that lack it.",
                columns::createIndex);
        add("index.drop", COLUMNS, "Drops an index.", columns::dropIndex);
        add("tags", READ, "Lists the tags.", history::tags);
        add("tag", ALL, "Names a version, and keeps it from cleanup.", history::tag);
        add("tag.delete", ALL, "Removes a tag.", history::deleteTag);
        add("key", READ, "Makes a key, under which a change can be tried again.", this::key);
        add("restore", COLUMNS, "Takes a table, or some columns, back to an earlier version.", history::restore);
        add("cleanup", ALL, "Expires old versions, and deletes the files that nothing needs.", history::cleanup);
        add("purge", ALL, "Erases deleted rows, overwritten cells and dropped columns.", history::purge);
        add("identify", READ, "Gives a table's id, without reading a version.", this::identify);
        add("drop", ALL, "Deletes a table, with all its versions.", this::drop);
        add("compact", ALL, "Merges fragments, drops deleted rows and folds patches.", maintenance::compact);
        add("verify", READ, "Checks every structure and checksum of the retained versions.", maintenance::verify);
        add("checksum", ALL, "Records block checksums for imported and old files.", maintenance::checksum);
        add("coordinator", READ, "Shows or switches what orders a table's commits.", maintenance::coordinator);
        add("import", ALL, "Makes a table from a Lance dataset.", datasets::importTable);
        add("export", ALL, "Writes a version as a Lance dataset.", datasets::export);
        add("export.unpin", ALL, "Lets cleanup delete what only an export needs.", datasets::unpin);
        add("jobs", READ, "Lists a table's open jobs.", this::jobs);
        add("job.begin", COLUMNS, "Begins a job, or resumes the open one of its name.", backfills::begin);
        add("job.describe", READ, "Gives a job's definition.", request -> Backfills.definition(job(request)));
        add("job.progress", READ, "Counts a job's rows by their state.", this::progress);
        add("job.refresh", COLUMNS, "Brings the rows appended since it began into a job.", this::refresh);
        add("job.abort", COLUMNS, "Ends a job and gives up its unpublished work.", this::abort);
        add("backfill.begin", COLUMNS, "Begins or resumes a job, and starts a run of it.", backfills::beginBackfill);
        add("backfill.step", COLUMNS, "Takes what a run's workers have done, and says what follows.", backfills::step);
        add("backfill.sql", COLUMNS, "Computes columns by SQL expressions, as a job.", new SqlBackfills(catalog)::run);
        add("computed", READ, "Lists computed columns, each after its inputs.", computed::definitions);
        add("status", READ, "Counts the cells of the computed columns by their state.", computed::status);
        add("refresh", COLUMNS, "Brings a column that SQL computes up to date.", computed::refresh);
        add("publish", COLUMNS, "Makes the staged work of jobs visible, in one version.", this::publish);
    }

    private void add(String type, Grant.Need need, String description, Function<Request, ObjectNode> run) {
        handlers.put(type, new Handler(need, description, run));
    }

    Map<String, String> descriptions() {
        Map<String, String> descriptions = new LinkedHashMap<>();
        handlers.forEach((type, handler) -> descriptions.put(type, handler.description()));
        return descriptions;
    }

    boolean has(String type) {
        return handlers.containsKey(type);
    }

    ObjectNode run(String type, Request request) {
        Handler handler = handlers.get(type);
        if (handler == null) {
            throw new InvalidInputException(
                    "There is no action '%s'.%s".formatted(type, NearNames.suggest(type, handlers.keySet())));
        }
        catalog.grant().admit(type, handler.need());
        return handler.run().apply(request);
    }

    private ObjectNode tables(Request request) {
        request.allow();
        return Json.of(ReportFields.of().with("tables", catalog.names()));
    }

    private ObjectNode delete(Request request) {
        return Json.of(catalog.keyed(request.allow("table", "where", "key")).delete(request.text("where")));
    }

    private ObjectNode update(Request request) {
        Table table = catalog.keyed(request.allow("table", "set", "where", "key"));
        Snapshot latest = table.latest();
        SqlFunction function = assignments(catalog, latest.schema(), request, "An update");
        Scan rows = request.optionalText("where").map(latest.scan()::where).orElseGet(latest::scan);
        return Json.of(function.update(table, rows));
    }

    /** The expressions in the field {@code set}, whose columns the caller may write. {@code call} names the call in an error. */
    static SqlFunction assignments(Catalog catalog, Schema schema, Request request, String call) {
        List<String> assignments = request.textsByName("set").entrySet().stream()
                .map(entry -> SqlTypes.identifier(entry.getKey()) + " = " + entry.getValue())
                .toList();
        if (assignments.isEmpty()) {
            throw new InvalidInputException(call + " must assign at least one column.");
        }
        SqlFunction function =
                SqlFunction.compile(assignments, schema, catalog.session().allocator());
        // SQL ignores case, so a name in the request need not be that of the column which it assigns.
        catalog.grant().requireColumns(Fields.names(function.outputs()));
        return function;
    }

    private ObjectNode key(Request request) {
        request.allow();
        return Json.object().put("key", catalog.session().newKey());
    }

    private ObjectNode identify(Request request) {
        return Json.object()
                .put("table_id", catalog.open(request.allow("table")).id());
    }

    private ObjectNode drop(Request request) {
        return Json.object().put("dropped", catalog.drop(request.allow("table").text("table")));
    }

    private ObjectNode jobs(Request request) {
        ObjectNode reply = Json.object();
        ArrayNode jobs = reply.putArray("jobs");
        catalog.open(request.allow("table")).jobs().forEach(job -> jobs.add(Backfills.definition(job.remote())));
        return reply;
    }

    private RemoteJob job(Request request) {
        return catalog.job(request.allow(JOB_FIELDS));
    }

    private ObjectNode progress(Request request) {
        return Json.of(job(request).job().progress());
    }

    private ObjectNode refresh(Request request) {
        Job job = catalog.ownJob(request.allow(JOB_FIELDS)).job();
        job.refresh();
        return Json.object().put("version", job.pinnedVersion());
    }

    private ObjectNode abort(Request request) {
        Commit commit = catalog.ownJob(request.allow(JOB_FIELDS)).job().abort();
        catalog.forgetJobs(request.text("table"), request.text("job"));
        return Json.of(commit);
    }

    private ObjectNode publish(Request request) {
        request.allow("table", "jobs", "job_ids", "on_conflict");
        Table table = catalog.open(request);
        List<String> names = request.texts("jobs");
        List<String> ids = request.texts("job_ids");
        if (!ids.isEmpty() && ids.size() != names.size()) {
            throw new InvalidInputException("The field 'job_ids' must have one entry for each job.");
        }
        List<Job> jobs = IntStream.range(0, names.size())
                .mapToObj(i -> catalog.owned(Catalog.job(table, names.get(i), ids.isEmpty() ? "" : ids.get(i)))
                        .job())
                .toList();
        return Json.of(table.publish(jobs, onConflict(request)));
    }

    static OnConflict onConflict(Request request) {
        return request.choice("on_conflict", OnConflict.class).orElse(OnConflict.FAIL);
    }
}
