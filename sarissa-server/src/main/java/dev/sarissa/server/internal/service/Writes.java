package dev.sarissa.server.internal.service;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sarissa.Commit;
import dev.sarissa.MergeOptions;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.WriteOptions;
import dev.sarissa.types.Batches;
import dev.sarissa.types.ColumnMatcher;
import dev.sarissa.work.RemoteJob;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;

/** The calls that take rows. */
record Writes(Catalog catalog, BufferAllocator allocator) {
    private enum Op {
        CREATE,
        APPEND,
        OVERWRITE,
        MERGE,
        PART,
        STAGE,
        CHECK
    }

    private static Op op(Request request) {
        return request.choice("op", Op.class).orElse(Op.APPEND);
    }

    static String call(Request request) {
        return "put." + op(request).name().toLowerCase(Locale.ROOT);
    }

    ObjectNode run(Request request, IncomingRows rows) {
        Op operation = op(request);
        Grant.Need need = switch (operation) {
            case MERGE, STAGE, CHECK -> Grant.Need.COLUMNS;
            case CREATE, APPEND, OVERWRITE, PART -> Grant.Need.ALL;
        };
        catalog.grant().admit(call(request), need);
        if (operation != Op.STAGE && operation != Op.CHECK) {
            rows.requireEnd();
        }
        ObjectNode reply = switch (operation) {
            case CREATE -> create(request.allow("op", "table", "rows_per_fragment", "cluster_by"), rows);
            case APPEND -> Json.of(append(request.allow("op", "table", "rows_per_fragment", "key"), rows));
            case OVERWRITE ->
                Json.of(catalog.keyed(request.allow("op", "table", "rows_per_fragment", "key"))
                        .overwrite(rows, options(request)));
            case MERGE -> merge(request, rows);
            case PART -> new SharedWrites(catalog).part(request, rows);
            case STAGE -> stage(request.allow(Actions.JOB_FIELDS, "op", "tasks", "first_rows"), rows);
            case CHECK -> check(request.allow(Actions.JOB_FIELDS, "op"), rows);
        };

        if (reply.path("repeated").asBoolean()) {
            rows.skipRest();
        }
        return reply;
    }

    static WriteOptions options(Request request) {
        WriteOptions usual = WriteOptions.defaults();
        return usual.withRowsPerFragment(request.number("rows_per_fragment", usual.rowsPerFragment()));
    }

    private ObjectNode create(Request request, IncomingRows rows) {
        Table table = catalog.session()
                .createTable(
                        catalog.newLocation(request.text("table")),
                        rows,
                        TableOptions.defaults().withClusterColumns(request.texts("cluster_by")),
                        options(request));
        catalog.remember(request.text("table"), table);
        return Json.of(new Commit(1, table.version(1).rowCount())).put("table_id", table.id());
    }

    /** A short append goes by what the server last saw of the table, and looks again only if that is refused. */
    private Commit append(Request request, IncomingRows upload) {
        String name = request.text("table");
        WriteOptions options = options(request);
        String key =
                request.optionalText("key").orElseGet(() -> UUID.randomUUID().toString());
        try (Rewindable rows = new Rewindable(upload, allocator)) {
            if (rows.holdWhole()) {
                Optional<Commit> commit = catalog.remembered(name).withKey(key).tryAppend(rows, options);
                if (commit.isPresent()) {
                    return commit.get();
                }
                rows.rewind();
            }
            return catalog.open(name).withKey(key).append(rows, options);
        }
    }

    private ObjectNode merge(Request request, IncomingRows rows) {
        request.allow(
                "op", "table", "on", "when_matched", "when_not_matched", "add_columns", "rows_per_fragment", "key");
        MergeOptions options = MergeOptions.on(request.texts("on"))
                .withAddColumns(request.flag("add_columns"))
                .withWriteOptions(options(request));
        options = request.choice("when_matched", MergeOptions.WhenMatched.class)
                .map(options::withWhenMatched)
                .orElse(options);
        options = request.choice("when_not_matched", MergeOptions.WhenNotMatched.class)
                .map(options::withWhenNotMatched)
                .orElse(options);
        checkAllowed(options, rows);
        return Json.of(catalog.keyed(request).merge(rows, options));
    }

    private void checkAllowed(MergeOptions options, IncomingRows rows) {
        Grant grant = catalog.grant();
        if (options.whenMatched() == MergeOptions.WhenMatched.DELETE) {
            grant.requireAllWrites("delete rows");
        }
        if (options.whenNotMatched() == MergeOptions.WhenNotMatched.INSERT) {
            grant.requireAllWrites("insert rows, as a merge does unless when_not_matched is 'ignore'");
        }
        grant.requireColumns(Batches.schema(rows).getFields().stream()
                .map(field -> Objects.toString(field.getName(), ""))
                .filter(name -> !options.keys().contains(name))
                .toList());
    }

    private ObjectNode stage(Request request, IncomingRows upload) {
        upload.allowOtherTypes();
        try (upload) {
            RemoteJob job = catalog.recentJob(request);
            List<String> tasks = request.texts("tasks");
            return Json.object()
                    .put(
                            "rows",
                            request.flag("first_rows") && tasks.size() == 1
                                    ? job.stageFirstRows(tasks.get(0), upload)
                                    : job.stage(tasks, upload));
        }
    }

    /** Lets a worker learn from its first values, rather than at the end of a long task, that they would be refused. */
    private ObjectNode check(Request request, IncomingRows values) {
        List<Field> outputs = catalog.recentJob(request).job().outputs().getFields();
        ColumnMatcher matcher = ColumnMatcher.all(Batches.schema(values), values, outputs);
        long rows = 0;
        while (values.loadNextBatch()) {
            matcher.arrange(values.getVectorSchemaRoot(), rows, allocator, piece -> {});
            rows += values.getVectorSchemaRoot().getRowCount();
        }
        return Json.object().put("rows", rows);
    }
}
