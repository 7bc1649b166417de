package dev.sarissa.cli;

import dev.sarissa.CleanupReport;
import dev.sarissa.Table;
import dev.sarissa.sql.value.Texts;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "cleanup", description = "Expire old versions, and delete the files that nothing needs.")
final class CleanupCommand extends TableAction {
    @Option(
            names = "--older-than",
            paramLabel = "AGE",
            description = "Keep what was current within this time. Default: 7d.")
    private Duration olderThan = Duration.ofDays(7);

    @Option(names = "--dry-run", description = "Show what would go, and change nothing.")
    private boolean dryRun;

    @Override
    void run(Context context, Table table) {
        CleanupReport report = dryRun ? table.cleanupDryRun(olderThan) : table.cleanup(olderThan);
        context.field("version", table.latest().version()).fields(report).field("dry_run", dryRun);
        context.say("%s %s and %s, freeing %s."
                .formatted(
                        dryRun ? "Would remove" : "Removed",
                        Texts.count(report.versionsRemoved(), "version"),
                        Texts.count(report.filesRemoved(), "file"),
                        Units.bytes(report.bytesFreed())));
        Reports.holders(context, "These keep more, and may share files:", report.heldBy());
    }
}
