package dev.sarissa.bench;

import dev.sarissa.IoStats;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.bench.fixture.IcebergTable;
import dev.sarissa.bench.fixture.LanceTable;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.BenchProbe;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Cost;
import dev.sarissa.bench.harness.Disk;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Measured;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.bench.harness.Text;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.expressions.Expressions;

/** The time and bytes of one writer's small commits. */
final class SmallCommits {
    private static final int HEAP_MIB = 1024;
    private static final int KIB = 1024;

    private SmallCommits() {}

    static List<Line> adjacent(Bench bench) {
        Cost cost = large(bench, Workload.ADJACENT);
        Measured<Cost> lance = lance(bench, Workload.ADJACENT, Commits.large(bench));
        Measured<Cost> iceberg = iceberg(bench, Workload.ADJACENT, Commits.large(bench));
        return List.of(
                line(bench, "stage and publish a column for 10 adjacent fragments", cost, 16)
                        .lance(lance)
                        .iceberg(iceberg)
                        .speed("Lance", lance.map(Cost::seconds), cost.seconds(), 100)
                        .speed("Iceberg", iceberg.map(Cost::seconds), cost.seconds()),
                growth(bench, Workload.ADJACENT, cost));
    }

    static List<Line> scattered(Bench bench) {
        Cost cost = large(bench, Workload.SCATTERED);
        Measured<Cost> iceberg = iceberg(bench, Workload.SCATTERED, Commits.large(bench));
        return List.of(line(bench, "stage and publish a column for 10 scattered fragments", cost, 32)
                .iceberg(iceberg)
                .speed("Iceberg", iceberg.map(Cost::seconds), cost.seconds()));
    }

    static List<Line> append(Bench bench) {
        Cost cost = large(bench, Workload.APPEND);
        Measured<Cost> lance = lance(bench, Workload.APPEND, Commits.large(bench));
        Measured<Cost> iceberg = iceberg(bench, Workload.APPEND, Commits.large(bench));
        return List.of(
                line(bench, "append one fragment", cost, 12)
                        .lance(lance)
                        .iceberg(iceberg)
                        .speed("Lance", lance.map(Cost::seconds), cost.seconds())
                        .speed("Iceberg", iceberg.map(Cost::seconds), cost.seconds(), 3),
                growth(bench, Workload.APPEND, cost));
    }

    private static Line line(Bench bench, String work, Cost cost, int kibMax) {
        return Commits.line(Commits.large(bench), work + ", mean of " + Text.number(commits(bench)))
                .sarissa(cost)
                .target("≤ " + kibMax + " KiB", cost.bytes() <= kibMax * KIB);
    }

    static int commits(Bench bench) {
        return bench.scaled(20_000, 20);
    }

    private static Cost large(Bench bench, Workload workload) {
        return sarissa(bench, workload, Commits.large(bench));
    }

    private static Line growth(Bench bench, Workload workload, Cost large) {
        int fragments = Commits.small(bench);
        Cost small = sarissa(bench, workload, fragments);
        double time = large.seconds() / small.seconds();
        double bytes = large.bytes() / small.bytes();
        return new Line("the same on " + Text.number(fragments) + " fragments")
                .sarissa(small)
                .ratio("the large table takes %s the time and %s the bytes"
                        .formatted(Text.times(time), Text.times(bytes)))
                .target("≤ 2× the time", time <= 2)
                .target("≤ 2× the bytes", bytes <= 2);
    }

    /** The mean on a table of some size, which a run measures once. A whole backfill starts with the same commits. */
    static Cost sarissa(Bench bench, Workload workload, int fragments) {
        return bench.shared(
                "commits %s %d".formatted(workload, fragments),
                unused -> ColumnFill.start(bench, workload, fragments)
                        .orElseGet(() -> measure(bench, workload, fragments)));
    }

    /** A column of a small table is soon full, so that run is repeated on new copies. */
    private static Cost measure(Bench bench, Workload workload, int fragments) {
        int commits =
                workload == Workload.APPEND ? commits(bench) : Math.min(commits(bench), fragments / Workload.BATCH);
        List<String> tables = Commits.copies(bench, fragments, Math.max(1, commits(bench) / 4 / commits));
        return measureWarm(bench, workload, () -> mean(workload, tables, commits));
    }

    /** Runs a probe in a JVM that has made such commits to two small tables. */
    static <T> T measureWarm(Bench bench, Workload workload, BenchProbe<T> probe) {
        int small = Commits.small(bench);
        List<String> warmUps = Commits.copies(bench, small, 2);
        return bench.measure(HEAP_MIB, () -> {
            mean(workload, warmUps, small / Workload.BATCH);
            return probe.run();
        });
    }

    private static Cost mean(Workload workload, List<String> tables, int commits) {
        return Cost.mean(tables.stream()
                .map(location -> workload.run(location, 1, commits))
                .toList());
    }

    static Measured<Cost> lance(Bench bench, Workload workload, int fragments) {
        return bench.shared(
                "lance commits %s %d".formatted(workload, fragments),
                unused -> LanceTable.shared(bench, fragments).then(shared -> {
                    String location = Disk.link(shared, bench.scratch());
                    return bench.peer(60, () -> {
                        lance(LanceTable.tiny(), workload, 50);
                        return lance(location, workload, 3);
                    });
                }));
    }

