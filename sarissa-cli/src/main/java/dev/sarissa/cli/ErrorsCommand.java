package dev.sarissa.cli;

import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "errors", description = "List the rows on which a computed column's function has failed.")
final class ErrorsCommand extends TableAction {
    @Parameters(index = "1", paramLabel = "COL", description = "A computed column.")
    private String column = "";

    @Mixin
    private VersionOptions version = new VersionOptions();

    @Mixin
    private OutputFlags output = new OutputFlags();

    @Override
    void run(Context context, Table table) throws IOException {
        Snapshot snapshot = version.snapshot(table);
        context.field("version", snapshot.version());
        output.write(context, () -> snapshot.errors(column));
    }
}
