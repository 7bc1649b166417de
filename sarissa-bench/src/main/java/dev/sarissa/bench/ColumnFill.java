package dev.sarissa.bench;

import dev.sarissa.Session;
import dev.sarissa.TreeReport;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Cost;
import dev.sarissa.bench.harness.Host;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Measured;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.bench.harness.Suite;
import dev.sarissa.bench.harness.Text;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** One job that fills a column of the large table to its end, ten fragments to a commit. */
final class ColumnFill {
    static final Suite SUITE = new Suite(
            "backfill",
            6L << 30,
            List.of(
                    new Suite.Row("backfill-adjacent", bench -> run(bench, Workload.ADJACENT)),
                    new Suite.Row("backfill-scattered", bench -> run(bench, Workload.SCATTERED))));

    private static final int TENTHS = 10;
    private static final double DRIFT_MAX = 1.25;

    private ColumnFill() {}

    private record Tenth(Cost cost, double cpuSeconds, long heapBytes) implements Serializable {}

    private record Whole(List<Tenth> tenths, long bytes, String latency, String tree) implements Serializable {}

    private static List<Line> run(Bench bench, Workload order) {
        int fragments = Commits.large(bench);
        int commits = TENTHS * commitsInTenth(fragments);
        Whole whole = whole(bench, order, fragments);
        Measured<Double> lance =
                SmallCommits.lance(bench, Workload.ADJACENT, fragments).map(cost -> cost.bytes() * commits);
        Line total = Commits.line(
                        fragments,
                        "fill a column in %s order, in %s commits".formatted(order.label(), Text.number(commits)))
                .lance(lance.map(bytes -> Text.bytes(bytes) + ", extrapolated from its first commits"))
                .sarissa(Text.bytes((double) whole.bytes()) + "; " + whole.latency());
        if (lance.value() != null) {
            total.ratio("Lance would write " + Text.times(lance.require() / whole.bytes()) + " the bytes");
        }
        List<Line> lines = new ArrayList<>(
                List.of(total, new Line("its manifest at the end").sarissa(whole.tree()), drift(whole.tenths())));
        for (int i = 0; i < TENTHS; i++) {
            Tenth tenth = whole.tenths().get(i);
            lines.add(new Line("%s, tenth %d".formatted(order.label(), i + 1))
                    .figure("Bytes a commit", Text.bytes(tenth.cost().bytes()))
                    .figure("Time", Text.seconds(tenth.cost().seconds()))
                    .figure("CPU time", Text.seconds(tenth.cpuSeconds()))
                    .figure("Live heap", Text.bytes((double) tenth.heapBytes())));
        }
        return lines;
    }

    /** The first tenth is left out: a compiler that is still at work would hide a rise in time. */
    private static Line drift(List<Tenth> tenths) {
        Line line = new Line("its last three tenths, against the second to the fourth");
        judge(line, "the bytes", tenths, tenth -> tenth.cost().bytes());
        judge(line, "the time", tenths, tenth -> tenth.cost().seconds());
        judge(line, "the heap", tenths, Tenth::heapBytes);
        return line;
    }

    private static void judge(Line line, String what, List<Tenth> tenths, ToDoubleFunction<Tenth> figure) {
        double ratio =
                tenths.subList(TENTHS - 3, TENTHS).stream().mapToDouble(figure).sum()
                        / tenths.subList(1, 4).stream().mapToDouble(figure).sum();
        line.ratio(Text.times(ratio) + " " + what)
                .target("≤ " + Text.times(DRIFT_MAX) + " " + what, ratio <= DRIFT_MAX);
    }

    /** The mean of the first fifth, if this run has made such a backfill. */
    static Optional<Cost> start(Bench bench, Workload order, int fragments) {
        if (!bench.hasShared(key(order, fragments))) {
            return Optional.empty();
        }
        return Optional.of(Cost.mean(whole(bench, order, fragments).tenths().stream()
                .limit(2)
                .map(Tenth::cost)
                .toList()));
    }

    private static String key(Workload order, int fragments) {
        return "backfill %s %d".formatted(order, fragments);
    }

    private static int commitsInTenth(int fragments) {
        return fragments / Workload.BATCH / TENTHS;
    }

    private static Whole whole(Bench bench, Workload order, int fragments) {
        return bench.shared(key(order, fragments), unused -> {
            String location = Commits.copy(bench, fragments);
            return SmallCommits.measureWarm(bench, order, () -> fill(order, location, fragments));
        });
    }

    private static Whole fill(Workload order, String location, int fragments) {
        try (Session session = Session.create()) {
            CommitSeries series = new CommitSeries(order, session, location, 1);
            int commits = commitsInTenth(fragments);
            List<CommitSeries.Stretch> stretches = new ArrayList<>();
            List<Tenth> tenths = new ArrayList<>();
            while (tenths.size() < TENTHS) {
                CommitSeries.Stretch stretch = series.run(commits);
                stretches.add(stretch);
                tenths.add(new Tenth(stretch.cost(), stretch.cpuSeconds() / commits, Host.liveHeapBytes()));
            }
            series.check();
            long filled = (long) TENTHS * commits * Workload.BATCH;
            Check.that(series.isJobOpen() == (filled < fragments), "The job did not end with its last fragment");
            TreeReport tree = series.table().latest().columnTree(Synthetic.column(1));
            Check.equal("Entries in the manifest", tree.entries(), filled);
            CommitSeries.Stretch all = CommitSeries.Stretch.sum(stretches);
            return new Whole(tenths, all.bytes(), latency(all.clock()), describe(tree));
        }
    }

    private static String latency(Stopwatch clock) {
        return "%s in all; median %s, p99 %s, worst %s"
                .formatted(
                        Text.seconds(clock.total()),
                        Text.seconds(clock.median()),
                        Text.seconds(clock.quantile(0.99)),
                        Text.seconds(clock.max()));
    }

    private static String describe(TreeReport tree) {
        return "height %d, flush depth %d; nodes from the top: %s"
                .formatted(
                        tree.height(),
                        tree.flushDepth(),
                        tree.levels().stream().map(ColumnFill::describe).collect(Collectors.joining(", ")));
    }

    private static String describe(TreeReport.Level level) {
        String largest = Text.bytes((double) level.maxNodeBytes());
        return level.nodes() == 1
                ? "1 of " + largest
                : "%s of %s to %s"
                        .formatted(
                                Text.number((double) level.nodes()),
                                Text.bytes((double) level.minNodeBytes()),
                                largest);
    }
}
