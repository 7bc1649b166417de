package dev.sarissa.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.sql.value.Texts;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.Charset;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** Parses a command line, runs the command, and turns its failure into a sentence and an exit status. */
@Command(
        name = "sarissa",
        description = "A table layer for very large Lance tables.",
        synopsisSubcommandLabel = "COMMAND",
        footer = {
            "",
            "Try 'sarissa demo'. 'sarissa COMMAND --help' describes a command.",
            "Exit status: 0 done; 1 a storage failure or damaged table; 2 a wrong call or bad input; 3 a conflict,",
            "or a purge that is not complete."
        })
public final class Main {
    static final List<Class<?>> COMMANDS = List.of(
            DemoCommand.class,
            CreateCommand.class,
            AppendCommand.class,
            OverwriteCommand.class,
            MergeCommand.class,
            ScanCommand.class,
            ChangesCommand.class,
            CountCommand.class,
            ExplainCommand.class,
            BackfillCommand.class,
            RefreshCommand.class,
            StatusCommand.class,
            ErrorsCommand.class,
            PublishCommand.class,
            JobCommand.class,
            DeleteCommand.class,
            UpdateCommand.class,
            ColumnCommand.class,
            CompactCommand.class,
            IndexCommand.class,
            InfoCommand.class,
            HistoryCommand.class,
            TagCommand.class,
            RestoreCommand.class,
            ImportCommand.class,
            ExportCommand.class,
            CoordinatorCommand.class,
            ServeCommand.class,
            CleanupCommand.class,
            PurgeCommand.class,
            DropCommand.class,
            ChecksumCommand.class,
            VerifyCommand.class);

    @Option(
            names = "--json",
            scope = ScopeType.INHERIT,
            order = 100,
            description = "Print the result as one JSON object.")
    private boolean json;

    @Option(
            names = "--verbose",
            scope = ScopeType.INHERIT,
            order = 101,
            description = "Print a stack trace with an error.")
    private boolean verbose;

    @Option(
            names = {"-h", "--help"},
            scope = ScopeType.INHERIT,
            order = 102,
            usageHelp = true,
            description = "Show this help.")
    private boolean help;

    @Option(names = "--version", description = "Show the release of Sarissa.")
    private boolean showRelease;

    private Main() {}

    /** Runs one command line, and ends the process with its exit status. */
    public static void main(String[] arguments) {
        System.exit(run(Console.system(), arguments));
    }

    /** Runs one command line, and returns its exit status. */
    static int run(Console console, String... arguments) {
        Main options = new Main();
        try {
            return options.execute(console, arguments);
        } catch (IOException | RuntimeException | LinkageError | OutOfMemoryError e) {
            Failure failure = Failure.of(e);
            if (failure.status() != 0) {
                console.err().println("error: " + Texts.printable(Failure.withoutSecrets(failure.message())));
                if (options.verbose) {
                    StringWriter trace = new StringWriter();
                    e.printStackTrace(new PrintWriter(trace));
                    Failure.withoutSecrets(trace.toString())
                            .replace("\t", "    ")
                            .lines()
                            .map(Texts::printable)
                            .forEach(console.err()::println);
                }
            }
            return failure.status();
        }
    }

    private int execute(Console console, String[] arguments) throws IOException {
        List<CommandLine> chain = parser(arguments).parseArgs(arguments).asCommandLineList();
        CommandLine last = chain.get(chain.size() - 1);
        if (help || showRelease) {
            String release =
                    Objects.requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "(unpackaged)");
            console.out()
                    .write((help ? last.getUsageMessage(CommandLine.Help.Ansi.OFF) : "sarissa " + release + "\n")
                            .getBytes(UTF_8));
            console.out().flush();
            return 0;
        }
        if (!(last.getCommand() instanceof Subcommand action)) {
            console.err().print(last.getUsageMessage(CommandLine.Help.Ansi.OFF));
            return Failure.BAD_INPUT;
        }
        try (Context context = new Context(console, json)) {
            action.run(context);
            context.finish();
        }
        return 0;
    }

    private CommandLine parser(String[] arguments) {
        // Reflecting on every command would take a good part of a quick command's time.
        String first = Arrays.stream(arguments)
                .filter(argument -> !argument.startsWith("-"))
                .findFirst()
                .orElse("");
        List<Class<?>> named = COMMANDS.stream()
                .filter(command ->
                        command.getSimpleName().toLowerCase(Locale.ROOT).equals(first + "command"))
                .toList();
        CommandLine parser = new CommandLine(this);
        (named.isEmpty() ? COMMANDS : named).forEach(parser::addSubcommand);
        return parser.registerConverter(Duration.class, Units::span)
                .registerConverter(Instant.class, Units::time)
                .registerConverter(Charset.class, Units::charset)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setUsageHelpWidth(110)
                .setUsageHelpLongOptionsMaxWidth(32);
    }
}
