package dev.sarissa.cli;

import dev.sarissa.Compaction;
import dev.sarissa.CompactionOptions;
import dev.sarissa.CompactionReport;
import dev.sarissa.Table;
import dev.sarissa.sql.value.Fields;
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
            paramLabel = "COL,...",
            description = "Only fold these columns' patches, moving no row. Can be repeated.")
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
                .withFoldColumns(ColumnLists.names(
                        foldColumns, Fields.names(table.latest().schema())))
                .withTasksPerCommit(tasksPerCommit)
                .withThreads(threads));
        CompactionReport summary = dryRun ? compaction.dryRun() : compaction.run();
        context.fields(summary).field("dry_run", dryRun);
        context.say(summary.tasks() == 0 ? nothing() : describe(summary));
    }

    private String nothing() {
        boolean isLimited = Math.min(maxSourceFragments, Math.min(maxSourceRows, maxSourceBytes)) < Long.MAX_VALUE;
        return isLimited ? "There is nothing to compact within those limits." : "There is nothing to compact.";
    }

    private String describe(CompactionReport report) {
        String work = report.fragmentsRemoved() == 0
                ? "%s columns of %s"
                        .formatted(dryRun ? "Would fold" : "Folded", Texts.count(report.tasks(), "fragment"))
                : "%s %s with %s, in %s"
                        .formatted(
                                dryRun ? "Would replace" : "Replaced",
                                Texts.count(report.fragmentsRemoved(), "fragment"),
                                Units.number(report.fragmentsAdded()),
                                Texts.count(report.tasks(), "task"));
        return "%s. The table is at version %d.".formatted(work, report.version());
    }
}
