package dev.sarissa.bench;

import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.fixture.UnsyncedStore;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Cost;
import dev.sarissa.bench.harness.Disk;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.bench.harness.Suite;
import dev.sarissa.bench.harness.Text;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A million fragments with a file in each of many column manifests. A thousand columns make a billion files. */
final class WideTable {
    static final Suite SUITE = new Suite("width", 2L << 30, List.of(new Suite.Row("billion", WideTable::run)));

    private static final int HEAP_MIB = 1024;
    private static final int DISK_BYTES_PER_FILE = 40;

    /** The first two columns are left empty, one for each order of backfill. */
    private static final int EMPTY = 2;

    private static final int ROUNDS = 4;

    private WideTable() {}

    private record Built(String location, double seconds, long bytes, int height, int columnHeight)
            implements Serializable {}

    private record Commit(Cost cost, double cpuSeconds) implements Serializable {}

    private static List<Line> run(Bench bench) {
        int fragments = Commits.large(bench);
        int columns = bench.columns();
        long files = (long) fragments * (columns + 1);
        bench.requireDisk(files * DISK_BYTES_PER_FILE);
        Built one = build(bench, fragments, 1);
        Built two = build(bench, fragments, 2);
        Built wide = build(bench, fragments, columns);
        List<Line> lines = new ArrayList<>();
        lines.add(Commits.line(
                        fragments,
                        "build %s column manifests, for %s data files"
                                .formatted(Text.number(columns), Text.number((double) files)))
                .sarissa("%s, %s; %s a file; height %d, and %d in a manifest"
                        .formatted(
                                Text.seconds(wide.seconds()),
                                Text.bytes((double) wide.bytes()),
                                Text.bytes((double) wide.bytes() / files),
                                wide.height(),
                                wide.columnHeight()))
                .target("1 GiB heap", true));
        lines.add(open(bench, one.location(), wide.location(), fragments));
        lines.addAll(plan(bench, two.location(), wide.location(), fragments, columns));
        for (Workload workload : Workload.values()) {
            lines.add(commit(bench, workload, one.location(), wide.location()));
        }
        return lines;
    }

    /** Streams each manifest into a commit of its own, on every core, with no cache and no syncs. */
    private static Built build(Bench bench, int fragments, int columns) {
        String location = bench.scratch();
        TableOptions options = bench.tableOptions();
        return bench.prepare(HEAP_MIB, () -> {
            long start = System.nanoTime();
            try (Session session =
                    UnsyncedStore.session(SessionOptions.defaults().withCacheBytes(1 << 20))) {
                Table table = Synthetic.create(session, location, options, fragments, EMPTY + columns);
                // Timed steps show the harness that a long build has not hung.
                Stopwatch steps = new Stopwatch();
                IntStream.rangeClosed(EMPTY + 1, EMPTY + columns)
                        .parallel()
                        .forEach(column -> steps.run(
                                () -> Synthetic.fillRandom(table, column, () -> LongStream.range(0, fragments))));
                double seconds = Stopwatch.secondsSince(start);
                Snapshot latest = table.latest();
                Check.equal(
                        "Full columns",
                        latest.columns().stream()
                                .filter(column -> column.patches() == fragments)
                                .count(),
                        columns);
                int columnHeight =
                        latest.columnTree(Synthetic.column(EMPTY + columns)).height();
                return new Built(location, seconds, Disk.size(location), Synthetic.height(table), columnHeight);
            }
        });
    }

    private static Line open(Bench bench, String one, String wide, int fragments) {
        int samples = bench.scaled(500, 3);
        List<ScanPlanning.Plan> opens = bench.measure(
                256,
                () -> Stream.of(wide, one, wide)
                        .map(location -> ScanPlanning.cold(
                                location,
                                samples,
                                (latest, run) ->
                                        Check.equal("Rows", latest.rowCount(), (long) fragments * Synthetic.ROWS)))
                        .toList());
        return new Line("open it and count, in a new session")
                .sarissa(opens.get(2))
                .ratio("the one-column table takes " + opens.get(1));
    }

    private static List<Line> plan(Bench bench, String two, String wide, int fragments, int columns) {
        String first = Synthetic.column(EMPTY + 1);
        List<List<ScanPlanning.Plan>> plans = bench.measure(
                256,
                () -> List.of(
                        plans(two, fragments, first, Synthetic.column(EMPTY + 2)),
                        plans(wide, fragments, first, Synthetic.column(EMPTY + columns))));
        return List.of(
                compare(
                        "plan all rows of 2 of its columns",
                        plans.get(1).get(0),
                        plans.get(0).get(0)),
                compare(
                        "the same for `id = x`",
                        plans.get(1).get(1),
                        plans.get(0).get(1)));
    }

    private static List<ScanPlanning.Plan> plans(String location, int fragments, String... columns) {
        return List.of(
                ScanPlanning.planAll(location, fragments, columns),
                ScanPlanning.planPoint(location, "id", fragments, 20, columns));
    }

    private static Line compare(String work, ScanPlanning.Plan wide, ScanPlanning.Plan narrow) {
        double ratio = (double) wide.bytes() / narrow.bytes();
        return new Line(work)
                .sarissa(wide)
                .ratio("%s the bytes for a table of just those 2, which takes %d reads"
                        .formatted(Text.times(ratio), narrow.reads()))
                .target("≤ 1.5× the bytes", ratio <= 1.5);
    }

    private static Line commit(Bench bench, Workload workload, String one, String wide) {
        int commits = Math.min(500, Commits.large(bench) / (2 * Workload.BATCH * (ROUNDS + 1)));
        int column = workload == Workload.SCATTERED ? 2 : 1;
        List<Commit> costs = bench.measure(HEAP_MIB, () -> inTurns(workload, one, wide, column, commits));
        Cost narrow = costs.get(0).cost();
        Cost cost = costs.get(1).cost();
        double time = cost.seconds() / narrow.seconds();
        double bytes = cost.bytes() / narrow.bytes();
        return new Line("commit to it, %s, mean of %s".formatted(workload.label(), Text.number(ROUNDS * commits)))
                .sarissa(cost)
                .ratio("%s the bytes, %s the time and %s the CPU time of the one-column table's %s"
                        .formatted(
                                Text.times(bytes),
                                Text.times(time),
                                Text.times(
                                        costs.get(1).cpuSeconds() / costs.get(0).cpuSeconds()),
                                narrow))
                .target("≤ 3× the bytes", bytes <= 3)
                .target("≤ 3× the time", time <= 3);
    }

    /** The tables take turns, after a round that warms up, so that neither has the warmer JVM or the quieter disk. */
    private static List<Commit> inTurns(Workload workload, String one, String wide, int column, int commits) {
        try (Session first = Session.create();
                Session second = Session.create()) {
            List<CommitSeries> both = List.of(
                    new CommitSeries(workload, first, one, column), new CommitSeries(workload, second, wide, column));
            both.forEach(series -> series.run(commits));
            List<List<CommitSeries.Stretch>> stretches = List.of(new ArrayList<>(), new ArrayList<>());
            for (int turn = 0; turn < 2 * ROUNDS; turn++) {
                stretches.get(turn % 2).add(both.get(turn % 2).run(commits));
            }
            both.forEach(CommitSeries::check);
            return stretches.stream()
                    .map(CommitSeries.Stretch::sum)
                    .map(sum -> new Commit(sum.cost(), sum.cpuSeconds()))
                    .toList();
        }
    }
}
