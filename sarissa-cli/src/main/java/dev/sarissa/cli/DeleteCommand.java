package dev.sarissa.cli;

import dev.sarissa.Commit;
import dev.sarissa.Table;
import dev.sarissa.sql.value.Texts;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "delete", description = "Delete rows.")
final class DeleteCommand extends TableAction {
    @Option(
            names = "--where",
            required = true,
            paramLabel = "P",
            description = "An SQL predicate for the rows to delete.")
    private String predicate = "";

    @Override
    void run(Context context, Table table) {
        Commit commit = table.delete(predicate);
        context.field("version", commit.version()).field("rows", commit.rows());
        context.say("Deleted %s. The table is at version %d."
                .formatted(Texts.count(commit.rows(), "row"), commit.version()));
    }
}
