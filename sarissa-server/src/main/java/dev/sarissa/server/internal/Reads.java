package dev.sarissa.server.internal;

import dev.sarissa.CorruptTableException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.job.RemoteTasks;
import dev.sarissa.internal.job.TaskToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;

/** The calls that return rows. */
record Reads(Catalog catalog, BufferAllocator allocator) {
    private static final int TASKS_MAX = 1024;

    /** A few bytes of a task can name many rows, and their set takes memory. */
    private static final long TASK_ROWS_MAX = 1L << 32;

    void run(Request request, Download out) throws IOException {
        String operation = request.optionalText("op").orElse("scan");
        switch (operation) {
            case "scan" ->
                out.send(Query.of(catalog, request.allow(Query.FIELDS, "op", "fragments"))
                        .read());
            case "take" ->
                out.send(Query.of(catalog, request.allow(Query.FIELDS, "op", "positions", "row_ids", "addresses"))
                        .take());
            case "pending" -> pending(request.allow(Actions.JOB_FIELDS, "op", "task_rows"), out);
            case "inputs" -> inputs(request.allow(Actions.JOB_FIELDS, "op", "tasks"), out);
            default ->
                throw new InvalidInputException(
                        "The op of a ticket must be scan, take, pending or inputs, but is '%s'.".formatted(operation));
        }
    }

    private void pending(Request request, Download out) throws IOException {
        long maxRows = Math.min(Integer.MAX_VALUE, request.positive("task_rows").orElse(Long.MAX_VALUE));
        out.send(new Offers(catalog.job(request).pending((int) maxRows).iterator(), allocator));
    }

    private void inputs(Request request, Download out) throws IOException {
        List<TaskToken> tokens = tokens(request);
        RemoteTasks job = catalog.recentJob(request);
        try {
            out.send(job.read(tokens));
        } catch (CorruptTableException e) {
            job.checkRetained(tokens);
            throw e;
        }
    }

    static List<TaskToken> tokens(Request request) {
        List<String> tasks = request.texts("tasks");
        if (tasks.isEmpty() || tasks.size() > TASKS_MAX) {
            throw new InvalidInputException(
                    "A call takes 1 to %d tasks, but has %d.".formatted(TASKS_MAX, tasks.size()));
        }
        List<TaskToken> tokens = new ArrayList<>(tasks.size());
        long rows = 0;
        for (String task : tasks) {
            TaskToken token = TaskToken.parse(task);
            rows += token.rows().getLongCardinality();
            if (rows > TASK_ROWS_MAX) {
                throw new InvalidInputException(
                        "The tasks of a call may have %d rows in all. Give fewer.".formatted(TASK_ROWS_MAX));
            }
            tokens.add(token);
        }
        return tokens;
    }
}
