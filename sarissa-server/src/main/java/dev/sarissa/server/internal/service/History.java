package dev.sarissa.server.internal.service;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sarissa.Changes;
import dev.sarissa.ColumnInfo;
import dev.sarissa.Commit;
import dev.sarissa.NotFoundException;
import dev.sarissa.PurgeOptions;
import dev.sarissa.PurgeReport;
import dev.sarissa.Table;
import dev.sarissa.Version;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.types.ValueRows;
import dev.sarissa.work.ReportFields;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** The calls that list, name, read, restore and erase earlier versions. */
record History(Catalog catalog) {
    private static final List<String> EXPIRY_FIELDS = List.of("table", "older_than_millis", "dry_run");
    private static final int VERSIONS_PER_BATCH = 256;
    private static final Schema VERSIONS = new Schema(List.of(
            Field.notNullable("version", Fields.BIGINT),
            Field.notNullable("time", new ArrowType.Timestamp(TimeUnit.MILLISECOND, Fields.UTC)),
            Field.notNullable("operation", ArrowType.Utf8.INSTANCE),
            Field.notNullable("rows", Fields.BIGINT),
            Field.notNullable("fragments", Fields.BIGINT),
            Field.notNullable("detail", ArrowType.Utf8.INSTANCE),
            Field.notNullable("author", ArrowType.Utf8.INSTANCE)));

    ArrowReader changes(Request request) {
        request.allow("op", "table", "since", "until", "columns", "changed_in");
        Table table = catalog.open(request);
        long since = request.requiredNumber("since");
        Changes changes = request.number("until")
                .map(until -> table.changes(since, until))
                .orElseGet(() -> table.changes(since));
        changes = request.has("columns") ? changes.select(request.texts("columns")) : changes;
        changes = request.has("changed_in") ? changes.changedIn(request.texts("changed_in")) : changes;
        return changes.read();
    }

    ArrowReader versions(Request request, BufferAllocator allocator) {
        request.allow("op", "table", "limit");
        Stream<Version> versions = catalog.open(request).history();
        long limit = request.positive("limit").orElse(Long.MAX_VALUE);
        return new ValueRows(VERSIONS, versions.limit(limit).flatMap(History::rows), VERSIONS_PER_BATCH, allocator);
    }

    /** A version has a row for each of its changes. */
    private static Stream<List<?>> rows(Version version) {
        long time = version.time().toEpochMilli();
        return version.changes().stream()
                .map(change -> List.of(
                        version.number(),
                        time,
                        change.operation(),
                        change.rows(),
                        change.fragments(),
                        change.detail(),
                        change.author()));
    }

    ObjectNode tag(Request request) {
        Table table = catalog.keyed(request.allow("table", "name", "version", "key"));
        long version = request.number("version").orElseGet(() -> table.latest().version());
        return Json.of(table.tag(request.text("name"), version));
    }

    ObjectNode deleteTag(Request request) {
        return Json.of(catalog.keyed(request.allow("table", "name", "key")).deleteTag(request.text("name")));
    }

    ObjectNode tags(Request request) {
        return Json.of(ReportFields.of()
                .with("tags", catalog.open(request.allow("table")).tags()));
    }

    ObjectNode restore(Request request) {
        Table table = catalog.keyed(request.allow("table", "version", "columns", "key"));
        long version = request.requiredNumber("version");
        if (request.has("columns")) {
            List<String> columns = request.texts("columns");
            if (catalog.grant().columns() != null) {
                catalog.grant().requireColumns(columns);
                catalog.grant().requireColumns(renamedSince(table, version, columns));
            }
            return Json.of(table.restore(version, columns));
        }
        catalog.grant().requireAllWrites("restore a whole table");
        Commit commit = table.restore(version);
        try {
            long replaced = commit.version() - 1;
            Changes.Summary summary = table.changes(replaced, commit.version()).summary();
            return Json.of(ReportFields.of(commit).with("took_back", ReportFields.tookBack(replaced, summary)));
        } catch (NotFoundException expired) {
            // The restore has landed, though a cleanup has taken the version that it replaced.
            return Json.of(commit);
        }
    }

    /** A restore also finds a column by the name that it had. These are the present names of such columns. */
    private static List<String> renamedSince(Table table, long version, List<String> names) {
        Map<Integer, String> now = table.latest().columns().stream()
                .collect(Collectors.toMap(
                        ColumnInfo::fieldId, column -> column.field().getName()));
        return table.version(version).columns().stream()
                .filter(column -> names.contains(column.field().getName())
                        && !now.containsValue(column.field().getName()))
                .map(column -> now.getOrDefault(column.fieldId(), column.field().getName()))
                .toList();
    }

    ObjectNode cleanup(Request request) {
        Table table = catalog.open(request.allow(EXPIRY_FIELDS));
        return Json.of(request.flag("dry_run") ? table.cleanupDryRun(age(request)) : table.cleanup(age(request)));
    }

    ObjectNode purge(Request request) {
        PurgeReport report = catalog.open(request.allow(EXPIRY_FIELDS))
                .purge(new PurgeOptions(age(request), request.flag("dry_run")));
        return Json.of(report).put("complete", report.isComplete());
    }

    private static Duration age(Request request) {
        return request.number("older_than_millis")
                .map(Duration::ofMillis)
                .orElse(PurgeOptions.defaults().olderThan());
    }
}
