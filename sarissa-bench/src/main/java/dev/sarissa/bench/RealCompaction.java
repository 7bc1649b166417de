package dev.sarissa.bench;

import dev.sarissa.BatchFunction;
import dev.sarissa.CompactionOptions;
import dev.sarissa.CompactionReport;
import dev.sarissa.FragmentWriter;
import dev.sarissa.Job;
import dev.sarissa.NewFragment;
import dev.sarissa.RunOptions;
import dev.sarissa.Scan;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.WriteOptions;
import dev.sarissa.bench.fixture.LanceTable;
import dev.sarissa.bench.fixture.Rows;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.fixture.UnsyncedStore;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Host;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Measured;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.bench.harness.Text;
import dev.sarissa.types.Batches;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.Dataset;

/** Compaction of real data files. */
final class RealCompaction {
    private static final int ROWS = 16;

    private RealCompaction() {}

    private record Run(double seconds, String memory, long versions) implements Serializable {
        @Override
        public String toString() {
            return "%s, %s, new versions: %d".formatted(Text.seconds(seconds), memory, versions);
        }
    }

    private static Schema schema() {
        return new Schema(List.of(Synthetic.intField("id"), Synthetic.intField("x")));
    }

    static List<Line> compact(Bench bench) {
        int fragments = bench.scaled(100_000, 20);
        int tiny = Math.max(2, fragments / 100);
        String warmUp = create(bench, tiny, ROWS);
        String location = create(bench, fragments, ROWS);
        Run sarissa = bench.measure(256, () -> {
            sarissa(warmUp, tiny);
            return sarissa(location, fragments);
        });
        String lanceWarmUp = bench.scratch();
        String lanceLocation = bench.scratch();
        Measured<Run> lance = bench.peer(600, () -> LanceTable.createReal(lanceLocation, schema(), fragments, ROWS))
                .then(made -> bench.peer(120, () -> {
                    lance(LanceTable.createReal(lanceWarmUp, schema(), tiny, ROWS), tiny);
                    return lance(made, fragments);
                }));
        return List.of(new Line("compact %s real fragments of 16 rows × 2 int32".formatted(Text.number(fragments)))
                .lance(lance)
                .sarissa(sarissa)
                .speed("Lance", lance.map(Run::seconds), sarissa.seconds(), 1)
                .target("256 MiB heap", true)
                .target("1 version", sarissa.versions() == 1));
    }

    /** Writes the fragments on several threads, and commits them in order. */
    private static String create(Bench bench, int fragments, int rows) {
        String location = bench.scratch();
        TableOptions options = bench.tableOptions();
        return bench.prepare(1024, () -> {
            try (Session session = UnsyncedStore.session()) {
                Table table = session.createTable(location, schema(), options);
                FragmentWriter writer = table.writer(WriteOptions.defaults().withRowsPerFragment(rows));
                int share = 1000;
                List<List<NewFragment>> shares = IntStream.range(0, (fragments + share - 1) / share)
                        .parallel()
                        .mapToObj(i -> write(
                                session,
                                writer,
                                (long) i * share * rows,
                                (long) Math.min(share, fragments - i * share) * rows))
                        .toList();
                table.append(shares.stream().flatMap(List::stream).toList());
                Check.equal("Fragments", table.latest().fragmentCount(), fragments);
                return location;
            }
        });
    }

