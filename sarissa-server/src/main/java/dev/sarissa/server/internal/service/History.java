package dev.sarissa.server.internal.service;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sarissa.Changes;
import dev.sarissa.CleanupReport;
import dev.sarissa.Commit;
import dev.sarissa.Holder;
import dev.sarissa.NotFoundException;
import dev.sarissa.PurgeOptions;
import dev.sarissa.PurgeReport;
import dev.sarissa.Table;
import dev.sarissa.Version;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/** The calls that list, name, read, restore and erase earlier versions. */
record History(Catalog catalog) {
    private static final List<String> EXPIRY_FIELDS = List.of("table", "older_than_millis", "dry_run");

    ArrowReader changes(Request request) {
        request.allow("op", "table", "since", "until", "columns", "changed_in");
        Table table = catalog.open(request.text("table"));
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
        Stream<Version> versions = catalog.open(request.text("table")).history();
        return new VersionRows(versions.limit(request.positive("limit").orElse(Long.MAX_VALUE)), allocator);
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
        ObjectNode reply = Json.object();
        catalog.open(request.allow("table").text("table")).tags().forEach(reply.putObject("tags")::put);
        return reply;
    }

    ObjectNode restore(Request request) {
        Table table = catalog.keyed(request.allow("table", "version", "columns", "key"));
        long version = request.requiredNumber("version");
        if (request.has("columns")) {
            return Json.of(table.restore(version, request.texts("columns")));
        }
        Commit commit = table.restore(version);
        try {
            return Json.of(commit).set("took_back", tookBack(table.changes(commit.version() - 1, commit.version())));
        } catch (NotFoundException expired) {
            // The restore has landed, though a cleanup has taken the version that it replaced.
            return Json.of(commit);
        }
    }

    private static ObjectNode tookBack(Changes changes) {
        Changes.Summary summary = changes.summary();
        ObjectNode reply = Json.object()
                .put("undo_version", changes.since())
                .put("rows_before", summary.rowsBefore())
                .put("rows_after", summary.rowsAfter());
        summary.columnsRemoved().forEach(reply.putArray("columns_removed")::add);
        summary.columnsAdded().forEach(reply.putArray("columns_brought_back")::add);
        summary.columnsRenamed().forEach(reply.putObject("columns_renamed")::put);
        summary.columnsWritten().forEach(reply.putArray("columns_rewritten")::add);
        return reply;
    }

    ObjectNode cleanup(Request request) {
        Table table = catalog.open(request.allow(EXPIRY_FIELDS).text("table"));
        CleanupReport report =
                request.flag("dry_run") ? table.cleanupDryRun(age(request)) : table.cleanup(age(request));
        return heldBy(report.heldBy())
                .put("oldest_version", report.oldestVersion())
                .put("versions_removed", report.versionsRemoved())
                .put("files_removed", report.filesRemoved())
                .put("bytes_freed", report.bytesFreed());
    }

    ObjectNode purge(Request request) {
        PurgeReport report = catalog.open(request.allow(EXPIRY_FIELDS).text("table"))
                .purge(new PurgeOptions(age(request), request.flag("dry_run")));
        return heldBy(report.heldBy())
                .put("version", report.version())
                .put("files_rewritten", report.filesRewritten())
                .put("bytes_rewritten", report.bytesRewritten())
                .put("bytes_freed", report.bytesFreed())
                .put("complete", report.isComplete());
    }

    private static Duration age(Request request) {
        return request.number("older_than_millis")
                .map(Duration::ofMillis)
                .orElse(PurgeOptions.defaults().olderThan());
    }

    private static ObjectNode heldBy(List<Holder> holders) {
        ObjectNode reply = Json.object();
        ArrayNode list = reply.putArray("held_by");
        holders.forEach(holder -> list.addObject()
                .put("kind", holder.kind().name().toLowerCase(Locale.ROOT))
                .put("name", holder.name())
                .put("bytes", holder.bytes())
                .put("advice", holder.advice()));
        return reply;
    }
}
