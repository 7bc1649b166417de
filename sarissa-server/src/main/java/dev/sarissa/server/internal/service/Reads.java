package dev.sarissa.server.internal.service;

import dev.sarissa.InvalidInputException;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.types.ValueRows;
import dev.sarissa.work.RemoteJob;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** The calls that return rows. */
record Reads(Catalog catalog, BufferAllocator allocator) {
    private static final int TASKS_PER_BATCH = 512;
    private static final Schema TASKS = new Schema(List.of(
            Field.notNullable("task", ArrowType.Utf8.INSTANCE),
            Field.notNullable("fragment_id", Fields.BIGINT),
            Field.notNullable("rows", Fields.BIGINT)));

    ArrowReader open(Request request) {
        String operation = request.optionalText("op").orElse("scan");
        return switch (operation) {
            case "scan" -> scan(request, "fragments", "share").read();
            case "take" -> scan(request, "positions", "row_ids", "addresses").take();
            case "sample" ->
                scan(request, "rows", "seed")
                        .scan()
                        .sample(request.requiredNumber("rows"), request.requiredNumber("seed"));
            case "epoch" -> Epochs.read(catalog, request);
            case "errors" ->
                RequestedScan.of(catalog, request.allow(RequestedScan.VERSION_FIELDS, "op", "column"))
                        .snapshot()
                        .errors(request.text("column"));
            case "changes" -> new History(catalog).changes(request);
            case "history" -> new History(catalog).versions(request, allocator);
            case "pending" -> pending(request.allow(Actions.JOB_FIELDS, "op", "task_rows"));
            case "inputs" ->
                catalog.recentJob(request.allow(Actions.JOB_FIELDS, "op", "tasks"))
                        .read(request.texts("tasks"));
            default ->
                throw new InvalidInputException(
                        "The op of a ticket must be scan, take, sample, epoch, errors, changes, history, pending or inputs, but is '%s'."
                                .formatted(operation));
        };
    }

    private RequestedScan scan(Request request, String... own) {
        return RequestedScan.of(catalog, request.allow(RequestedScan.READ_FIELDS, own));
    }

    private ArrowReader pending(Request request) {
        long maxRows = Math.min(Integer.MAX_VALUE, request.positive("task_rows").orElse(Long.MAX_VALUE));
        RemoteJob job = request.has("job_id") ? catalog.recentJob(request) : catalog.job(request);
        Stream<List<?>> tasks =
                job.pending((int) maxRows).map(task -> List.of(task.token(), task.fragmentId(), task.rows()));
        return new ValueRows(TASKS, tasks, TASKS_PER_BATCH, allocator);
    }
}
