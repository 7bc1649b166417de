package dev.sarissa.spark.internal.procedure;

import static dev.sarissa.spark.internal.procedure.JobProcedures.COMMIT;
import static dev.sarissa.spark.internal.procedure.Signature.optional;
import static dev.sarissa.spark.internal.procedure.Signature.required;
import static java.util.stream.Collectors.toMap;

import dev.sarissa.Changes;
import dev.sarissa.ChecksumOptions;
import dev.sarissa.Commit;
import dev.sarissa.Compaction;
import dev.sarissa.CompactionOptions;
import dev.sarissa.IndexType;
import dev.sarissa.PurgeOptions;
import dev.sarissa.PurgeReport;
import dev.sarissa.Table;
import dev.sarissa.spark.internal.session.ExecutorPool;
import dev.sarissa.work.ReportFields;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Stream;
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
                    arguments -> ReportFields.of(arguments
                            .table()
                            .createIndex(arguments.text("column"), indexType(arguments), executors(arguments, false))),
                    required("column", "STRING"),
                    required("type", "STRING")),
            Signature.of(
                    "drop_index",
                    "Drops an index.",
                    COMMIT,
                    arguments -> ReportFields.of(
                            arguments.table().dropIndex(arguments.text("column"), indexType(arguments))),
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
                    arguments -> ReportFields.of(arguments.table().deleteTag(arguments.text("name"))),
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

    private static ExecutorPool executors(Arguments arguments, boolean areTasksLong) {
        return new ExecutorPool(arguments.warehouse().settings(), areTasksLong);
    }

    private static IndexType indexType(Arguments arguments) {
        return arguments.choice("type", Stream.of(IndexType.values()).collect(toMap(IndexType::word, type -> type)));
    }

    private static ReportFields compact(Arguments arguments) {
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
        return ReportFields.of(
                arguments.flag("dry_run") ? compaction.dryRun() : compaction.run(executors(arguments, true)));
    }

    private static ReportFields checksum(Arguments arguments) {
        ChecksumOptions options = ChecksumOptions.defaults().withRepair(arguments.flag("repair"));
        return ReportFields.of(arguments.table().checksum(options.withWorkers(executors(arguments, false))));
    }

    private static ReportFields tag(Arguments arguments) {
        Table table = arguments.table();
        long version = arguments
                .optionalNumber("version")
                .orElseGet(() -> table.latest().version());
        return ReportFields.of(table.tag(arguments.text("name"), version));
    }

    private static ReportFields restore(Arguments arguments) {
        Table table = arguments.table();
        long version = arguments.number("version");
        long latest = table.latest().version();
        Commit commit =
                arguments.has("columns") ? table.restore(version, arguments.texts("columns")) : table.restore(version);
        // With nothing to restore there is no new version, and the latest is another's work.
        Changes.Summary undone = table.changes(Math.max(latest, commit.version() - 1), commit.version())
                .summary();
        return ReportFields.of(commit, undone);
    }

    private static Duration age(Arguments arguments) {
        return Duration.of(arguments.number("older_than"), ChronoUnit.MICROS);
    }

    private static ReportFields purge(Arguments arguments) {
        PurgeOptions options = new PurgeOptions(age(arguments), arguments.flag("dry_run"));
        PurgeReport report = arguments.table().purge(options, executors(arguments, true));
        // A script reads no result, and would take the values for erased.
        if (!report.isComplete() && !arguments.flag("dry_run") && !arguments.flag("allow_incomplete")) {
            throw new IncompletePurgeException(report.heldBy());
        }
        return ReportFields.of(report).with("complete", report.isComplete());
    }

    private static ReportFields cleanup(Arguments arguments) {
        Duration age = age(arguments);
        Table table = arguments.table();
        return ReportFields.of(arguments.flag("dry_run") ? table.cleanupDryRun(age) : table.cleanup(age));
    }
}
