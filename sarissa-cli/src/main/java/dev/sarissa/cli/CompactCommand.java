package dev.sarissa.cli;

import dev.sarissa.Compaction;
import dev.sarissa.CompactionOptions;
import dev.sarissa.CompactionReport;
import dev.sarissa.Table;
import dev.sarissa.sql.value.Texts;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "compact", description = "Merge fragments, drop deleted rows and fold patches.")
final class CompactCommand extends TableAction {
    private static final CompactionOptions DEFAULTS = CompactionOptions.defaults();

    @Option(
            names = "--target-rows",
            paramLabel = "N",
            description = "The most rows in a new fragment. Default: 1048576.")
    private long targetRows = DEFAULTS.targetRows();

    @Option(
            names = "--target-bytes",
            paramLabel = "SIZE",
            converter = Units.Size.class,
            description = "The most bytes in a new fragment. Default: 4GiB.")
    private long targetBytes = DEFAULTS.targetBytes();

    @Option(
            names = "--min-deleted-share",
            paramLabel = "SHARE",
            description = "Rewrite a fragment for its deleted rows only from this share on, from 0 to 1. Default: 0.")
    private double minDeletedShare = DEFAULTS.minDeletedShare();

    @Option(names = "--max-source-fragments", paramLabel = "N", description = "Rewrite at most N fragments.")
    private long maxSourceFragments = DEFAULTS.maxSourceFragments();

    @Option(names = "--max-source-rows", paramLabel = "N", description = "Rewrite at most N rows.")
    private long maxSourceRows = DEFAULTS.maxSourceRows();

    @Option(
            names = "--max-source-bytes",
            paramLabel = "SIZE",
            converter = Units.Size.class,
            description = "Rewrite at most this much.")
    private long maxSourceBytes = DEFAULTS.maxSourceBytes();

    @Option(
            names = "--fold",
            paramLabel = "COL",
            description = "Only fold this column's patches, moving no row. Can be repeated.")
    private List<String> foldColumns = new ArrayList<>();

    @Option(
            names = "--tasks-per-commit",
            paramLabel = "N",
            description = "Commit after every N tasks, as well as once a minute.")
    private int tasksPerCommit = DEFAULTS.tasksPerCommit();

    @Option(names = "--threads", paramLabel = "N", description = "Default: one for each processor.")
    private int threads = DEFAULTS.threads();

    @Option(names = "--dry-run", description = "Show the plan's totals, and change nothing.")
    private boolean dryRun;

    @Override
    void run(Context context, Table table) {
        Compaction compaction = table.compaction(DEFAULTS.withTargetRows(targetRows)
                .withTargetBytes(targetBytes)
                .withMinDeletedShare(minDeletedShare)
                .withMaxSourceFragments(maxSourceFragments)
                .withMaxSourceRows(maxSourceRows)
                .withMaxSourceBytes(maxSourceBytes)
                .withFoldColumns(foldColumns)
                .withTasksPerCommit(tasksPerCommit)
                .withThreads(threads));
        CompactionReport summary = dryRun ? compaction.dryRun() : compaction.run();
        context.field("version", summary.version())
                .field("tasks", summary.tasks())
                .field("fragments_removed", summary.fragmentsRemoved())
                .field("fragments_added", summary.fragmentsAdded())
                .field("dry_run", dryRun);
        context.say(
                summary.tasks() == 0
                        ? "There is nothing to compact."
                        : "%s %s with %s, in %s. The table is at version %d."
                                .formatted(
                                        dryRun ? "Would replace" : "Replaced",
                                        Texts.count(summary.fragmentsRemoved(), "fragment"),
                                        Units.number(summary.fragmentsAdded()),
                                        Texts.count(summary.tasks(), "task"),
                                        summary.version()));
    }
}
