package dev.sarissa.spark.internal.procedure;

import static dev.sarissa.spark.internal.procedure.Signature.optional;
import static dev.sarissa.spark.internal.procedure.Signature.required;

import dev.sarissa.ExportOptions;
import dev.sarissa.ExportReport;
import dev.sarissa.ImportOptions;
import dev.sarissa.ImportReport;
import dev.sarissa.work.ReportFields;
import java.util.List;

/** Import from and export to Lance datasets, on the driver. */
final class LanceProcedures {
    static final List<Signature> ALL = List.of(
            Signature.of(
                    "import",
                    "Creates a table from a Lance dataset.",
                    "rows BIGINT, lance_version BIGINT, lance_tag STRING, warnings ARRAY<STRING>",
                    LanceProcedures::importTable,
                    required("dataset", "STRING"),
                    optional("version", "BIGINT"),
                    optional("copy", "BOOLEAN", "false"),
                    optional("columns", "ARRAY<STRING>"),
                    optional("max_checksum_bytes", "BIGINT")),
            Signature.of(
                    "export",
                    "Writes a version as a Lance dataset.",
                    "exported_version BIGINT, lance_version BIGINT, rows BIGINT, files_written BIGINT, pin STRING, warnings ARRAY<STRING>",
                    LanceProcedures::export,
                    required("dataset", "STRING"),
                    optional("version", "BIGINT"),
                    optional("copy", "BOOLEAN", "false")));

    private LanceProcedures() {}

    private static ReportFields importTable(Arguments arguments) {
        ImportOptions usual = ImportOptions.defaults();
        ImportOptions options = usual.withCopy(arguments.flag("copy"))
                .withMaxChecksumBytes(arguments.number("max_checksum_bytes", usual.maxChecksumBytes()));
        options = arguments.has("columns") ? options.withColumns(arguments.texts("columns")) : options;
        options = arguments.has("version") ? options.withVersion(arguments.number("version")) : options;
        String location = arguments.warehouse().vacantLocation(arguments.tableName());
        ImportReport report = arguments.warehouse().session().importTable(location, arguments.text("dataset"), options);
        return ReportFields.of()
                .with("rows", report.table().latest().rowCount())
                .with("lance_version", report.lanceVersion())
                .with("lance_tag", report.lanceTag())
                .with("warnings", report.warnings());
    }

    private static ReportFields export(Arguments arguments) {
        ExportOptions options = ExportOptions.defaults().withCopy(arguments.flag("copy"));
        options = arguments.has("version") ? options.withVersion(arguments.number("version")) : options;
        ExportReport report = arguments.table().export(arguments.text("dataset"), options);
        return ReportFields.of(report).renamed("version", "exported_version");
    }
}
