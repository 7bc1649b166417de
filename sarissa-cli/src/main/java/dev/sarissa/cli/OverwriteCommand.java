package dev.sarissa.cli;

import dev.sarissa.Commit;
import dev.sarissa.Table;
import dev.sarissa.WriteOptions;
import dev.sarissa.sql.value.Texts;
import java.io.IOException;
import org.apache.arrow.vector.ipc.ArrowReader;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "overwrite", description = "Replace all rows with those of files, keeping the schema and history.")
final class OverwriteCommand implements Subcommand {
    @Mixin
    private LoadOptions load = new LoadOptions();

    @Override
    public void run(Context context) throws IOException {
        Table table = context.session().open(load.location());
        WriteOptions options = load.writeOptions();
        Commit commit;
        try (ArrowReader rows = load.open(context, table.latest().schema())) {
            commit = table.overwrite(rows, options);
        }
        context.field("version", commit.version()).field("rows", commit.rows());
        context.say("Replaced the table's rows with %s in version %d."
                .formatted(Texts.count(commit.rows(), "row"), commit.version()));
    }
}
