package dev.sarissa.server.internal.service;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sarissa.ColumnInfo;
import dev.sarissa.Snapshot;
import dev.sarissa.work.ReportFields;

/** The actions that describe a version or a scan, and return none of its rows. */
record Queries(Catalog catalog) {
    private RequestedScan query(Request request) {
        return RequestedScan.of(catalog, request.allow(RequestedScan.FIELDS));
    }

    ObjectNode describe(Request request) {
        RequestedScan query = query(request);
        return Json.object()
                .put("table_id", query.table().id())
                .put("version", query.snapshot().version())
                .put("fragments", query.snapshot().fragmentCount())
                .put("schema", query.scan().schema().serializeAsMessage());
    }

    ObjectNode count(Request request) {
        RequestedScan query = query(request);
        return Json.object()
                .put("version", query.snapshot().version())
                .put("rows", query.scan().count());
    }

    ObjectNode info(Request request) {
        Snapshot snapshot = RequestedScan.version(catalog, request);
        ObjectNode reply = Json.object()
                .put("version", snapshot.version())
                .put("time_millis", snapshot.time().toEpochMilli())
                .put("rows", snapshot.rowCount())
                .put("fragments", snapshot.fragmentCount())
                .put("schema", snapshot.schema().serializeAsMessage());
        snapshot.clusterColumns().forEach(reply.putArray("cluster_by")::add);
        ObjectNode indexes = reply.putObject("indexes");
        for (ColumnInfo column : snapshot.columns()) {
            column.indexes().stream()
                    .sorted()
                    .forEach(type ->
                            indexes.withArrayProperty(column.field().getName()).add(type.word()));
        }
        return reply;
    }

    ObjectNode plan(Request request) {
        ObjectNode reply = Json.object();
        reply.putArray("tickets")
                .addAll(RequestedScan.planned(catalog, request).plan().tickets());
        return reply;
    }

    ObjectNode explain(Request request) {
        RequestedScan query = query(request);
        return Json.of(
                ReportFields.explaining(query.snapshot().version(), query.scan().explain()));
    }
}
