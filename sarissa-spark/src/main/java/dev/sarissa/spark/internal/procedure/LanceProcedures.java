package dev.sarissa.spark.internal.procedure;

import static dev.sarissa.spark.internal.procedure.Signature.optional;
import static dev.sarissa.spark.internal.procedure.Signature.required;

import dev.sarissa.ExportOptions;
import dev.sarissa.ExportReport;
import dev.sarissa.ImportOptions;
import dev.sarissa.ImportReport;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;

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

    private static Row importTable(Arguments arguments) {
        ImportOptions usual = ImportOptions.defaults();
        ImportOptions options = usual.withCopy(arguments.flag("copy"))
                .withMaxChecksumBytes(arguments.number("max_checksum_bytes", usual.maxChecksumBytes()));
        options = arguments.has("columns") ? options.withColumns(arguments.texts("columns")) : options;
        options = arguments.has("version") ? options.withVersion(arguments.number("version")) : options;
        String location = arguments.warehouse().vacantLocation(arguments.tableName());
        ImportReport report = arguments.warehouse().session().importTable(location, arguments.text("dataset"), options);
        return RowFactory.create(
                report.table().latest().rowCount(),
                report.lanceVersion(),
                report.lanceTag().orElse(null),
                report.warnings());
    }

    private static Row export(Arguments arguments) {
        ExportOptions options = ExportOptions.defaults().withCopy(arguments.flag("copy"));
        options = arguments.has("version") ? options.withVersion(arguments.number("version")) : options;
        ExportReport report = arguments.table().export(arguments.text("dataset"), options);
        return RowFactory.create(
                report.version(),
                report.lanceVersion(),
                report.rows(),
                report.filesWritten(),
                report.pin().orElse(null),
                report.warnings());
    }
}
