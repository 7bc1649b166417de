package dev.sarissa.bench;

import dev.sarissa.FragmentInfo;
import dev.sarissa.IoStats;
import dev.sarissa.Session;
import dev.sarissa.Snapshot;
import dev.sarissa.bench.fixture.IcebergTable;
import dev.sarissa.bench.fixture.LanceTable;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Cost;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Measured;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.bench.harness.Text;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.function.Supplier;
import org.apache.iceberg.expressions.Expressions;

/** Reading a table's metadata with nothing cached, in a JVM that has done the same to a tiny table. */
final class Opening {
    private static final int TINY = 1000;
    private static final int WARM_UPS = 200;

    private Opening() {}

    private record Read(double seconds, long reads, long lists) implements Serializable {}

    static List<Line> open(Bench bench) {
        int fragments = Commits.large(bench);
        Read sarissa = sarissa(bench, fragments, Snapshot::rowCount);
        Measured<Cost> lance =
                lance(bench, fragments, 3, table -> table.dataset().countRows());
        Measured<Cost> iceberg = iceberg(bench, fragments, table -> IcebergTable.rowCount(table.load()));
        return List.of(Commits.line(fragments, "open and count in a new session")
                .lance(lance)
                .iceberg(iceberg)
                .sarissa("%s, %d reads and %d listings"
                        .formatted(Text.seconds(sarissa.seconds()), sarissa.reads(), sarissa.lists()))
                .target("≤ 3 object reads", sarissa.reads() <= 3)
                .speed("Lance", lance.map(Cost::seconds), sarissa.seconds(), 100)
                .speed("Iceberg", iceberg.map(Cost::seconds), sarissa.seconds()));
    }

    static List<Line> list(Bench bench) {
        int fragments = Commits.large(bench);
        Read sarissa = sarissa(
                bench,
                fragments,
                snapshot -> snapshot.fragments()
                        .mapToLong(FragmentInfo::physicalRows)
                        .sum());
        Measured<Cost> lance = lanceListing(bench, fragments);
        Measured<Cost> iceberg = iceberg(bench, fragments, table -> {
            long[] rows = {0};
            IcebergTable.plan(table.load(), Expressions.alwaysTrue(), file -> rows[0] += file.recordCount());
            return rows[0];
        });
        return List.of(Commits.line(fragments, "open and list every fragment")
                .lance(lance)
                .iceberg(iceberg)
                .sarissa(Text.seconds(sarissa.seconds()))
                .speed("Lance", lance.map(Cost::seconds), sarissa.seconds())
                .speed("Iceberg", iceberg.map(Cost::seconds), sarissa.seconds(), 3)
                .target("256 MiB heap", true));
    }

    static Measured<Cost> lanceListing(Bench bench, int fragments) {
        return lance(
                bench,
                fragments,
                1,
                table -> table.dataset().getFragments().stream()
                        .mapToLong(fragment -> fragment.metadata().getPhysicalRows())
                        .sum());
    }

    /** Counts a table's rows in some way. */
    private interface Count<T> extends Serializable {
        long rows(T table);
    }

    private static Read sarissa(Bench bench, int fragments, Count<Snapshot> count) {
        String tiny = Commits.table(bench, TINY);
        String location = Commits.table(bench, fragments);
        int warmUps = bench.scaled(WARM_UPS, 1);
        return bench.measure(256, () -> {
            sarissa(tiny, TINY, warmUps, count);
            return sarissa(location, fragments, 5, count);
        });
    }

    private static Read sarissa(String location, int fragments, int samples, Count<Snapshot> count) {
        Stopwatch clock = new Stopwatch();
        Supplier<IoStats> read = () -> {
            try (Session session = Session.create()) {
                checkRows(count.rows(session.open(location).latest()), fragments);
                return session.io();
            }
        };
        IoStats io = clock.time(read);
        while (clock.count() < samples) {
            io = clock.time(read);
        }
        return new Read(clock.median(), io.reads(), io.lists());
    }

    private static Measured<Cost> lance(Bench bench, int fragments, int samples, Count<LanceTable> count) {
        return LanceTable.shared(bench, fragments)
                .then(location -> bench.peer(60, () -> {
                    lance(LanceTable.tiny(), TINY, WARM_UPS, count);
                    return lance(location, fragments, samples, count);
                }));
    }

    private static Cost lance(String location, int fragments, int samples, Count<LanceTable> count) {
        Stopwatch clock = new Stopwatch();
        while (clock.count() < samples) {
            clock.time(() -> {
                        LanceTable table = new LanceTable(location);
                        checkRows(count.rows(table), fragments);
                        return table;
                    })
                    .close();
        }
        return Cost.median(clock, 0);
    }

    private static Measured<Cost> iceberg(Bench bench, int files, Count<IcebergTable> count) {
        return IcebergTable.shared(bench, files)
                .then(made -> bench.peer(60, () -> {
                    iceberg(IcebergTable.tiny(), WARM_UPS, count);
                    return iceberg(made, 5, count);
                }));
    }

    private static Cost iceberg(IcebergTable.Made made, int samples, Count<IcebergTable> count) throws IOException {
        Stopwatch clock = new Stopwatch();
        try (IcebergTable table = new IcebergTable(made)) {
            while (clock.count() < samples) {
                checkRows(clock.time(() -> count.rows(table)), made.files());
            }
        }
        return Cost.median(clock, 0);
    }

    private static void checkRows(long rows, int fragments) {
        Check.equal("Rows", rows, (long) fragments * Synthetic.ROWS);
    }
}
