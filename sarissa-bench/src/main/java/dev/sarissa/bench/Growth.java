package dev.sarissa.bench;

import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Cost;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Measured;
import dev.sarissa.bench.harness.Suite;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** The cost of one small commit against the size of the table. */
final class Growth {
    static final Suite.Row ROW = new Suite.Row("growth", Growth::run);

    private Growth() {}

    private static List<Line> run(Bench bench) {
        SortedMap<Integer, Cost> lanceCosts = new TreeMap<>();
        SortedMap<Integer, Cost> icebergCosts = new TreeMap<>();
        SortedMap<Integer, Cost> costs = new TreeMap<>();
        List<Line> lines = new ArrayList<>();
        for (int fragments : IntStream.of(1000, 10_000, 100_000, 1_000_000)
                .map(size -> bench.scaled(size, 100))
                .distinct()
                .toArray()) {
            Cost cost = SmallCommits.sarissa(bench, Workload.ADJACENT, fragments);
            Measured<Cost> lance = SmallCommits.lance(bench, Workload.ADJACENT, fragments);
            Measured<Cost> iceberg = SmallCommits.iceberg(bench, Workload.ADJACENT, fragments);
            costs.put(fragments, cost);
            lanceCosts.compute(fragments, (size, none) -> lance.value());
            icebergCosts.compute(fragments, (size, none) -> iceberg.value());
            lines.add(Commits.line(fragments, "a column for 10 adjacent fragments")
                    .lance(lance)
                    .iceberg(iceberg)
                    .sarissa(cost)
                    .speed("Lance", lance.map(Cost::seconds), cost.seconds())
                    .speed("Iceberg", iceberg.map(Cost::seconds), cost.seconds()));
        }
        bench.chart()
                .ifPresent(file -> write(
                        file,
                        Chart.draw(List.of(
                                new Chart.Series("Sarissa", costs),
                                new Chart.Series("Lance", lanceCosts),
                                new Chart.Series("Iceberg", icebergCosts)))));
        return lines;
    }

    private static void write(Path file, String svg) {
        try {
            Files.writeString(file, svg);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
