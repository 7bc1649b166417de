package dev.sarissa.server.internal;

import dev.sarissa.InvalidInputException;
import java.io.IOException;
import org.apache.arrow.memory.BufferAllocator;

/** The calls that return rows. */
record Reads(Catalog catalog, BufferAllocator allocator) {
    void run(Request request, Download out) throws IOException {
        String operation = request.optionalText("op").orElse("scan");
        switch (operation) {
            case "scan" ->
                out.send(RequestedScan.of(catalog, request.allow(RequestedScan.FIELDS, "op", "fragments"))
                        .read());
            case "take" ->
                out.send(RequestedScan.of(
                                catalog, request.allow(RequestedScan.FIELDS, "op", "positions", "row_ids", "addresses"))
                        .take());
            case "errors" ->
                out.send(RequestedScan.of(catalog, request.allow("op", "table", "version", "tag", "column"))
                        .snapshot()
                        .errors(request.text("column")));
            case "changes" -> out.send(new History(catalog).changes(request));
            case "pending" -> pending(request.allow(Actions.JOB_FIELDS, "op", "task_rows"), out);
            case "inputs" ->
                out.send(catalog.recentJob(request.allow(Actions.JOB_FIELDS, "op", "tasks"))
                        .read(request.texts("tasks")));
            default ->
                throw new InvalidInputException(
                        "The op of a ticket must be scan, take, errors, changes, pending or inputs, but is '%s'."
                                .formatted(operation));
        }
    }

    private void pending(Request request, Download out) throws IOException {
        long maxRows = Math.min(Integer.MAX_VALUE, request.positive("task_rows").orElse(Long.MAX_VALUE));
        out.send(new TaskRows(catalog.job(request).pending((int) maxRows).iterator(), allocator));
    }
}
