package dev.sarissa.cli;

import dev.sarissa.Table;
import java.io.IOException;
import picocli.CommandLine.Parameters;

/** A command whose first argument is an existing table. */
abstract class TableAction implements Subcommand {
    @Parameters(index = "0", paramLabel = "TABLE", description = "A path or URI.")
    private String location = "";

    @Override
    public final void run(Context context) throws IOException {
        run(context, context.session().open(location));
    }

    abstract void run(Context context, Table table) throws IOException;
}
