package dev.sarissa.bench;

import static java.util.Objects.requireNonNull;

import dev.sarissa.Compaction;
import dev.sarissa.CompactionOptions;
import dev.sarissa.CompactionReport;
import dev.sarissa.IoStats;
import dev.sarissa.RowMap;
import dev.sarissa.Session;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Cost;
import dev.sarissa.bench.harness.Disk;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.ProbeJvm;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.bench.harness.Text;
import dev.sarissa.internal.metadata.model.Fragment;
import java.io.File;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Committing large compactions, whose tasks write row maps but no data. */
final class CompactionCommits {
    private static final int ROWS = 10_000;
    private static final int RIVALS = 8;

    private CompactionCommits() {}

    private static List<Compaction.Result> execute(Table table, Compaction compaction) {
        return compaction.plan().map(task -> Synthetic.result(table, task)).toList();
    }

    static List<Line> billionRows(Bench bench) {
        int fragments = bench.scaled(100_000, 200);
        String location = bench.scratch();
        TableOptions options = bench.tableOptions();
        Cost cost = bench.measure(256, () -> {
            try (Session session = Session.create()) {
                Table table = session.createTable(location, Synthetic.schema(1), options);
                Synthetic.load(table, fragments, ROWS, id -> Synthetic.idBounds(id, ROWS));
                return commitOverDeletes(session, table, fragments);
            }
        });
        return List.of(Commits.line(
                        fragments,
                        "commit a compaction of %s rows, with its row maps"
                                .formatted(Text.number((double) fragments * ROWS)))
                .sarissa(cost)
                .target("256 MiB heap", true));
    }

    /** Every fragment loses its first row before the plan, and its second between the plan and the commit. */
    private static Cost commitOverDeletes(Session session, Table table, int fragments) {
        long version = table.latest().version();
        table.delete(WideChanges.oneRowOfEach(table, 0));
        Compaction compaction = table.compaction(CompactionOptions.defaults());
        table.delete(WideChanges.oneRowOfEach(table, 1));
        IoStats before = session.io();
        Stopwatch clock = new Stopwatch();
        CompactionReport summary = clock.time(() -> compaction.commit(execute(table, compaction)));
        Cost cost = Cost.mean(clock, session.io().since(before).bytesWritten());
        Check.equal("Fragments removed", summary.fragmentsRemoved(), fragments);
        Check.equal("Rows", table.latest().rowCount(), (long) fragments * (ROWS - 2));
        RowMap map = table.rowMap(version);
        Check.equal("A deleted row", map.translate(Fragment.address(1, 1)), RowMap.DELETED);
        Check.equal("A moved row", map.translate(Fragment.address(1, 2)), Fragment.address(fragments, ROWS));
        return cost;
    }

    private record Landing(double seconds, long versionsMeanwhile) implements Serializable {}

    /** Half of the rivals append, and the others delete rows of the fragments that are being compacted. */
    static List<Line> rivals(Bench bench) {
        int fragments = bench.scaled(100_000, 200);
        int rivalCount = Math.min(RIVALS, bench.scaled(RIVALS * 10, 2));
        String location = Commits.scratchTable(bench, fragments, ROWS);
        File signals = Disk.makeDirectory(Path.of(bench.scratch())).toFile();
        List<ProbeJvm<Long>> rivals = IntStream.range(0, rivalCount)
                .mapToObj(number -> bench.start(256, () -> rival(location, fragments, number, signals)))
                .toList();
        Landing landing = bench.measure(512, () -> compactAmongRivals(location, fragments, rivalCount, signals));
        long rowsAdded =
                rivals.stream().mapToLong(rival -> rival.outcome().require()).sum();
        try (Session session = Session.create()) {
            Check.equal("Rows", session.open(location).latest().rowCount(), (long) fragments * ROWS + rowsAdded);
        }
        return List.of(Commits.line(
                        fragments,
                        "commit a compaction against %d processes that append and delete without pause"
                                .formatted(rivalCount))
                .sarissa("%s, while they made %s versions"
                        .formatted(Text.seconds(landing.seconds()), Text.number((double) landing.versionsMeanwhile())))
                .target("lands", true));
    }

    private static Landing compactAmongRivals(String location, int fragments, int rivals, File signals)
            throws IOException, InterruptedException {
        try (Session session = Session.create()) {
            Table table = session.open(location);
            long start = System.nanoTime();
            while (requireNonNull(signals.list()).length < rivals) {
                Check.that(Stopwatch.secondsSince(start) < 120, "The rivals did not start");
                Thread.sleep(20);
            }
            Compaction compaction =
                    table.compaction(CompactionOptions.defaults().withMaxSourceFragments(fragments));
            List<Compaction.Result> results = execute(table, compaction);
            long version = table.latest().version();
            Stopwatch clock = new Stopwatch();
            CompactionReport summary = clock.time(() -> compaction.commit(results));
            Files.createFile(signals.toPath().resolve("stop"));
            Check.equal("Fragments removed", summary.fragmentsRemoved(), fragments);
            return new Landing(clock.total(), summary.version() - version - 1);
        }
    }

    /** Commits until it is told to stop, and returns the rows that it added less those that it deleted. */
    private static long rival(String location, int fragments, int number, File signals) throws IOException {
        try (Session session = Session.create()) {
            Table table = session.open(location);
            Snapshot original = table.version(2);
            Random random = new Random(number);
            long rows = 0;
            for (int commits = 0; !new File(signals, "stop").exists(); commits++) {
                if (number % 2 == 0) {
                    rows += table.append(List.of(Synthetic.next(table, (long) fragments + commits)))
                            .rows();
                } else {
                    long address = Fragment.address(random.nextInt(fragments), random.nextInt(ROWS));
                    rows -= table.delete(original.scan().atAddresses(address)).rows();
                }
                if (commits == 10) {
                    Files.createFile(signals.toPath().resolve("started-" + number));
                }
            }
            return rows;
        }
    }
}
