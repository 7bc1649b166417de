package dev.sarissa.cli;

import dev.sarissa.Commit;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.WriteOptions;
import dev.sarissa.sql.value.Texts;
import java.io.IOException;
import org.apache.arrow.vector.ipc.ArrowReader;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "append", description = "Add rows from files. Columns match by name.")
final class AppendCommand implements Subcommand {
    @Mixin
    private LoadOptions load = new LoadOptions();

    @Mixin
    private KeyOption key = new KeyOption();

    @Override
    public void run(Context context) throws IOException {
        Table table = context.session().open(load.location());
        WriteOptions options = load.writeOptions();
        Snapshot before = table.latest();
        Commit commit;
        try (ArrowReader rows = load.open(context, before.schema())) {
            commit = key.applyTo(table).append(rows, options);
        }
        context.field("version", Math.max(commit.version(), before.version()))
                .field("rows", commit.rows())
                .field("repeated", commit.repeated());
        context.say((commit.repeated()
                        ? "Nothing changed: this key appended %s in version %d."
                        : "Appended %s in version %d.")
                .formatted(Texts.count(commit.rows(), "row"), commit.version()));
    }
}
