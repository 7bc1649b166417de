package dev.sarissa.spark.internal.procedure;

import static dev.sarissa.spark.internal.procedure.JobProcedures.COMMIT;
import static dev.sarissa.spark.internal.procedure.JobProcedures.row;
import static dev.sarissa.spark.internal.procedure.Signature.optional;
import static dev.sarissa.spark.internal.procedure.Signature.required;
import static java.util.stream.Collectors.toMap;

import dev.sarissa.Changes;
import dev.sarissa.ChecksumOptions;
import dev.sarissa.ChecksumReport;
import dev.sarissa.CleanupReport;
import dev.sarissa.Commit;
import dev.sarissa.Compaction;
import dev.sarissa.CompactionOptions;
import dev.sarissa.CompactionReport;
import dev.sarissa.Holder;
import dev.sarissa.IndexType;
import dev.sarissa.PurgeOptions;
import dev.sarissa.PurgeReport;
import dev.sarissa.Table;
import dev.sarissa.spark.internal.session.ExecutorPool;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.connector.catalog.procedures.ProcedureParameter;

/** Compaction, indexes, checksums, tags, restores, cleanup and purges. */
final class MaintenanceProcedures {
    private static final String HELD_BY =
            "held_by ARRAY<STRUCT<kind STRING, name STRING, bytes BIGINT, advice STRING>>";
    private static final ProcedureParameter OLDER_THAN =
            optional("older_than", "INTERVAL DAY TO SECOND", "INTERVAL '7' DAY");
    private static final ProcedureParameter DRY_RUN = optional("dry_run", "BOOLEAN", "false");

    static final List<Signature> ALL = List.of(
            Signature.of(
                    "compact",
                    "Merges small fragments, drops deleted rows and folds patches, on executors.",
                    "version BIGINT, tasks BIGINT, fragments_removed BIGINT, fragments_added BIGINT",
                    MaintenanceProcedures::compact,
                    optional("target_rows", "BIGINT"),
                    optional("target_bytes", "BIGINT"),
                    optional("min_deleted_share", "DOUBLE"),
                    optional("max_source_fragments", "BIGINT"),
                    optional("max_source_rows", "BIGINT"),
                    optional("max_source_bytes", "BIGINT"),
                    optional("fold_columns", "ARRAY<STRING>"),
                    optional("tasks_per_commit", "INT"),
                    DRY_RUN),
            Signature.of(
                    "index",
                    "Declares an index, and builds it on executors.",
                    COMMIT,
                    arguments -> row(arguments
                            .table()
                            .createIndex(
                                    arguments.text("column"),
                                    indexType(arguments),
                                    new ExecutorPool(arguments.warehouse().settings(), false))),
                    required("column", "STRING"),
                    required("type", "STRING")),
            Signature.of(
                    "drop_index",
                    "Drops an index.",
                    COMMIT,
                    arguments -> row(arguments.table().dropIndex(arguments.text("column"), indexType(arguments))),
                    required("column", "STRING"),
                    required("type", "STRING")),
            Signature.of(
                    "checksum",
                    "Records block checksums for imported and old files, on executors.",
                    "version BIGINT, files BIGINT, bytes BIGINT",
                    MaintenanceProcedures::checksum,
                    optional("repair", "BOOLEAN", "false")),
            Signature.of(
                    "tag",
                    "Names a version, and keeps it from cleanup.",
                    COMMIT,
                    MaintenanceProcedures::tag,
                    required("name", "STRING"),
                    optional("version", "BIGINT")),
            Signature.of(
                    "delete_tag",
                    "Removes a tag.",
                    COMMIT,
                    arguments -> row(arguments.table().deleteTag(arguments.text("name"))),
                    required("name", "STRING")),
            Signature.of(
                    "restore",
                    "Takes the table, or some of its columns, back to an earlier version.",
                    COMMIT
                            + ", rows_before BIGINT, rows_after BIGINT, columns_added ARRAY<STRING>, columns_removed ARRAY<STRING>,"
                            + " columns_renamed MAP<STRING, STRING>, columns_written ARRAY<STRING>",
                    MaintenanceProcedures::restore,
                    required("version", "BIGINT"),
                    optional("columns", "ARRAY<STRING>")),
            Signature.of(
                    "cleanup",
                    "Expires old versions, and deletes the files that nothing needs.",
                    "oldest_version BIGINT, versions_removed BIGINT, files_removed BIGINT, bytes_freed BIGINT, "
                            + HELD_BY,
                    MaintenanceProcedures::cleanup,
                    OLDER_THAN,
                    DRY_RUN),
            Signature.of(
                    "purge",
                    "Erases deleted rows, overwritten cells and dropped columns, on executors.",
                    "version BIGINT, files_rewritten BIGINT, bytes_rewritten BIGINT, bytes_freed BIGINT, complete BOOLEAN, "
                            + HELD_BY,
                    MaintenanceProcedures::purge,
                    OLDER_THAN,
                    DRY_RUN,
                    optional("allow_incomplete", "BOOLEAN", "false")));

