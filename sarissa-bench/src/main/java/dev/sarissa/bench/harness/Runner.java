package dev.sarissa.bench.harness;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs suites. A row that fails is reported as such, and the others go on. */
public final class Runner {
    /** Each JVM that loads Lance unpacks its library. */
    private static final long LIBRARY_BYTES = 512L << 20;

    private final SuiteSettings settings;
    private final PrintStream progress;
    private final List<String> failures = new ArrayList<>();

    public Runner(SuiteSettings settings, PrintStream progress) {
        this.settings = settings;
        this.progress = progress;
    }

    public void checkDisk(Suite suite) {
        long needed = LIBRARY_BYTES + (long) (suite.diskBytes() * settings.scale());
        Disk.require("The suite '" + suite.name() + "'", needed, settings.directory());
    }

    /** Prints a table as each suite ends. The data is deleted when it returns, throws or is interrupted by a signal. */
    public List<Line> run(List<Suite> suites, PrintStream out) throws IOException {
        Path root = Files.createTempDirectory(Disk.makeDirectory(settings.directory()), "sarissa-bench-");
        try (Bench bench = new Bench(settings, root.toAbsolutePath())) {
            Runtime.getRuntime().addShutdownHook(new Thread(bench::close));
            List<Line> all = new ArrayList<>();
            for (Suite suite : suites) {
                checkDisk(suite);
                List<Line> lines = new ArrayList<>();
                suite.rows().stream().takeWhile(row -> !bench.isClosed()).forEach(row -> lines.addAll(run(row, bench)));
                out.printf("%n### %s%n%n%s", suite.name(), Report.table(lines));
                all.addAll(lines);
            }
            return all;
        }
    }

    private List<Line> run(Suite.Row row, Bench bench) {
        long start = System.nanoTime();
        progress.println("Running " + row.name());
        List<Line> lines;
        try {
            lines = row.run().apply(bench);
        } catch (RuntimeException e) {
            e.printStackTrace(progress);
            failures.add(row.name());
            lines = List.of(new Line(row.name()).sarissa(e).target("runs", false));
        } finally {
            bench.endRow();
        }
        progress.print(Report.table(lines));
        progress.println(row.name() + " took " + Text.seconds(Stopwatch.secondsSince(start)));
        return lines;
    }

    /** The rows that have thrown. A missed target is not among them. */
    public List<String> failures() {
        return List.copyOf(failures);
    }
}