    private static Cost lance(String location, Workload workload, int commits) {
        long size = Disk.size(location);
        Stopwatch clock = new Stopwatch();
        try (LanceTable table = new LanceTable(location)) {
            long rows = table.dataset().countRows();
            for (long i = 0; i < commits; i++) {
                LongStream ids = LongStream.range(i * Workload.BATCH, (i + 1) * Workload.BATCH);
                clock.run(() ->
                        table.commit(workload == Workload.APPEND ? LanceTable.append() : LanceTable.backfill(1, ids)));
            }
            if (workload == Workload.APPEND) {
                Check.equal("Rows", table.dataset().countRows(), rows + (long) commits * Synthetic.ROWS);
            } else {
                int last = commits * Workload.BATCH - 1;
                Check.equal(
                        "Files",
                        table.dataset().getFragment(last).metadata().getFiles().size(),
                        2);
            }
        }
        return Cost.median(clock, Disk.size(location) - size);
    }

    static Measured<Cost> iceberg(Bench bench, Workload workload, int files) {
        int commits = workload == Workload.APPEND ? 25 : 3;
        return bench.shared(
                "iceberg commits %s %d".formatted(workload, files),
                unused -> IcebergTable.shared(bench, files)
                        .then(made -> bench.peer(60, () -> {
                            iceberg(IcebergTable.tiny(), workload, 50);
                            return iceberg(made, workload, commits);
                        })));
    }

    /** The first commit is left out, since a first rewrite also merges the manifests of the load. */
    private static Cost iceberg(IcebergTable.Made made, Workload workload, int commits) throws IOException {
        try (IcebergTable catalog = new IcebergTable(made)) {
            org.apache.iceberg.Table table = catalog.load();
            icebergCommit(table, made.files(), workload, 0).run();
            long size = Disk.size(made.warehouse());
            Stopwatch clock = new Stopwatch();
            for (int i = 1; i <= commits; i++) {
                clock.run(icebergCommit(table, made.files(), workload, i));
            }
            long files = made.files() + (workload == Workload.APPEND ? commits + 1L : 0);
            Check.equal("Rows", IcebergTable.rowCount(catalog.load()), files * Synthetic.ROWS);
            return Cost.median(clock, Disk.size(made.warehouse()) - size);
        }
    }

    /** Iceberg has no column files, so it replaces ten data files. Finding them is off the clock. */
    private static Runnable icebergCommit(org.apache.iceberg.Table table, long files, Workload workload, long number) {
        if (workload == Workload.APPEND) {
            return () -> table.newFastAppend()
                    .appendFile(IcebergTable.file(table, files + number))
                    .commit();
        }
        RewriteFiles rewrite =
                table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
        List<Long> ids = new ArrayList<>();
        for (int i = 0; i < Workload.BATCH; i++) {
            long index =
                    workload == Workload.ADJACENT ? number * Workload.BATCH + i : number + i * (files / Workload.BATCH);
            rewrite.addFile(IcebergTable.file(table, index));
            ids.add(index * Synthetic.ROWS);
        }
        Check.equal(
                "Files found",
                IcebergTable.plan(table, Expressions.in("id", ids), rewrite::deleteFile),
                Workload.BATCH);
        return rewrite::commit;
    }

    private record Added(Cost cost, long writes) implements Serializable {}

    static List<Line> addColumn(Bench bench) {
        int fragments = Commits.large(bench);
        String tiny = Commits.copy(bench, Commits.small(bench));
        String location = Commits.copy(bench, fragments);
        Added sarissa = bench.measure(HEAP_MIB, () -> {
            addColumns(tiny, 50);
            return addColumns(location, 3);
        });
        Measured<Cost> lance = LanceTable.shared(bench, fragments).then(shared -> {
            String copy = Disk.link(shared, bench.scratch());
            return bench.peer(60, () -> {
                addLanceColumns(LanceTable.tiny(), 50);
                return addLanceColumns(copy, 3);
            });
        });
        return List.of(Commits.line(fragments, "add a column")
                .lance(lance)
                .sarissa(sarissa.cost() + ", objects written: " + sarissa.writes())
                .speed("Lance", lance.map(Cost::seconds), sarissa.cost().seconds())
                .target("one root", sarissa.writes() == 1));
    }

    private static Added addColumns(String location, int count) {
        try (Session session = Session.create()) {
            Table table = session.open(location);
            int columns = table.latest().columns().size();
            Stopwatch clock = new Stopwatch();
            long writes = 0;
            while (clock.count() < count) {
                IoStats before = session.io();
                clock.time(() -> table.addColumn(Synthetic.intField("new" + clock.count())));
                writes = Math.max(writes, session.io().since(before).writes());
            }
            Check.equal("Columns", table.latest().columns().size(), (long) columns + count);
            return new Added(Cost.median(clock, session.io().bytesWritten()), writes);
        }
    }

    private static Cost addLanceColumns(String location, int count) {
        long size = Disk.size(location);
        try (LanceTable table = new LanceTable(location)) {
            int columns = table.dataset().getSchema().getFields().size();
            Stopwatch clock = new Stopwatch();
            while (clock.count() < count) {
                clock.run(() -> table.dataset().addColumns(List.of(Synthetic.intField("new" + clock.count()))));
            }
            Check.equal("Columns", table.dataset().getSchema().getFields().size(), (long) columns + count);
            return Cost.median(clock, Disk.size(location) - size);
        }
    }
}
