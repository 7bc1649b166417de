package dev.sarissa.cli;

import dev.sarissa.Commit;
import dev.sarissa.Table;
import dev.sarissa.sql.value.SqlTypes;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "column",
        description = "Add, rename or drop a column.",
        subcommands = {ColumnCommand.Add.class, ColumnCommand.Rename.class, ColumnCommand.Drop.class})
final class ColumnCommand {
    private static void report(Context context, Commit commit, String change) {
        context.field("version", commit.version());
        context.say("%s in version %d.".formatted(change, commit.version()));
    }

    @Command(name = "add", description = "Add a column that reads as null.")
    static final class Add extends TableAction {
        @Parameters(index = "1", paramLabel = "NAME", description = "The new column's name.")
        private String name = "";

        @Parameters(index = "2", paramLabel = "TYPE", description = "An SQL type, such as BIGINT or 'FLOAT[768]'.")
        private String type = "";

        @Override
        void run(Context context, Table table) {
            report(context, table.addColumn(SqlTypes.parse(name, type)), "Added column '%s'".formatted(name));
        }
    }

    @Command(name = "rename", description = "Rename a column.")
    static final class Rename extends TableAction {
        @Parameters(index = "1", paramLabel = "OLD", description = "The column's name.")
        private String name = "";

        @Parameters(index = "2", paramLabel = "NEW", description = "Its new name.")
        private String newName = "";

        @Override
        void run(Context context, Table table) {
            report(context, table.renameColumn(name, newName), "Renamed column '%s' to '%s'".formatted(name, newName));
        }
    }

    @Command(name = "drop", description = "Drop a column. Earlier versions keep it.")
    static final class Drop extends TableAction {
        @Parameters(index = "1", paramLabel = "NAME", description = "The column's name.")
        private String name = "";

        @Override
        void run(Context context, Table table) {
            report(context, table.dropColumn(name), "Dropped column '%s'".formatted(name));
        }
    }
}
