package dev.sarissa.cli;

import dev.sarissa.PurgeOptions;
import dev.sarissa.PurgeReport;
import dev.sarissa.Table;
import dev.sarissa.sql.value.Texts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "purge",
        description = "Erase deleted rows, overwritten cells and dropped columns. Exits with 3 if any may remain.")
final class PurgeCommand extends TableAction {
    @Option(
            names = "--older-than",
            paramLabel = "AGE",
            description =
                    "Keep the versions that were current within this time. 0s keeps none, and refuses writes under way. Default: 7d.")
    private Duration olderThan = PurgeOptions.defaults().olderThan();

    @Option(names = "--dry-run", description = "Show what would go and what would be held, and change nothing.")
    private boolean dryRun;

    /** Ends a purge that has printed its result, and whose result names holders. */
    static final class StillHeldException extends RuntimeException {
        private static final long serialVersionUID = 1;

        StillHeldException(String message) {
            super(message);
        }
    }

    @Override
    void run(Context context, Table table) throws IOException {
        PurgeReport report = table.purge(new PurgeOptions(olderThan, dryRun));
        try {
            print(context, report);
            context.finish();
        } catch (IOException | UncheckedIOException e) {
            // A closed pipe would end with 0, which says that all is erased.
            if (report.isComplete()) {
                throw e;
            }
        }
        if (!report.isComplete()) {
            throw new StillHeldException("The purge %s complete. Follow the advice for its %s, and purge again."
                    .formatted(
                            dryRun ? "would not be" : "is not",
                            Texts.count(report.heldBy().size(), "holder")));
        }
    }

    private void print(Context context, PurgeReport report) {
        context.fields(report).field("complete", report.isComplete()).field("dry_run", dryRun);
        context.say((dryRun ? "Would rewrite %s (%s), and free %s." : "Rewrote %s (%s), and freed %s.")
                .formatted(
                        Texts.count(report.filesRewritten(), "file"),
                        Units.bytes(report.bytesRewritten()),
                        Units.bytes(report.bytesFreed())));
        Reports.holders(context, "These may still hold what was deleted, overwritten or dropped:", report.heldBy());
        if (report.isComplete()) {
            context.say("Nothing that was deleted, overwritten or dropped %s."
                    .formatted(dryRun ? "would remain" : "remains"));
        }
    }
}
