package dev.sarissa.bench;

import dev.sarissa.Session;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Disk;
import dev.sarissa.bench.harness.Host;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.bench.harness.Suite;
import dev.sarissa.bench.harness.Text;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;

/** The memory that {@code sarissa create} takes for a file, and for one of ten times the size. */
final class Loading {
    static final Suite SUITE = new Suite("files", 4L << 30, List.of(new Suite.Row("load", Loading::run)));

    private static final List<String> FORMATS = List.of("csv", "jsonl", "parquet", "arrow");

    private Loading() {}

    private record Run(double seconds, long residentBytes) {
        @Override
        public String toString() {
            return "%s, %s resident".formatted(Text.seconds(seconds), Text.bytes((double) residentBytes));
        }
    }

    private static List<Line> run(Bench bench) {
        int rows = bench.scaled(1_000_000, 100);
        sarissa("--version");
        Map<String, Run> small = loadEachFormat(bench, rows);
        Map<String, Run> large = loadEachFormat(bench, 10 * rows);
        List<Line> lines = new ArrayList<>();
        small.forEach((format, first) -> {
            Run second = large.getOrDefault(format, first);
            double growth = (double) second.residentBytes() / first.residentBytes();
            lines.add(new Line("`sarissa create` from %s: %s rows, and ten times as many"
                            .formatted(format, Text.number(rows)))
                    .sarissa(first + "; " + second)
                    .ratio(Text.times(growth) + " the memory")
                    .target("≤ 1.5× the memory", growth <= 1.5));
        });
        return lines;
    }

    /** The table that is made from CSV is the source of the other formats. */
    private static Map<String, Run> loadEachFormat(Bench bench, int rows) {
        Path directory = Disk.makeDirectory(Path.of(bench.scratch()));
        Map<String, Run> runs = new LinkedHashMap<>();
        for (String format : FORMATS) {
            Path file = directory.resolve("rows." + format);
            if (format.equals("csv")) {
                writeCsv(file, rows);
            } else {
                sarissa("scan", directory.resolve("csv").toString(), "--output", file.toString());
            }
            String table = directory.resolve(format).toString();
            runs.put(format, sarissa("create", table, file.toString()));
            try (Session session = Session.create()) {
                Check.equal("Rows", session.open(table).latest().rowCount(), rows);
            }
            Disk.delete(file);
        }
        Disk.delete(directory);
        return runs;
    }

    private static void writeCsv(Path file, int rows) {
        SplittableRandom random = new SplittableRandom(1);
        try (BufferedWriter out = Files.newBufferedWriter(file)) {
            out.write("id,day,score,text\n");
            for (int row = 0; row < rows; row++) {
                out.write(row + "," + LocalDate.ofEpochDay(random.nextInt(20_000)) + "," + random.nextInt(10_000) / 8.0
                        + ",some text " + Long.toHexString(random.nextLong()) + "\n");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The launcher replaces itself with the JVM, so its process is the one to watch. */
    private static Run sarissa(String... arguments) {
        List<String> command = new ArrayList<>(List.of(arguments));
        command.add(0, Host.HOME.resolve("sarissa").toString());
        try {
            long start = System.nanoTime();
            Process process = new ProcessBuilder(command)
                    .redirectOutput(Redirect.DISCARD)
                    .redirectError(Redirect.INHERIT)
                    .start();
            long peak = 0;
            while (!process.waitFor(20, TimeUnit.MILLISECONDS)) {
                peak = Math.max(peak, Host.peakBytes(process.pid()).orElse(0L));
            }
            Check.equal("Exit status", process.exitValue(), 0);
            return new Run(Stopwatch.secondsSince(start), peak);
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
