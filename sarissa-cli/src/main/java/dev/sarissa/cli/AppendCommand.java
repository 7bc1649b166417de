package dev.sarissa.cli;

import dev.sarissa.Commit;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.WriteOptions;
import dev.sarissa.sql.value.Texts;
import java.io.IOException;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "append", description = "Add rows from files. Columns match by name.")
final class AppendCommand implements Subcommand {
    @Mixin
    private LoadOptions load = new LoadOptions();

    @Option(
            names = "--key",
            paramLabel = "KEY",
            description = "Apply once: repeating a change with the same key changes nothing.")
    private @Nullable String key;

    @Override
    public void run(Context context) throws IOException {
        Table table = context.session().open(load.location());
        WriteOptions options = load.writeOptions();
        Snapshot before = table.latest();
        Commit commit;
        try (ArrowReader rows = load.open(context, before.schema())) {
            commit = (key == null ? table : table.withKey(key)).append(rows, options);
        }
        boolean repeated = key != null && commit.rows() > 0 && commit.version() <= before.version();
        context.field("version", Math.max(commit.version(), before.version()))
                .field("rows", commit.rows())
                .field("repeated", repeated);
        context.say((repeated ? "Nothing changed: this key appended %s in version %d." : "Appended %s in version %d.")
                .formatted(Texts.count(commit.rows(), "row"), commit.version()));
    }
}
