package dev.sarissa.server.internal.service;

import dev.sarissa.sql.value.Fields;
import dev.sarissa.types.ValueRows;
import dev.sarissa.work.RemoteJob;
import java.util.List;
import java.util.Locale;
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

    private enum Op {
        SCAN,
        TAKE,
        SAMPLE,
        EPOCH,
        ERRORS,
        CHANGES,
        HISTORY,
        PENDING,
        INPUTS
    }

    private static Op op(Request request) {
        return request.choice("op", Op.class).orElse(Op.SCAN);
    }

    static String call(Request request) {
        return "get." + op(request).name().toLowerCase(Locale.ROOT);
    }

    ArrowReader open(Request request) {
        Grant.Need need = switch (op(request)) {
            case SCAN, TAKE, SAMPLE, EPOCH, ERRORS, CHANGES, HISTORY -> Grant.Need.READ;
            // A search for a job's pending rows stages its filter's verdicts.
            case PENDING, INPUTS -> Grant.Need.COLUMNS;
        };
        catalog.grant().admit(call(request), need);
        return switch (op(request)) {
            case SCAN -> scan(request, "fragments", "share").read();
            case TAKE -> scan(request, "positions", "row_ids", "addresses").take();
            case SAMPLE ->
                scan(request, "rows", "seed")
                        .scan()
                        .sample(request.requiredNumber("rows"), request.requiredNumber("seed"));
            case EPOCH -> new Epochs(catalog).read(request);
            case ERRORS ->
                RequestedScan.version(catalog, request, "op", "column").errors(request.text("column"));
            case CHANGES -> new History(catalog).changes(request);
            case HISTORY -> new History(catalog).versions(request, allocator);
            case PENDING -> pending(request.allow(Actions.JOB_FIELDS, "op", "task_rows", "workers"));
            case INPUTS ->
                catalog.recentJob(request.allow(Actions.JOB_FIELDS, "op", "tasks"))
                        .read(request.texts("tasks"));
        };
    }

    private RequestedScan scan(Request request, String... own) {
        return RequestedScan.of(catalog, request.allow(RequestedScan.READ_FIELDS, own));
    }

    private ArrowReader pending(Request request) {
        long maxRows = Math.min(Integer.MAX_VALUE, request.positive("task_rows").orElse(Long.MAX_VALUE));
        long workers = Math.min(Integer.MAX_VALUE, request.positive("workers").orElse(1L));
        RemoteJob job = request.has("job_id") ? catalog.recentJob(request) : catalog.ownJob(request);
        Stream<List<?>> tasks = job.pending((int) maxRows, (int) workers)
                .map(task -> List.of(task.token(), task.fragmentId(), task.rows()));
        return new ValueRows(TASKS, tasks, TASKS_PER_BATCH, allocator);
    }
}
