package dev.sarissa.cli;

import dev.sarissa.ChecksumOptions;
import dev.sarissa.ChecksumReport;
import dev.sarissa.Table;
import dev.sarissa.sql.value.Texts;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "checksum",
        description = "Record block checksums for imported and old files, so that every read checks them."
                + " Run it again to resume.")
final class ChecksumCommand extends TableAction {
    @Option(names = "--repair", description = "Also record again those that have been lost or damaged.")
    private boolean repair;

    @Override
    void run(Context context, Table table) {
        ChecksumReport report;
        try (ProgressBar bar =
                ProgressBar.ofBytes(context.console(), () -> table.latest().uncheckedBytes())) {
            report =
                    table.checksum(ChecksumOptions.defaults().withRepair(repair).withListener(bar::advance));
        }
        context.fields(report);
        context.say("Read %s (%s). Every file can now be checked as it is read. The table is at version %d."
                .formatted(Texts.count(report.files(), "file"), Units.bytes(report.bytes()), report.version()));
    }
}
