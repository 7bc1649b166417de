package dev.sarissa.server.internal.service;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sarissa.EpochOptions;
import dev.sarissa.Shuffle;
import org.apache.arrow.vector.ipc.ArrowReader;

/** The calls behind a loader. Its client keeps all its state, so any process can go on from it. */
record Epochs(Catalog catalog) {

    /** Settles what every rank has to agree on. */
    ObjectNode describe(Request request) {
        RequestedScan query = RequestedScan.of(catalog, request.allow(RequestedScan.FIELDS, "block_rows"));
        Shuffle shuffle = query.scan().shuffle();
        return Json.object()
                .put("table_id", query.table().id())
                .put("version", query.snapshot().version())
                .put("schema", query.scan().schema().serializeAsMessage())
                .put("rows", shuffle.rows())
                .put(
                        "block_rows",
                        given(request, EpochOptions.of(0, 1)).blockRows().orElseGet(shuffle::blockRows));
    }

    ArrowReader read(Request request) {
        request.allow(
                RequestedScan.READ_FIELDS, "seed", "epoch", "block_rows", "start", "batch_size", "rank", "world_size");
        EpochOptions options = EpochOptions.of(request.requiredNumber("seed"), request.requiredNumber("batch_size"))
                .withEpoch(request.number("epoch", 0))
                .withRank(request.number("rank", 0), request.number("world_size", 1))
                .withStart(request.number("start", 0));
        return RequestedScan.of(catalog, request).scan().shuffle().read(given(request, options));
    }

    private static EpochOptions given(Request request, EpochOptions options) {
        return request.number("block_rows").map(options::withBlockRows).orElse(options);
    }
}