    private static List<NewFragment> write(Session session, FragmentWriter writer, long first, long count) {
        try (Rows rows = new Rows(session.allocator(), schema(), first, count)) {
            return writer.write(session, rows);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Run sarissa(String location, int fragments) {
        try (Session session = Session.create()) {
            Table table = session.open(location);
            long version = table.latest().version();
            Stopwatch clock = new Stopwatch();
            CompactionReport summary = clock.time(
                    () -> table.compaction(CompactionOptions.defaults()).run());
            Run run = new Run(clock.total(), Host.peakMemory(), table.latest().version() - version);
            Check.equal("Fragments removed", summary.fragmentsRemoved(), fragments);
            checkRows(table.latest().scan(), (long) fragments * ROWS);
            return run;
        }
    }

    /** Checks that every column still holds each row's number. */
    private static void checkRows(Scan scan, long rows) {
        AtomicLong seen = new AtomicLong();
        Batches.drain(scan.read(), batch -> {
            long first = seen.getAndAdd(batch.getRowCount());
            for (int column = 0; column < batch.getFieldVectors().size(); column++) {
                for (int row = 0; row < batch.getRowCount(); row++) {
                    Check.equal("A value", Rows.value(batch, column, row), first + row);
                }
            }
        });
        Check.equal("Rows", seen.get(), rows);
    }

    private static Run lance(String location, int fragments) {
        try (LanceTable table = new LanceTable(location)) {
            Dataset dataset = table.dataset();
            long version = dataset.version();
            Stopwatch clock = new Stopwatch();
            clock.run(() -> dataset.compact(
                    org.lance.compaction.CompactionOptions.builder().build()));
            Run run = new Run(clock.total(), Host.peakMemory(), dataset.latestVersion() - version);
            dataset.checkoutLatest();
            Check.that(dataset.getFragments().size() < fragments, "Nothing was compacted");
            Check.equal("Rows", dataset.countRows("id = x"), (long) fragments * ROWS);
            return run;
        }
    }

    static List<Line> recompute(Bench bench) {
        int fragments = bench.scaled(400, 8);
        int rows = 1000;
        String location = create(bench, fragments, rows);
        long again = bench.measure(256, () -> recomputed(location, fragments, rows));
        String lanceLocation = bench.scratch();
        String share = "%s of " + Text.number((double) fragments / 2 * rows);
        return List.of(new Line("values computed twice when %s real fragments are compacted halfway through a backfill"
                        .formatted(Text.number(fragments)))
                .lance(bench.peer(60, () -> lostInLance(lanceLocation, fragments, rows))
                        .map(lost -> share.formatted(Text.number(lost.doubleValue()))))
                .sarissa(share.formatted(Text.number((double) again)))
                .target("none", again == 0));
    }

    /** Stages half of a column, compacts, finishes the column, and counts the function's rows beyond the table's. */
    private static long recomputed(String location, int fragments, int rows) {
        try (Session session = Session.create()) {
            Table table = session.open(location);
            AtomicLong computed = new AtomicLong();
            Job job = table.job("copy")
                    .reads("id")
                    .writes(Synthetic.intField("y"))
                    .begin();
            BatchFunction copy = input -> {
                computed.addAndGet(input.getRowCount());
                return Rows.fill(
                        VectorSchemaRoot.create(job.outputs(), session.allocator()),
                        input.getRowCount(),
                        row -> Rows.value(input, 0, row));
            };
            job.run(copy, RunOptions.defaults().withMaxFragments(fragments / 2));
            Check.equal(
                    "Fragments removed",
                    table.compaction(CompactionOptions.defaults()).run().fragmentsRemoved(),
                    fragments);
            job.run(copy);
            table.publish(job);
            checkRows(table.latest().scan().select("id", "y"), (long) fragments * rows);
            return computed.get() - (long) fragments * rows;
        }
    }

    /** The values in half of a column that Lance refuses to commit after a compaction. */
    private static long lostInLance(String location, int fragments, int rows) {
        try (LanceTable backfill = new LanceTable(LanceTable.createReal(location, schema(), fragments, rows))) {
            backfill.dataset().addColumns(List.of(Synthetic.intField("y")));
            try (LanceTable compactor = new LanceTable(location)) {
                compactor
                        .dataset()
                        .compact(
                                org.lance.compaction.CompactionOptions.builder().build());
            }
            return backfill.tryCommit(LanceTable.backfill(2, LongStream.range(0, fragments / 2)))
                    ? 0
                    : (long) fragments / 2 * rows;
        }
    }
}