    private MaintenanceProcedures() {}

    private static IndexType indexType(Arguments arguments) {
        return arguments.choice("type", Stream.of(IndexType.values()).collect(toMap(IndexType::word, type -> type)));
    }

    private static Row compact(Arguments arguments) {
        CompactionOptions usual = CompactionOptions.defaults();
        CompactionOptions options = usual.withTargetRows(arguments.number("target_rows", usual.targetRows()))
                .withTargetBytes(arguments.number("target_bytes", usual.targetBytes()))
                .withMinDeletedShare(arguments.share("min_deleted_share").orElse(usual.minDeletedShare()))
                .withMaxSourceFragments(arguments.number("max_source_fragments", usual.maxSourceFragments()))
                .withMaxSourceRows(arguments.number("max_source_rows", usual.maxSourceRows()))
                .withMaxSourceBytes(arguments.number("max_source_bytes", usual.maxSourceBytes()))
                .withFoldColumns(arguments.texts("fold_columns"))
                .withTasksPerCommit(arguments.count("tasks_per_commit", usual.tasksPerCommit()));
        Compaction compaction = arguments.table().compaction(options);
        CompactionReport summary = arguments.flag("dry_run")
                ? compaction.dryRun()
                : compaction.run(new ExecutorPool(arguments.warehouse().settings(), true));
        return RowFactory.create(
                summary.version(), summary.tasks(), summary.fragmentsRemoved(), summary.fragmentsAdded());
    }

    private static Row checksum(Arguments arguments) {
        ChecksumReport report = arguments
                .table()
                .checksum(ChecksumOptions.defaults()
                        .withRepair(arguments.flag("repair"))
                        .withWorkers(new ExecutorPool(arguments.warehouse().settings(), false)));
        return RowFactory.create(report.version(), report.files(), report.bytes());
    }

    private static Row tag(Arguments arguments) {
        Table table = arguments.table();
        long version = arguments
                .optionalNumber("version")
                .orElseGet(() -> table.latest().version());
        return row(table.tag(arguments.text("name"), version));
    }

    private static Row restore(Arguments arguments) {
        Table table = arguments.table();
        long version = arguments.number("version");
        long latest = table.latest().version();
        Commit commit =
                arguments.has("columns") ? table.restore(version, arguments.texts("columns")) : table.restore(version);
        // With nothing to restore there is no new version, and the latest is another's work.
        Changes.Summary undone = table.changes(Math.max(latest, commit.version() - 1), commit.version())
                .summary();
        return RowFactory.create(
                commit.version(),
                commit.rows(),
                undone.rowsBefore(),
                undone.rowsAfter(),
                undone.columnsAdded(),
                undone.columnsRemoved(),
                undone.columnsRenamed(),
                undone.columnsWritten());
    }

    private static Duration age(Arguments arguments) {
        return Duration.of(arguments.number("older_than"), ChronoUnit.MICROS);
    }

    private static List<Row> rows(List<Holder> holders) {
        return holders.stream()
                .map(holder -> RowFactory.create(
                        holder.kind().name().toLowerCase(Locale.ROOT), holder.name(), holder.bytes(), holder.advice()))
                .toList();
    }

    private static Row purge(Arguments arguments) {
        PurgeReport report = arguments
                .table()
                .purge(
                        new PurgeOptions(age(arguments), arguments.flag("dry_run")),
                        new ExecutorPool(arguments.warehouse().settings(), true));
        // A script reads no result, and would take the values for erased.
        if (!report.isComplete() && !arguments.flag("dry_run") && !arguments.flag("allow_incomplete")) {
            throw new IncompletePurgeException(report.heldBy());
        }
        return RowFactory.create(
                report.version(),
                report.filesRewritten(),
                report.bytesRewritten(),
                report.bytesFreed(),
                report.isComplete(),
                rows(report.heldBy()));
    }

    private static Row cleanup(Arguments arguments) {
        Duration age = age(arguments);
        Table table = arguments.table();
        CleanupReport report = arguments.flag("dry_run") ? table.cleanupDryRun(age) : table.cleanup(age);
        return RowFactory.create(
                report.oldestVersion(),
                report.versionsRemoved(),
                report.filesRemoved(),
                report.bytesFreed(),
                rows(report.heldBy()));
    }
}
