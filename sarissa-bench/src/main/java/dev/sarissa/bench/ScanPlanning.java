package dev.sarissa.bench;

import dev.sarissa.IoStats;
import dev.sarissa.Scan;
import dev.sarissa.Session;
import dev.sarissa.Snapshot;
import dev.sarissa.bench.fixture.IcebergTable;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.fixture.UnsyncedStore;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Cost;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Measured;
import dev.sarissa.bench.harness.Text;
import dev.sarissa.internal.storage.object.ObjectId;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import org.apache.iceberg.expressions.Expressions;

/** Planning scans in a new session, in a JVM that has done so before. */
final class ScanPlanning {
    private ScanPlanning() {}

    /** The median time, the most reads of any run, and the mean of their bytes. */
    record Plan(double seconds, long reads, long bytes) implements Serializable {
        String requests() {
            return "%s reads, %s".formatted(Text.number((double) reads), Text.bytes((double) bytes));
        }

        @Override
        public String toString() {
            return Text.seconds(seconds) + ", " + requests();
        }
    }

    static List<Line> point(Bench bench) {
        int fragments = Commits.large(bench);
        String location = sorted(bench, fragments);
        int samples = bench.scaled(2000, 3);
        List<Plan> plans = bench.measure(
                256,
                () -> List.of(
                        planPoint(location, "id", fragments, samples, "id"),
                        planPoint(location, "c1", fragments, samples, "id")));
        Measured<Cost> iceberg = IcebergTable.shared(bench, fragments)
                .then(made -> bench.peer(ReadProbes.PEER_LIMIT_SECONDS, () -> {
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

    /** A synthetic table with a backfilled column that is complete, and sorted as its ids are. */
    private static String sorted(Bench bench, int fragments) {
        String location = Commits.copy(bench, fragments);
        return bench.prepare(1024, () -> {
            try (Session session = UnsyncedStore.session()) {
                Supplier<ObjectId> ids = Synthetic.pastIds(1, System.currentTimeMillis(), fragments);
                Synthetic.fill(
                        session.open(location),
                        Synthetic.column(1),
                        fragments,
                        id -> Synthetic.file(
                                ids.get(), Synthetic.ROWS, List.of(Synthetic.idBounds(id, Synthetic.ROWS))));
                return location;
            }
        });
    }

    static Plan planPoint(String location, String column, int fragments, int samples, String... selected) {
        return cold(
                location,
                samples,
                (latest, run) ->
                        checkTasks(latest.scan().select(selected).where(column + " = " + point(run, fragments)), 1));
    }

    static Plan planAll(String location, int fragments, String... selected) {
        return cold(location, 1, (latest, run) -> checkTasks(latest.scan().select(selected), fragments));
    }

    private static void checkTasks(Scan scan, long tasks) {
        Check.equal("Tasks", scan.tasks().count(), tasks);
    }

    private static long point(int run, int fragments) {
        return new SplittableRandom(run).nextLong((long) fragments * Synthetic.ROWS);
    }

    /** Opens the table in a new session for each run of some work, which is told the number of its run. */
    static Plan cold(String location, int samples, ObjIntConsumer<Snapshot> work) {
        List<IoStats> runs = new ArrayList<>();
        double seconds = ReadProbes.median(samples, run -> {
            try (Session session = Session.create()) {
                work.accept(session.open(location).latest(), run);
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
                    ReadProbes.median(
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
