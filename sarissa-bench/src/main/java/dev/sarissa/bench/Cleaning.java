package dev.sarissa.bench;

import dev.sarissa.CleanupReport;
import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.bench.fixture.ReadCounter;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.fixture.UnsyncedStore;
import dev.sarissa.bench.fixture.WrappedStores;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.bench.harness.Text;
import dev.sarissa.internal.metadata.model.Fragment;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;

/** Cleanup of a large table with a long history. */
final class Cleaning {
    private Cleaning() {}

    private record Run(double seconds, long versionsRemoved, long bytesFreed, int nodes, long reads)
            implements Serializable {
        @Override
        public String toString() {
            return "%s, frees %s, %s reads of %s nodes"
                    .formatted(
                            Text.seconds(seconds),
                            Text.bytes((double) bytesFreed),
                            Text.number((double) reads),
                            Text.number(nodes));
        }
    }

    static List<Line> run(Bench bench) {
        int fragments = Commits.large(bench);
        int versions = bench.scaled(100_000, 100);
        String location = Commits.copy(bench, fragments);
        long rows = bench.prepare(4096, () -> makeHistory(location, fragments, versions));
        Run keeping = bench.measure(512, () -> clean(location, Duration.ofDays(30), rows));
        Run expiring = bench.measure(512, () -> clean(location, Duration.ZERO, rows));
        Check.equal("Versions removed", keeping.versionsRemoved(), 0);
        Check.that(expiring.versionsRemoved() >= versions, "Only " + expiring.versionsRemoved() + " versions expired");
        return List.of(
                judge(Commits.line(fragments, "a cleanup that keeps " + Text.number(versions) + " versions"), keeping),
                judge(new Line("a cleanup that then expires them"), expiring));
    }

    private static Line judge(Line line, Run run) {
        return line.sarissa(run)
                .target("each node read once", run.reads() == run.nodes())
                .target("512 MiB heap", true);
    }

    /** Appends and deletes at random places, in turn. Returns the rows that are left. */
    private static long makeHistory(String location, int fragments, int versions) {
        try (Session session = UnsyncedStore.session()) {
            Table table = session.open(location);
            Snapshot original = table.latest();
            Random random = new Random(1);
            for (int i = 0; i < versions; i++) {
                if (i % 2 == 0) {
                    table.append(List.of(Synthetic.next(table, fragments + i / 2L)));
                } else {
                    table.delete(original.scan()
                            .atAddresses(Fragment.address(random.nextInt(fragments), i % Synthetic.ROWS)));
                }
            }
            Check.equal("New versions", table.latest().version() - original.version(), versions);
            return table.latest().rowCount();
        }
    }

    private static Run clean(String location, Duration age, long rows) {
        Map<String, Integer> reads = new ConcurrentHashMap<>();
        SessionOptions options = SessionOptions.defaults();
        Run run;
        try (Session session = WrappedStores.session(options, store -> new ReadCounter(store, reads))) {
            Table table = session.open(location);
            Stopwatch clock = new Stopwatch();
            CleanupReport report = clock.time(() -> table.cleanup(age));
            String nodes = Synthetic.context(table).storage().layout().objects();
            reads.keySet().removeIf(path -> !path.startsWith(nodes));
            long total = reads.values().stream().mapToLong(Integer::longValue).sum();
            run = new Run(clock.total(), report.versionsRemoved(), report.bytesFreed(), reads.size(), total);
        }
        try (Session session = Session.create()) {
            long left = session.open(location)
                    .latest()
                    .fragments()
                    .mapToLong(fragment -> fragment.physicalRows() - fragment.deletedRows())
                    .sum();
            Check.equal("Rows", left, rows);
        }
        return run;
    }
}
