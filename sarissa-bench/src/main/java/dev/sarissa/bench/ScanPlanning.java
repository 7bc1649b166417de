package dev.sarissa.bench;

import dev.sarissa.IoStats;
import dev.sarissa.Scan;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.bench.fixture.IcebergTable;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.fixture.UnsyncedStore;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Cost;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Measured;
import dev.sarissa.bench.harness.Text;
import dev.sarissa.internal.object.ObjectId;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.expressions.Expressions;

/** Planning scans in a new session, in a JVM that has done so before. */
final class ScanPlanning {
    private static final int COLUMNS = 300;

    private ScanPlanning() {}

    private record Plan(double seconds, long reads, long bytes) implements Serializable {
        @Override
        public String toString() {
            return "%s, %d reads, %s".formatted(Text.seconds(seconds), reads, Text.bytes((double) bytes));
        }
    }

    static List<Line> point(Bench bench) {
        int fragments = Commits.large(bench);
        String location = filled(bench, fragments, 2);
        int samples = bench.scaled(2000, 3);
        List<Plan> plans = bench.measure(
                256,
                () -> List.of(
                        planPoint(location, "id", fragments, samples, "id"),
                        planPoint(location, "c1", fragments, samples, "id")));
        Measured<Cost> iceberg = IcebergTable.shared(bench, fragments)
                .then(made -> bench.peer(Reads.PEER_LIMIT_SECONDS, () -> {
                    iceberg(IcebergTable.tiny(), 100);
                    return iceberg(made, 5);
                }));
        Plan born = plans.get(0);
        return List.of(
                Commits.line(fragments, "plan `id = x` on sorted data in a new session")
                        .iceberg(iceberg)
                        .sarissa(born)
                        .speed("Iceberg", iceberg.map(Cost::seconds), born.seconds(), 50)
                        .target("≤ 8 object reads", born.reads() <= 8),
                new Line("the same on a sorted column that was backfilled").sarissa(plans.get(1)));
    }

    static List<Line> wide(Bench bench) {
        int fragments = Commits.large(bench);
        String narrow = filled(bench, fragments, 2);
        String wide = filled(bench, fragments, COLUMNS);
        List<Plan> plans = bench.measure(
                256,
                () -> Stream.of(narrow, wide)
                        .flatMap(location -> Stream.of(
                                plan(location, 1, fragments, (scan, run) -> scan.select("c1", "c2")),
                                planPoint(location, "id", fragments, 20, "c1", "c2")))
                        .toList());
        return List.of(
                compare(
                        Commits.line(fragments, "plan all rows of 2 of %d backfilled columns".formatted(COLUMNS)),
                        plans.get(2),
                        plans.get(0)),
                compare(new Line("the same for `id = x`"), plans.get(3), plans.get(1)));
    }

    private static Line compare(Line line, Plan wide, Plan narrow) {
        double ratio = (double) wide.bytes() / narrow.bytes();
        return line.sarissa(wide)
                .ratio("%s the bytes for a table of just those 2, which takes %d reads"
                        .formatted(Text.times(ratio), narrow.reads()))
                .target("≤ 1.5× the bytes", ratio <= 1.5);
    }

    /** A synthetic table whose backfilled columns are complete, and sorted as its ids are. */
    private static String filled(Bench bench, int fragments, int columns) {
        TableOptions options = bench.tableOptions();
        return bench.shared(
                "filled " + columns,
                location -> bench.measure(Reads.HEAP_MIB, () -> {
                    try (Session session = UnsyncedStore.session()) {
                        Table table = Synthetic.create(session, location, options, fragments, columns);
                        for (int column = 1; column <= columns; column++) {
                            Supplier<ObjectId> ids = Synthetic.pastIds(column, System.currentTimeMillis(), fragments);
                            Synthetic.fill(
                                    table,
                                    Synthetic.column(column),
                                    fragments,
                                    id -> Synthetic.file(
                                            ids.get(),
                                            Synthetic.ROWS,
                                            List.of(Synthetic.idBounds(id, Synthetic.ROWS))));
                        }
                        return location;
                    }
                }));
    }

    private static Plan planPoint(String location, String column, int fragments, int samples, String... selected) {
        return plan(
                location,
                samples,
                1,
                (scan, run) -> scan.select(selected).where(column + " = " + point(run, fragments)));
    }

    private static long point(int run, int fragments) {
        return new SplittableRandom(run).nextLong((long) fragments * Synthetic.ROWS);
    }

    /** Gives the most reads of any run, and the mean of their bytes. */
    private static Plan plan(String location, int samples, long tasks, BiFunction<Scan, Integer, Scan> narrow) {
        List<IoStats> runs = new ArrayList<>();
        double seconds = Reads.median(samples, run -> {
            try (Session session = Session.create()) {
                Scan scan = narrow.apply(session.open(location).latest().scan(), run);
                Check.equal("Tasks", scan.tasks().count(), tasks);
                runs.add(session.io());
            }
        });
        return new Plan(
                seconds,
                runs.stream().mapToLong(IoStats::reads).max().orElseThrow(),
                runs.stream().mapToLong(IoStats::bytesRead).sum() / runs.size());
    }

    private static Cost iceberg(IcebergTable.Made made, int samples) throws IOException {
        try (IcebergTable table = new IcebergTable(made)) {
            return new Cost(
                    Reads.median(
                            samples,
                            run -> Check.equal(
                                    "Files",
                                    IcebergTable.plan(
                                            table.load(),
                                            Expressions.equal("id", point(run, made.files())),
                                            file -> {}),
                                    1)),
                    0);
        }
    }
}
