package dev.sarissa.cli;

import dev.sarissa.CorruptTableException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.UnsupportedFeatureException;
import dev.sarissa.sql.value.Texts;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "drop", description = "Delete a table for good, with all its versions. It asks first.")
final class DropCommand implements Subcommand {
    @Parameters(index = "0", paramLabel = "TABLE", description = "A path or URI.")
    private String location = "";

    @Option(names = "--yes", description = "Do not ask.")
    private boolean confirmed;

    @Override
    public void run(Context context) throws IOException {
        if (!confirmed) {
            ask(context.console(), "This deletes %s for good: %s.".formatted(location, contents(context)));
        }
        context.session().dropTable(location);
        context.field("dropped", true);
        context.say("Dropped %s.".formatted(location));
    }

    private String contents(Context context) {
        try {
            Table table = context.session().open(location);
            Snapshot latest = table.latest();
            return "%s in %s, %s, %s and every version up to %d"
                    .formatted(
                            Texts.count(latest.rowCount(), "row"),
                            Texts.count(latest.schema().getFields().size(), "column"),
                            Texts.count(table.tags().size(), "tag"),
                            Texts.count(table.jobs().size(), "open job"),
                            latest.version());
        } catch (CorruptTableException | UnsupportedFeatureException e) {
            return "a table that is damaged or needs another release, with all its versions";
        }
    }

    /** Where nobody sees the question, it takes only an answer that is there already, so that a script never hangs. */
    private static void ask(Console console, String warning) throws IOException {
        if (!console.errIsTerminal() && console.in().available() == 0) {
            throw new InvalidInputException(warning + " Nothing was deleted. To go ahead, give --yes.");
        }
        console.err().println(Texts.printable(warning));
        console.err().print("Drop it? [y/N] ");
        console.err().flush();
        String answer = new BufferedReader(new InputStreamReader(console.in(), StandardCharsets.UTF_8)).readLine();
        if (answer == null || !console.errIsTerminal()) {
            console.err().println();
        }
        if (answer == null || !answer.strip().matches("(?i)y|yes")) {
            throw new InvalidInputException("Nothing was deleted. To drop the table, answer yes or give --yes.");
        }
    }
}
