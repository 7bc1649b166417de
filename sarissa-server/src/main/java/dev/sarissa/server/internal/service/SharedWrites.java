package dev.sarissa.server.internal.service;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sarissa.InvalidInputException;
import dev.sarissa.work.RemoteWrite;
import java.util.List;

/** The calls of a write whose parts many clients send, and one commits. */
record SharedWrites(Catalog catalog) {
    private static final List<String> BEGIN_FIELDS = List.of("op", "table", "rows_per_fragment");

    private enum Op {
        APPEND,
        OVERWRITE,
        CREATE
    }

    ObjectNode begin(Request request) {
        RemoteWrite write = switch (request.choice("op", Op.class).orElse(Op.APPEND)) {
            case APPEND ->
                catalog.session()
                        .remoteAppend(catalog.keyed(request.allow(BEGIN_FIELDS, "key")), Writes.options(request));
            case OVERWRITE ->
                catalog.session()
                        .remoteOverwrite(catalog.keyed(request.allow(BEGIN_FIELDS, "key")), Writes.options(request));
            case CREATE -> create(request.allow(BEGIN_FIELDS, "schema", "cluster_by"));
        };
        ObjectNode reply = Json.object()
                .put("write", write.token())
                .put("schema", write.schema().serializeAsMessage());
        write.committed().ifPresent(commit -> reply.set("commit", Json.of(commit)));
        return reply;
    }

    private RemoteWrite create(Request request) {
        return catalog.session()
                .remoteCreate(
                        catalog.newLocation(request.text("table")),
                        request.schema("schema"),
                        request.texts("cluster_by"),
                        Writes.options(request));
    }

    ObjectNode part(Request request, IncomingRows rows) {
        return Json.object()
                .put("part", open(request.allow("op", "table", "write")).write(rows));
    }

    ObjectNode commit(Request request) {
        RemoteWrite write = open(request.allow("table", "write", "parts", "key"));
        if (!request.has("parts")) {
            // As an empty list, it would have an overwrite remove every row.
            throw Request.missing("parts");
        }
        if (!request.optionalText("key").orElse(write.key()).equals(write.key())) {
            throw new InvalidInputException("The write began under another key. Give that one, or none.");
        }
        return Json.of(write.commit(request.texts("parts")));
    }

    ObjectNode abort(Request request) {
        open(request.allow("table", "write")).abort();
        return Json.object();
    }

    private RemoteWrite open(Request request) {
        return catalog.session().remoteWrite(catalog.location(request.text("table")), request.text("write"));
    }
}
