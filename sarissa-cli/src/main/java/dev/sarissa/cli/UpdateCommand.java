package dev.sarissa.cli;

import dev.sarissa.Commit;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.sql.SqlFunction;
import dev.sarissa.sql.value.Texts;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "update", description = "Assign columns in some rows.")
final class UpdateCommand extends TableAction {
    @Option(
            names = "--set",
            required = true,
            paramLabel = "'COL = SQL'",
            description = "A column, and a DuckDB expression over the row. Can be repeated.")
    private List<String> assignments = new ArrayList<>();

    @Option(
            names = "--where",
            required = true,
            paramLabel = "P",
            description = "An SQL predicate for the rows to change.")
    private String predicate = "";

    @Override
    void run(Context context, Table table) {
        Snapshot snapshot = table.latest();
        SqlFunction function = SqlFunction.compile(
                assignments, snapshot.schema(), context.session().allocator());

        Commit commit = function.update(table, snapshot.scan().where(predicate));
        context.field("version", commit.version()).field("rows", commit.rows());
        context.say("Updated %s. The table is at version %d."
                .formatted(Texts.count(commit.rows(), "row"), commit.version()));
        Reports.staleCells(context, commit.staleCells());
    }
}
