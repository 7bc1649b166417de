package dev.sarissa.cli;

import dev.sarissa.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "demo", description = "Fill ten columns in parallel, through a compaction, on data that it makes.")
final class DemoCommand implements Subcommand {
    @Parameters(
            arity = "0..1",
            paramLabel = "DIR",
            description = "Where to keep the table. Default: a temporary folder, which is removed.")
    private @Nullable Path directory;

    @Option(
            names = "--rows",
            paramLabel = "N",
            description = "The size of the table, at about 55 KB a row. Default: 2000.")
    private int rows = 2000;

    @Override
    public void run(Context context) throws IOException {
        if (rows < Demo.ROWS_MIN) {
            throw new InvalidInputException("--rows must be at least %d, but is %d.".formatted(Demo.ROWS_MIN, rows));
        }
        if (directory != null) {
            Demo demo = new Demo(context, Files.createDirectories(checked(directory)), rows);
            demo.run();
            context.say("");
            context.say("The table is kept. Try: sarissa info " + directory.resolve(Demo.TABLE));
            return;
        }
        try (ScratchFolder scratch = new ScratchFolder()) {
            new Demo(context, scratch.path(), rows).run();
        }
    }

    private static Path checked(Path directory) {
        if (Files.exists(directory) && !Files.isDirectory(directory)) {
            throw new InvalidInputException("'%s' is a file. Give the demo a folder.".formatted(directory));
        }
        if (Files.exists(directory.resolve(Demo.TABLE), LinkOption.NOFOLLOW_LINKS)) {
            throw new InvalidInputException("'%s' exists, and the demo overwrites nothing. Give it another folder."
                    .formatted(directory.resolve(Demo.TABLE)));
        }
        return directory;
    }
}
