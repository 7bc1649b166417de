package dev.sarissa.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.InvalidInputException;
import dev.sarissa.SarissaException;
import dev.sarissa.TableOptions;
import dev.sarissa.bench.corpus.CorpusSuite;
import dev.sarissa.bench.corpus.PythonData;
import dev.sarissa.bench.corpus.PythonSuite;
import dev.sarissa.bench.harness.Host;
import dev.sarissa.bench.harness.Runner;
import dev.sarissa.bench.harness.Suite;
import dev.sarissa.bench.harness.SuiteSettings;
import dev.sarissa.bench.harness.Text;
import dev.sarissa.cli.internal.corpus.CorpusColumn;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command behind {@code scripts/bench}. Tables go to standard output, and progress to standard error. */
@Command(
        name = "scripts/bench",
        description = "Runs Sarissa, Lance and Iceberg on the same work, and prints the figures as Markdown.",
        subcommands = {Generate.class, PythonData.Make.class},
        sortOptions = false)
public final class BenchMain implements Callable<Integer> {
    static final List<Suite> SUITES = List.of(
            ColumnFill.SUITE,
            Commits.SUITE,
            Maintenance.SUITE,
            Upkeep.SUITE,
            Refreshes.SUITE,
            Histories.SUITE,
            ReadProbes.SUITE,
            CorpusSuite.SUITE,
            Shapes.SUITE,
            Interchange.SUITE,
            Loading.SUITE,
            DistantWriters.SUITE,
            SparkSuite.SUITE,
            ServerSuite.SUITE,
            PythonSuite.SUITE,
            WideTable.SUITE);

    @Parameters(paramLabel = "SUITE|ROW", description = "What to run. Default: every suite.")
    List<String> names = new ArrayList<>();

    @Option(names = "--scale", paramLabel = "S", description = "Multiplies every size. The targets are for 1.")
    double scale = 1;

    @Option(
            names = "--columns",
            paramLabel = "N",
            description = "The column manifests of 'billion'. Default: ${DEFAULT-VALUE}.")
    int columns = 100;

    @Option(
            names = "--corpus-columns",
            paramLabel = "NAME",
            split = ",",
            description =
                    "The columns that 'corpus' and 'python' measure. Default: text,tokens,embedding,multivector,meta,image.")
    List<CorpusColumn> corpusColumns = new ArrayList<>();

    @Option(names = "--dir", paramLabel = "DIR", description = "Where to put the data. Default: ${DEFAULT-VALUE}.")
    Path directory = Path.of(System.getProperty("java.io.tmpdir"));

    @Option(names = "--chart", paramLabel = "FILE", description = "Draws the figures of 'growth' in an SVG file.")
    @Nullable
    Path chart;

    @Option(names = "--no-peers", description = "Measures Sarissa alone.")
    boolean noPeers;

    @Option(names = "--jvm-option", paramLabel = "OPTION", description = "Is passed to each child JVM.")
    List<String> jvmOptions = new ArrayList<>();

    @Mixin
    ShapeOptions shape = new ShapeOptions();

    @Option(names = "--list", description = "Lists the suites and their rows.")
    boolean list;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Shows this help.")
    boolean help;

    public static void main(String[] args) {
        System.exit(new CommandLine(new BenchMain())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    command.getErr()
                            .println(
                                    "error: " + (failure instanceof SarissaException ? failure.getMessage() : failure));
                    return 1;
                })
                .execute(args));
    }

    @Override
    public Integer call() throws IOException {
        PrintStream out = new PrintStream(System.out, true, UTF_8);
        if (list) {
            SUITES.forEach(suite -> out.println(suite.name() + ": "
                    + suite.rows().stream().map(Suite.Row::name).collect(Collectors.joining(" "))));
            return 0;
        }
        if (!(scale > 0 && scale <= 100)) {
            throw new InvalidInputException("The scale must be above 0 and at most 100, but is " + scale + ".");
        }
        if (columns < 2) {
            throw new InvalidInputException(
                    "The wide table needs at least 2 columns, but --columns is " + columns + ".");
        }
        TableOptions options = shape.tableOptions();
        Runner runner = new Runner(
                new SuiteSettings(
                        scale,
                        columns,
                        corpusColumns.stream().distinct().toList(),
                        directory,
                        chart,
                        options,
                        !noPeers,
                        true,
                        jvmOptions),
                new PrintStream(System.err, true, UTF_8));
        List<Suite> suites = select(names);
        if (chart != null) {
            checkChart(chart, suites);
        }
        for (Suite suite : suites) {
            runner.checkDisk(suite);
        }
        out.println(Host.describe(directory));
        out.printf(
                "Scale %s%s. Nodes of %s with %d children.%n",
                Text.number(scale),
                scale == 1 ? "" : ", so the targets are only a guide",
                Text.bytes(options.maxNodeBytes()),
                options.maxChildrenPerNode());
        runner.run(suites, out);
        return runner.failures().isEmpty() ? 0 : 1;
    }

    private static void checkChart(Path file, List<Suite> suites) {
        if (suites.stream().flatMap(suite -> suite.rows().stream()).noneMatch(Growth.ROW::equals)) {
            throw new InvalidInputException("--chart draws the row 'growth', so run that too.");
        }
        if (Files.isDirectory(file) || !Files.isDirectory(file.toAbsolutePath().resolveSibling("."))) {
            throw new InvalidInputException("--chart needs a file in a directory that exists, but is " + file + ".");
        }
    }

    /** The suites, cut down to what is named. */
    static List<Suite> select(List<String> names) {
        Set<String> unknown = new LinkedHashSet<>(names);
        List<Suite> selected = new ArrayList<>();
        for (Suite suite : SUITES) {
            List<Suite.Row> rows = suite.rows().stream()
                    .filter(row -> names.isEmpty() || names.contains(suite.name()) || names.contains(row.name()))
                    .toList();
            unknown.remove(suite.name());
            rows.forEach(row -> unknown.remove(row.name()));
            if (!rows.isEmpty()) {
                selected.add(new Suite(suite.name(), suite.diskBytes(), rows));
            }
        }
        if (!unknown.isEmpty()) {
            throw new InvalidInputException("There is no suite or row '%s'. --list shows them."
                    .formatted(unknown.iterator().next()));
        }
        return selected;
    }
}
