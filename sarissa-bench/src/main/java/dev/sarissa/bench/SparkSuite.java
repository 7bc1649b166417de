package dev.sarissa.bench;

import dev.sarissa.IndexType;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Measured;
import dev.sarissa.bench.harness.Suite;
import dev.sarissa.bench.harness.Text;
import java.util.List;
import java.util.stream.IntStream;

/** The Spark connector, in local mode on the bundle jar. Only the JVMs that this suite starts have Spark. */
final class SparkSuite {
    static final Suite SUITE = new Suite(
            "spark",
            2L << 30,
            List.of(
                    new Suite.Row("spark-tasks", SparkSuite::tasks),
                    new Suite.Row("spark-plan", SparkSuite::plan),
                    new Suite.Row("spark-compaction", SparkSuite::compaction),
                    new Suite.Row("spark-scan", SparkSuite::scan)));

    private static final int COMPACTED_ROWS = 10_000;

    private SparkSuite() {}

    private static List<Line> tasks(Bench bench) {
        int rows = bench.scaled(1_000_000, 10_000);
        List<Double> figures = SparkJvm.run(bench, 1024, "tasks", bench.scratch(), rows);
        List<Long> counts = figures.stream().map(Double::longValue).toList();
        return List.of(
                new Line("write tasks asked for: 1, 7, 64")
                        .sarissa("%d, %d, %d".formatted(counts.get(0), counts.get(1), counts.get(2)))
                        .target("exactly that many", counts.subList(0, 3).equals(List.of(1L, 7L, 64L))),
                new Line("metadata reads by tasks in a scan, an append, an update, a backfill and a compaction")
                        .sarissa(counts.get(3))
                        .target("none", counts.get(3) == 0));
    }

    private static List<Line> plan(Bench bench) {
        int fragments = bench.scaled(1_000_000, 200);
        List<Double> figures = SparkJvm.run(
                bench,
                1024,
                "plan",
                Commits.scratchTable(bench, fragments, Synthetic.ROWS, IndexType.ZONE_MAP),
                fragments);
        double ratio = figures.get(0) / figures.get(1);
        return List.of(
                Commits.line(fragments, "plan the splits of all rows, in a new session (no data files)")
                        .sarissa(
                                "%s for %s splits".formatted(Text.seconds(figures.get(0)), Text.number(figures.get(2))))
                        .target("≤ 5 s in a 1 GiB driver", figures.get(0) <= 5),
                new Line("the same for `id = x` on a sorted column with zone maps, Spark's own planning included")
                        .sarissa(Text.seconds(figures.get(1)))
                        .ratio(Text.times(ratio) + " as fast")
                        .target("≥ 20× as fast", ratio >= 20));
    }

    private static List<Line> compaction(Bench bench) {
        int fragments = bench.scaled(100_000, 200);
        List<Double> figures = SparkJvm.run(
                bench, 512, "compaction", Commits.scratchTable(bench, fragments, COMPACTED_ROWS), fragments);
        return List.of(Commits.line(
                        fragments,
                        "plan, run and commit a compaction of %s rows, whose tasks write row maps but no data"
                                .formatted(Text.number((double) fragments * COMPACTED_ROWS)))
                .sarissa(Text.seconds(figures.get(0)))
                .target("512 MiB heap", true));
    }

    private static List<Line> scan(Bench bench) {
        int rows = bench.scaled(20_000_000, 10_000);
        List<Double> seconds = SparkJvm.run(bench, 2048, "scan", bench.scratch(), rows);
        List<String> work = List.of(
                "scan %s rows, and sum three numeric columns".formatted(Text.number((double) rows)),
                "the same rows grouped by a string",
                "the same with a 1% filter");
        return IntStream.range(0, work.size())
                .mapToObj(i -> new Line(work.get(i))
                        .sarissa(Text.seconds(seconds.get(2 * i)))
                        .ratio("Parquet takes " + Text.seconds(seconds.get(2 * i + 1)))
                        .speed("Parquet", new Measured<>(seconds.get(2 * i + 1), "", 0), seconds.get(2 * i), 1))
                .toList();
    }
}
