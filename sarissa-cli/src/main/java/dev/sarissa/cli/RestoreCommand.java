package dev.sarissa.cli;

import dev.sarissa.Commit;
import dev.sarissa.Table;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "restore", description = "Commit a new version with the schema and rows of an earlier one.")
final class RestoreCommand extends TableAction {
    @Option(names = "--version", required = true, paramLabel = "N", description = "The version to go back to.")
    private long version;

    @Override
    void run(Context context, Table table) {
        Commit commit = table.restore(version);
        context.field("version", commit.version());
        context.say("Restored version %d as version %d.".formatted(version, commit.version()));
    }
}
