package dev.sarissa.server.internal.service;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sarissa.ExportOptions;
import dev.sarissa.ImportOptions;
import dev.sarissa.ImportReport;
import dev.sarissa.work.ReportFields;

/** The actions that make tables from Lance datasets, and the reverse. */
record LanceDatasets(Catalog catalog) {
    ObjectNode importTable(Request request) {
        request.allow("table", "dataset", "version", "tag", "columns", "copy", "max_checksum_bytes")
                .atMostOne("version", "tag");
        ImportOptions options = ImportOptions.defaults().withCopy(request.flag("copy"));
        options = request.number("version").map(options::withVersion).orElse(options);
        options = request.optionalText("tag").map(options::withTag).orElse(options);
        options = request.number("max_checksum_bytes")
                .map(options::withMaxChecksumBytes)
                .orElse(options);
        options = request.has("columns") ? options.withColumns(request.texts("columns")) : options;
        ImportReport report =
                catalog.session().importTable(catalog.newLocation(request.text("table")), dataset(request), options);
        catalog.remember(request.text("table"), report.table());
        return Json.of(ReportFields.of()
                .with("table_id", report.table().id())
                .with("lance_version", report.lanceVersion())
                .with("lance_tag", report.lanceTag())
                .with("warnings", report.warnings()));
    }

    ObjectNode export(Request request) {
        RequestedScan query = RequestedScan.of(catalog, request.allow(RequestedScan.VERSION_FIELDS, "dataset", "copy"));
        ExportOptions options = ExportOptions.defaults()
                .withCopy(request.flag("copy"))
                .withVersion(query.snapshot().version());
        return Json.of(query.table().export(dataset(request), options));
    }

    ObjectNode unpin(Request request) {
        return Json.of(catalog.open(request.allow("table", "dataset")).unpinExport(dataset(request)));
    }

    private String dataset(Request request) {
        return catalog.dataset(request.text("dataset"));
    }
}
