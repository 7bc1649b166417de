package dev.sarissa.server.internal.service;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Scan;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;

/** The rows that a request selects. Its version is resolved once. */
record RequestedScan(Request request, Table table, Snapshot snapshot, Scan scan) {
    static final List<String> VERSION_FIELDS = List.of("table", "version", "tag", "as_of_millis");
    static final List<String> FIELDS = with(VERSION_FIELDS, "staged", "columns", "where", "limit");
    static final List<String> READ_FIELDS = with(FIELDS, "op");

    private static List<String> with(List<String> fields, String... more) {
        return Stream.concat(fields.stream(), Stream.of(more)).toList();
    }

    static RequestedScan planned(Catalog catalog, Request request) {
        return of(catalog, request.allow(FIELDS, "part_rows", "part_bytes"));
    }

    /** For a call that names a version, and no rows of it. */
    static Snapshot version(Catalog catalog, Request request, String... own) {
        return of(catalog, request.allow(VERSION_FIELDS, own)).snapshot();
    }

    static RequestedScan of(Catalog catalog, Request request) {
        return catalog.onLatest(request.text("table"), table -> of(table, request));
    }

    private static RequestedScan of(Table table, Request request) {
        Snapshot snapshot = snapshot(table, request);
        Scan scan = snapshot.scan();
        scan = request.has("columns") ? scan.select(request.texts("columns")) : scan;
        scan = request.optionalText("where").map(scan::where).orElse(scan);
        scan = request.number("limit").map(scan::limit).orElse(scan);
        return new RequestedScan(request, table, snapshot, scan);
    }

    private static Snapshot snapshot(Table table, Request request) {
        request.atMostOne("version", "tag", "as_of_millis", "staged");
        if (request.has("staged")) {
            return table.staged(Catalog.jobs(table, request.texts("staged")));
        }
        return request.number("version")
                .map(table::version)
                .or(() -> request.optionalText("tag").map(table::tagged))
                .or(() -> request.number("as_of_millis")
                        .map(Instant::ofEpochMilli)
                        .map(table::asOf))
                .orElseGet(table::latest);
    }

    ArrowReader read() {
        if (!request.has("fragments") && !request.has("share")) {
            return scan.read();
        }
        long[] ids = request.numbers("fragments");
        if (ids.length != 2 || ids[0] < 0 || ids[0] > ids[1]) {
            throw new InvalidInputException("The field 'fragments' must be the first and the last id of a range.");
        }
        if (!request.has("share")) {
            return scan.readFragments(ids[0], ids[1]);
        }
        long[] share = request.numbers("share");
        if (share.length != 2 || ids[0] != ids[1]) {
            throw new InvalidInputException(
                    "The field 'share' must be an index and a count, for a range of one fragment.");
        }
        return scan.readShare(ids[0], share[0], share[1]);
    }

    ArrowReader take() {
        request.atMostOne("positions", "row_ids", "addresses");
        if (request.has("row_ids")) {
            return scan.takeById(request.numbers("row_ids"));
        } else if (request.has("addresses")) {
            return scan.takeByAddress(request.numbers("addresses"));
        } else if (request.has("positions")) {
            return scan.take(request.numbers("positions"));
        }
        throw new InvalidInputException("A take needs positions, row_ids or addresses.");
    }

    /** Tickets that together read the rows in order. A limit or a staged view cannot be shared out, and has one. */
    TableService.Plan plan() {
        if (request.has("staged") || request.has("limit")) {
            return whole();
        }
        PartCutter cutter = new PartCutter(
                Math.max(
                        request.positive("part_rows").orElse(PartCutter.PART_ROWS),
                        (snapshot.rowCount() - 1) / PartCutter.PARTS_MAX + 1),
                request.positive("part_bytes").orElse(PartCutter.PART_BYTES));
        scan.tasks().forEachOrdered(task -> cutter.add(task.fragmentId(), task.rows(), task.bytes()));
        List<ObjectNode> parts = new ArrayList<>();
        for (PartCutter.Run run : cutter.runs()) {
            long shares = cutter.shares(run);
            for (long index = 0; index < shares; index++) {
                ObjectNode ticket = ticket();
                ticket.putArray("fragments").add(run.firstId()).add(run.lastId());
                if (shares > 1) {
                    ticket.putArray("share").add(index).add(shares);
                }
                parts.add(ticket);
            }
        }
        return plan(parts);
    }

    TableService.Plan whole() {
        return plan(List.of(ticket()));
    }

    private ObjectNode ticket() {
        ObjectNode ticket = request.copy().put("table_id", table.id());
        ticket.remove(List.of("tag", "as_of_millis", "part_rows", "part_bytes"));
        return request.has("staged") ? ticket : ticket.put("version", snapshot.version());
    }

    private TableService.Plan plan(List<ObjectNode> tickets) {
        boolean countIsFree = !request.has("where") && !request.has("staged");
        return new TableService.Plan(scan.schema(), countIsFree ? scan.count() : -1, tickets);
    }
}
