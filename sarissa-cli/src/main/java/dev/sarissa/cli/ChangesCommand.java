package dev.sarissa.cli;

import dev.sarissa.Changes;
import dev.sarissa.Table;
import dev.sarissa.sql.value.Fields;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "changes", description = "Read the rows that were inserted, updated or deleted between two versions.")
final class ChangesCommand extends TableAction {
    @Option(names = "--since", required = true, paramLabel = "N", description = "Show what came after this version.")
    private long since;

    @Option(names = "--until", paramLabel = "N", description = "The last version to cover. Default: the latest.")
    private @Nullable Long until;

    @Option(
            names = "--columns",
            paramLabel = "A,B",
            description = "The columns to show before _rowid and _change. The rows stay the same.")
    private List<String> columns = new ArrayList<>();

    @Option(
            names = "--changed-in",
            paramLabel = "A,B",
            description = "Show an updated row only if one of these columns has changed.")
    private List<String> watched = new ArrayList<>();

    @Mixin
    private OutputFlags output = new OutputFlags();

    @Override
    void run(Context context, Table table) throws IOException {
        Changes changes = until == null ? table.changes(since) : table.changes(since, until);
        List<String> known = Fields.names(table.version(changes.until()).schema());
        if (!columns.isEmpty()) {
            changes = changes.select(ColumnLists.names(columns, known));
        }
        if (!watched.isEmpty()) {
            changes = changes.changedIn(ColumnLists.names(watched, known));
        }
        context.field("version", changes.until()).field("since", changes.since());
        output.write(context, changes::read);
    }
}
