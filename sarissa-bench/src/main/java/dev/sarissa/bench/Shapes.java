package dev.sarissa.bench;

import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.fixture.UnsyncedStore;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Disk;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Suite;
import dev.sarissa.bench.harness.Text;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;

/** What small commits and plans cost for several shapes of tree. Time is CPU time, so nothing is synced. */
final class Shapes {
    static final Suite SUITE = new Suite("shapes", 3L << 30, List.of(new Suite.Row("sweep", Shapes::sweep)));

    private static final List<Shape> SHAPES = List.of(
            new Shape(16, 16),
            new Shape(32, 16),
            new Shape(32, 32),
            new Shape(64, 8),
            new Shape(64, 16),
            new Shape(64, 32),
            new Shape(64, 64),
            new Shape(256, 16),
            new Shape(1024, 16),
            new Shape(10 << 10, 16));

    /** Ends a stretch of the large nodes' slow commits, whose trees have few buffers to fill. */
    private static final double CPU_SECONDS_MAX = 8;

    /** Holds the whole table, which makes the thousands of commits that a mean of bytes needs affordable. */
    private static final long CACHE_BYTES = 640L << 20;

    private static final int UNCACHED_COMMITS = 20;

    private Shapes() {}

    private record Shape(int kib, int children) {}

    private static List<Line> sweep(Bench bench) {
        TableOptions base = bench.tableOptions();
        int fragments = Commits.large(bench);
        int commits = bench.scaled(2000, 5);
        String location = bench.scratch();
        return bench.measure(2048, () -> {
            measure(location, base, Math.max(fragments / 10, 1000), commits / 2);
            return SHAPES.stream()
                    .map(shape -> measure(
                            location,
                            base.withMaxNodeBytes(shape.kib() << 10).withMaxChildrenPerNode(shape.children()),
                            fragments,
                            commits))
                    .toList();
        });
    }

    /** Both columns start half full, so that a commit costs what it does in the middle of a backfill. */
    private static Line measure(String location, TableOptions options, int fragments, int commits) {
        Line line =
                new Line("%s, %d children".formatted(Text.bytes(options.maxNodeBytes()), options.maxChildrenPerNode()));
        try (Session session = UnsyncedStore.session()) {
            Table table = Synthetic.create(session, location, options, fragments, 10);
            int half = fragments / 2;
            Synthetic.fillRandom(table, 1, () -> LongStream.range(0, half));
            Synthetic.fillRandom(table, 2, () -> LongStream.range(0, half).map(i -> 2 * i));
            line.figure("Height", Synthetic.height(table));
        }
        commit(line, Workload.ADJACENT, location, 1, commits);
        commit(line, Workload.SCATTERED, location, 2, commits);
        line.figure(
                        "Plan `id = x`",
                        ScanPlanning.planPoint(location, "id", fragments, 5, "c2")
                                .requests())
                .figure(
                        "Plan all",
                        ScanPlanning.planAll(location, fragments, "c2").requests());
        commit(line, Workload.APPEND, location, 1, commits);
        Disk.delete(Path.of(location));
        return line;
    }

    /** A bulk load leaves the buffers empty, which makes commits cheap until a first stretch has filled them. */
    private static void commit(Line line, Workload workload, String location, int column, int commits) {
        try (Session session = UnsyncedStore.session(SessionOptions.defaults().withCacheBytes(CACHE_BYTES));
                Session cold = UnsyncedStore.session()) {
            CommitSeries series = new CommitSeries(workload, session, location, column);
            series.plan(2 * commits + UNCACHED_COMMITS);
            series.run(commits, CPU_SECONDS_MAX);
            CommitSeries.Stretch stretch = series.run(commits, CPU_SECONDS_MAX);
            double count = stretch.clock().count();
            line.figure(
                    "Commit, " + workload.label(),
                    "%s in %s puts, %s%s"
                            .formatted(
                                    Text.bytes(stretch.cost().bytes()),
                                    Text.number(stretch.puts() / count),
                                    Text.seconds(stretch.cpuSeconds() / count),
                                    count < commits ? " (%s commits)".formatted(Text.number(count)) : ""));
            if (workload == Workload.SCATTERED) {
                series = series.moveTo(cold);
                CommitSeries.Stretch first = series.run(UNCACHED_COMMITS, CPU_SECONDS_MAX);
                double made = first.clock().count();
                line.figure(
                        "The same, uncached",
                        "%s reads, %s"
                                .formatted(Text.number(first.reads() / made), Text.seconds(first.cpuSeconds() / made)));
            }
            series.check();
        }
    }
}
