package dev.sarissa.server.internal.service;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sarissa.ChecksumOptions;
import dev.sarissa.Compaction;
import dev.sarissa.CompactionOptions;
import dev.sarissa.Table;
import dev.sarissa.VerifyReport;

/** The actions that keep a table fast and sound, and change none of its values. */
record MaintenanceActions(Catalog catalog) {
    ObjectNode compact(Request request) {
        request.allow(
                "table",
                "target_rows",
                "target_bytes",
                "max_source_fragments",
                "max_source_rows",
                "max_source_bytes",
                "min_deleted_share",
                "fold_columns",
                "tasks_per_commit",
                "threads",
                "dry_run");
        CompactionOptions usual = CompactionOptions.defaults();
        CompactionOptions options = usual.withTargetRows(request.number("target_rows", usual.targetRows()))
                .withTargetBytes(request.number("target_bytes", usual.targetBytes()))
                .withMaxSourceFragments(request.number("max_source_fragments", usual.maxSourceFragments()))
                .withMaxSourceRows(request.number("max_source_rows", usual.maxSourceRows()))
                .withMaxSourceBytes(request.number("max_source_bytes", usual.maxSourceBytes()))
                .withMinDeletedShare(request.fraction("min_deleted_share").orElse(usual.minDeletedShare()))
                .withFoldColumns(request.texts("fold_columns"))
                .withTasksPerCommit(count(request, "tasks_per_commit", usual.tasksPerCommit()))
                .withThreads(count(request, "threads", usual.threads()));
        Compaction compaction = catalog.open(request).compaction(options);
        return Json.of(request.flag("dry_run") ? compaction.dryRun() : compaction.run());
    }

    private static int count(Request request, String name, int usual) {
        return (int) Math.max(Integer.MIN_VALUE, Math.min(Integer.MAX_VALUE, request.number(name, usual)));
    }

    ObjectNode verify(Request request) {
        VerifyReport report = catalog.open(request.allow("table")).verify();
        return Json.of(report).put("ok", report.isSound());
    }

    ObjectNode checksum(Request request) {
        Table table = catalog.open(request.allow("table", "repair"));
        return Json.of(table.checksum(ChecksumOptions.defaults().withRepair(request.flag("repair"))));
    }

    ObjectNode coordinator(Request request) {
        Table table = catalog.open(request.allow("table", "switch_to"));
        request.optionalText("switch_to").ifPresent(target -> {
            catalog.requireReach("A coordinator lies outside the root");
            table.switchCoordinator(target);
        });
        return Json.object().put("coordinator", table.coordinator());
    }
}
