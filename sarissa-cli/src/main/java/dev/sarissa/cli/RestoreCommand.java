package dev.sarissa.cli;

import dev.sarissa.Changes;
import dev.sarissa.Commit;
import dev.sarissa.NotFoundException;
import dev.sarissa.Table;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.Texts;
import dev.sarissa.work.ReportFields;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "restore", description = "Take the table, or some columns, back to an earlier version.")
final class RestoreCommand extends TableAction {
    @Option(names = "--version", required = true, paramLabel = "N", description = "The version to go back to.")
    private long version;

    @Option(
            names = "--columns",
            paramLabel = "A,B",
            description = "Take back only these columns. Without it, everyone's changes since are taken back.")
    private List<String> columns = new ArrayList<>();

    @Override
    void run(Context context, Table table) {
        if (columns.isEmpty()) {
            restoreAll(context, table);
        } else {
            restoreColumns(context, table);
        }
    }

    private void restoreColumns(Context context, Table table) {
        List<String> known = new ArrayList<>(Fields.names(table.latest().schema()));
        known.addAll(Fields.names(table.version(version).schema()));
        List<String> names = ColumnLists.names(columns, known);
        Commit commit = table.restore(version, names);
        context.field("version", commit.version()).field("rows", commit.rows());
        context.say("Restored %s from version %d, in %s. The table is at version %d."
                .formatted(String.join(", ", names), version, Texts.count(commit.rows(), "row"), commit.version()));
        Reports.staleCells(context, commit.staleCells());
    }

    private void restoreAll(Context context, Table table) {
        Commit commit = table.restore(version);
        context.field("version", commit.version());
        context.say("Restored version %d as version %d.".formatted(version, commit.version()));
        long replaced = commit.version() - 1;
        Changes.Summary summary;
        try {
            summary = table.changes(replaced, commit.version()).summary();
        } catch (NotFoundException expired) {
            context.warn("A cleanup has expired version %d, so what the restore took back is not known."
                    .formatted(replaced));
            return;
        }
        context.fields(ReportFields.tookBack(replaced, summary));
        context.say("The table had %s, and now has %s."
                .formatted(Texts.count(summary.rowsBefore(), "row"), Units.number(summary.rowsAfter())));
        list(context, "Columns removed", summary.columnsRemoved());
        list(context, "Columns brought back", summary.columnsAdded());
        list(
                context,
                "Columns renamed",
                summary.columnsRenamed().entrySet().stream()
                        .map(names -> names.getKey() + " to " + names.getValue())
                        .toList());
        list(context, "Columns rewritten", summary.columnsWritten());
        context.say("To undo this, restore with --version %d. 'sarissa changes' with --since %1$d shows the rows."
                .formatted(replaced));
    }

    private static void list(Context context, String label, List<String> items) {
        if (!items.isEmpty()) {
            context.say("%s: %s.".formatted(label, String.join(", ", items)));
        }
    }
}
