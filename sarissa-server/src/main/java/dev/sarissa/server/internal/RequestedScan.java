package dev.sarissa.server.internal;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sarissa.InvalidInputException;
import dev.sarissa.NotFoundException;
import dev.sarissa.Scan;
import dev.sarissa.ScanTask;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightEndpoint;
import org.apache.arrow.flight.FlightInfo;
import org.apache.arrow.flight.Ticket;
import org.apache.arrow.vector.ipc.ArrowReader;

/** The rows that a request selects. Its version is resolved once. */
record RequestedScan(Request request, Table table, Snapshot snapshot, Scan scan) {
    static final List<String> FIELDS =
            List.of("table", "table_id", "version", "tag", "staged", "columns", "where", "limit");

    private static final long PART_ROWS = 1 << 20;

    /** A plan is one message, so its parts grow with the table and their number does not. */
    private static final int PARTS_MAX = 4096;

    static RequestedScan of(Catalog catalog, Request request) {
        Table table = catalog.open(request.text("table"));
        if (!request.optionalText("table_id").orElse(table.id()).equals(table.id())) {
            throw new NotFoundException(
                    "The ticket is another table's, or '%s' has been dropped and made anew. Plan the scan again."
                            .formatted(request.text("table")));
        }
        Snapshot snapshot = snapshot(table, request);
        Scan scan = snapshot.scan();
        scan = request.has("columns") ? scan.select(request.texts("columns")) : scan;
        scan = request.optionalText("where").map(scan::where).orElse(scan);
        scan = request.number("limit").map(scan::limit).orElse(scan);
        return new RequestedScan(request, table, snapshot, scan);
    }

    private static Snapshot snapshot(Table table, Request request) {
        request.atMostOne("version", "tag", "staged");
        if (request.has("staged")) {
            return table.staged(Catalog.jobs(table, request.texts("staged")));
        }
        return request.number("version")
                .map(table::version)
                .or(() -> request.optionalText("tag").map(table::tagged))
                .orElseGet(table::latest);
    }

    ArrowReader read() {
        if (!request.has("fragments")) {
            return scan.read();
        }
        long[] ids = request.numbers("fragments");
        if (ids.length != 2 || ids[0] < 0 || ids[0] > ids[1]) {
            throw new InvalidInputException("The field 'fragments' must be the first and the last id of a range.");
        }
        return scan.readFragments(ids[0], ids[1]);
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
    FlightInfo plan(FlightDescriptor descriptor) {
        if (request.has("staged") || request.has("limit")) {
            return whole(descriptor);
        }
        long partRows =
                Math.max(request.positive("part_rows").orElse(PART_ROWS), (snapshot.rowCount() - 1) / PARTS_MAX + 1);
        List<FlightEndpoint> parts = new ArrayList<>();
        for (Iterator<ScanTask> tasks = scan.tasks().iterator(); tasks.hasNext(); ) {
            ScanTask first = tasks.next();
            ScanTask last = first;
            for (long rows = first.rows(); rows < partRows && tasks.hasNext(); rows += last.rows()) {
                last = tasks.next();
            }
            ObjectNode ticket = ticket();
            ticket.putArray("fragments").add(first.fragmentId()).add(last.fragmentId());
            parts.add(endpoint(ticket));
        }
        return info(descriptor, parts);
    }

    /** The whole scan as one ticket, which takes no planning. */
    FlightInfo whole(FlightDescriptor descriptor) {
        return info(descriptor, List.of(endpoint(ticket())));
    }

    private ObjectNode ticket() {
        ObjectNode ticket = request.copy().put("table_id", table.id());
        ticket.remove(List.of("tag", "part_rows"));
        return request.has("staged") ? ticket : ticket.put("version", snapshot.version());
    }

    private static FlightEndpoint endpoint(ObjectNode ticket) {
        return new FlightEndpoint(new Ticket(Json.bytes(ticket)));
    }

    private FlightInfo info(FlightDescriptor descriptor, List<FlightEndpoint> endpoints) {
        boolean countIsFree = !request.has("where") && !request.has("staged");
        return FlightInfo.builder(scan.schema(), descriptor, endpoints)
                .setRecords(countIsFree ? scan.count() : -1)
                .setOrdered(true)
                .build();
    }
}
