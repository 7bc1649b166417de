package dev.sarissa.spark.internal.procedure;

import static dev.sarissa.spark.internal.procedure.Signature.optional;
import static dev.sarissa.spark.internal.procedure.Signature.required;

import dev.sarissa.ExportOptions;
import dev.sarissa.ExportReport;
import dev.sarissa.ImportOptions;
import dev.sarissa.ImportReport;
import dev.sarissa.spark.internal.table.Warehouse;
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
        ImportOptions all = usual.withCopy(arguments.flag("copy"))
                .withMaxChecksumBytes(
                        arguments.optionalNumber("max_checksum_bytes").orElse(usual.maxChecksumBytes()));
        ImportOptions options = arguments.has("columns") ? all.withColumns(arguments.texts("columns")) : all;
        Warehouse warehouse = arguments.warehouse();
        ImportReport report = warehouse
                .session()
                .importTable(
                        warehouse.vacantLocation(arguments.tableName()),
                        arguments.text("dataset"),
                        arguments
                                .optionalNumber("version")
                                .map(options::withVersion)
                                .orElse(options));
        return RowFactory.create(
                report.table().latest().rowCount(),
                report.lanceVersion(),
                report.lanceTag().orElse(null),
                report.warnings());
    }

    private static Row export(Arguments arguments) {
        ExportOptions options = ExportOptions.defaults().withCopy(arguments.flag("copy"));
        ExportReport report = arguments
                .table()
                .export(
                        arguments.text("dataset"),
                        arguments
                                .optionalNumber("version")
                                .map(options::withVersion)
                                .orElse(options));
        return RowFactory.create(
                report.version(),
                report.lanceVersion(),
                report.rows(),
                report.filesWritten(),
                report.pin().orElse(null),
                report.warnings());
    }
}
