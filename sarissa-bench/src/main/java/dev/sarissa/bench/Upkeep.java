package dev.sarissa.bench;

import dev.sarissa.BatchFunction;
import dev.sarissa.CompactionOptions;
import dev.sarissa.CompactionReport;
import dev.sarissa.FragmentInfo;
import dev.sarissa.Job;
import dev.sarissa.Scan;
import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.Table;
import dev.sarissa.WriteOptions;
import dev.sarissa.bench.fixture.Payload;
import dev.sarissa.bench.fixture.Rows;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Disk;
import dev.sarissa.bench.harness.Host;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.bench.harness.Suite;
import dev.sarissa.bench.harness.Text;
import dev.sarissa.internal.engine.Engine;
import dev.sarissa.internal.metadata.Layout;
import dev.sarissa.internal.storage.runtime.Environment;
import dev.sarissa.internal.storage.runtime.SystemEnvironment;
import dev.sarissa.types.Batches;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;

/** What daily use costs: small appends with compactions, scans before a fold, and metadata under an old tag. */
final class Upkeep {
    static final Suite SUITE = new Suite(
            "upkeep",
            3L << 30,
            List.of(
                    new Suite.Row("small-appends", Upkeep::smallAppends),
                    new Suite.Row("patched", Upkeep::patched),
                    new Suite.Row("old-tag", Upkeep::oldTag)));

    private static final int HEAP_MIB = 1024;
    private static final int APPENDED_ROWS = 200;
    private static final int FRAGMENT_ROWS = 1000;
    private static final Schema IDS = new Schema(List.of(Synthetic.intField("id"), Synthetic.intField("x")));

    private Upkeep() {}

    private static void append(Table table, ArrowReader rows, WriteOptions options) {
        try (rows) {
            table.append(rows, options);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static CompactionReport compact(Table table) {
        return table.compaction(CompactionOptions.defaults()).run();
    }

    private static List<Line> smallAppends(Bench bench) {
        String location = bench.scratch();
        int appends = bench.scaled(1000, 20);
        int parts = bench.scaled(20, 1);
        List<Long> figures = bench.measure(HEAP_MIB, () -> {
            try (Session session = Session.create()) {
                Table table = session.createTable(location, Payload.VECTORS.schema());
                for (int part = 0; part < parts; part++) {
                    append(table, Payload.VECTORS.open(session.allocator(), 100_000), WriteOptions.defaults());
                }
                compact(table);
                long start = Disk.size(location);
                long appended = 0;
                for (int i = 0; i < appends; i++) {
                    long before = table.latest()
                            .fragments()
                            .mapToLong(FragmentInfo::bytes)
                            .sum();
                    append(table, table.latest().scan().limit(APPENDED_ROWS).read(), WriteOptions.defaults());
                    appended += table.latest()
                                    .fragments()
                                    .mapToLong(FragmentInfo::bytes)
                                    .sum()
                            - before;
                    compact(table);
                }
                Check.equal("Rows", table.latest().rowCount(), parts * 100_000L + (long) appends * APPENDED_ROWS);
                return List.of(
                        appended, Disk.size(location) - start, table.latest().fragmentCount());
            }
        });
        double ratio = (double) figures.get(1) / figures.get(0);
        return List.of(new Line("%s appends of %d vectors to a table of %s, with a compaction after each"
                        .formatted(Text.number(appends), APPENDED_ROWS, Text.number(parts * 100_000)))
                .sarissa("writes %s for %s, and ends as %d fragments"
                        .formatted(Text.bytes(figures.get(1)), Text.bytes(figures.get(0)), figures.get(2)))
                .ratio(Text.times(ratio) + " the bytes appended")
                .target("< 15× the bytes", ratio < 15));
    }

    private static List<Line> patched(Bench bench) {
        int count = bench.scaled(1000, 20);
        String updated = bench.scratch();
        String carried = bench.scratch();
        return List.of(
                scanLine(
                        "scan a column of %s rows after %s updates of one row"
                                .formatted(Text.number(count * FRAGMENT_ROWS), Text.number(count)),
                        bench.measure(HEAP_MIB, () -> afterUpdates(updated, count)),
                        10),
                scanLine(
                        "the same after its backfill was carried through a compaction of %s fragments"
                                .formatted(Text.number(count)),
                        bench.measure(HEAP_MIB, () -> afterCarrying(carried, count)),
                        3));
    }

    private static Line scanLine(String work, List<Double> seconds, int factor) {
        double ratio = seconds.get(0) / seconds.get(1);
        return new Line(work)
                .sarissa("%s of CPU; folded, %s".formatted(Text.seconds(seconds.get(0)), Text.seconds(seconds.get(1))))
                .ratio(Text.times(ratio) + " the folded table's CPU")
                .target("≤ " + factor + "× the CPU", ratio <= factor);
    }

    private static BatchFunction copyId(Session session, String output) {
        Schema schema = new Schema(List.of(Synthetic.intField(output)));
        return input -> Rows.fill(
                VectorSchemaRoot.create(schema, session.allocator()),
                input.getRowCount(),
                row -> Rows.value(input, 0, row));
    }

    private static List<Double> afterUpdates(String location, int updates) {
        try (Session session = Session.create()) {
            Table table = session.createTable(location, IDS);
            append(
                    table,
                    new Rows(session.allocator(), IDS, 0, (long) updates * FRAGMENT_ROWS),
                    WriteOptions.defaults());
            new Random(1)
                    .longs(updates, 0, (long) updates * FRAGMENT_ROWS)
                    .forEach(row -> table.update(
                            table.latest().scan().atAddresses(row).select("id"), List.of("x"), copyId(session, "x")));
            return beforeAndAfterFold(table, "x");
        }
    }

    private static List<Double> afterCarrying(String location, int fragments) {
        try (Session session = Session.create()) {
            Table table = session.createTable(location, IDS);
            append(
                    table,
                    new Rows(session.allocator(), IDS, 0, (long) fragments * FRAGMENT_ROWS),
                    WriteOptions.defaults().withRowsPerFragment(FRAGMENT_ROWS));
            Job job = table.job("y").reads("id").writes(Synthetic.intField("y")).begin();
            job.run(copyId(session, "y"));
            compact(table);
            table.publish(job);
            return beforeAndAfterFold(table, "y");
        }
    }

    /** The two versions take turns, so that both meet the same compiled code. */
    private static List<Double> beforeAndAfterFold(Table table, String column) {
        Scan patched = table.latest().scan().select(column);
        table.compaction(CompactionOptions.defaults().withFoldColumns(List.of(column)))
                .run();
        Scan folded = table.latest().scan().select(column);
        AtomicLong next = new AtomicLong();
        Batches.drain(patched.read(), batch -> {
            for (int row = 0; row < batch.getRowCount(); row++) {
                Check.equal("A value", Rows.value(batch, 0, row), next.getAndIncrement());
            }
        });
        Check.equal("Rows", next.get(), table.latest().rowCount());
        double[] least = {Double.MAX_VALUE, Double.MAX_VALUE};
        for (int round = 0; round < 10; round++) {
            least[round % 2] =
                    Math.min(least[round % 2], cpuSeconds(round % 2 == 0 ? patched : folded, next.get() / 1_000_000.0));
        }
        return List.of(least[0], least[1]);
    }

    /** The mean of as many scans as fit a time. The process's clock counts in hundredths of a second. */
    private static double cpuSeconds(Scan scan, double seconds) {
        double start = Host.cpuSeconds();
        int scans = 0;
        for (long began = System.nanoTime();
                scans == 0 || Stopwatch.secondsSince(began) < Math.max(0.05, seconds);
                scans++) {
            Batches.drain(scan.read(), batch -> {});
        }
        return Math.max(0.01, Host.cpuSeconds() - start) / scans;
    }

    private static List<Line> oldTag(Bench bench) {
        String location = bench.scratch();
        int rounds = bench.scaled(200, 8);
        List<Long> sizes = bench.measure(HEAP_MIB, () -> {
            DailyClock clock = new DailyClock(new SystemEnvironment(4), new AtomicLong());
            Engine.Parts usual = Engine.Parts.defaults(SessionOptions.defaults());
            try (Session session = Engine.create(
                            SessionOptions.defaults(), new Engine.Parts(clock, store -> store, usual.format()));
                    Rows first = new Rows(session.allocator(), IDS, 0, FRAGMENT_ROWS)) {
                Table table = session.createTable(location, first);
                table.tag("first", 1);
                List<Long> bytes = new ArrayList<>();
                for (long round = 1; round <= rounds; round++) {
                    append(
                            table,
                            new Rows(session.allocator(), IDS, round * FRAGMENT_ROWS, FRAGMENT_ROWS),
                            WriteOptions.defaults());
                    Job job = table.job("y")
                            .reads("id")
                            .writes(Synthetic.intField("y"))
                            .begin();
                    job.run(copyId(session, "y"));
                    table.publish(job);
                    compact(table);
                    clock.days().incrementAndGet();
                    table.cleanup(Duration.ZERO);
                    bytes.add(Disk.size(location + "/" + Layout.DIRECTORY));
                }
                return bytes;
            }
        });
        long early = Collections.max(sizes.subList(0, rounds / 4));
        long late = Collections.max(sizes.subList(rounds - rounds / 4, rounds));
        return List.of(new Line(
                        "metadata in %d daily rounds (simulated clock) of append, backfill, compact and cleanup, with a tag on version 1"
                                .formatted(rounds))
                .sarissa("at most %s in the first quarter, and %s in the last"
                        .formatted(Text.bytes((double) early), Text.bytes((double) late)))
                .ratio(Text.times((double) late / early))
                .target("≤ 1.25× the bytes", 4 * late <= 5 * early));
    }

    /** A clock that is some days ahead. */
    private record DailyClock(Environment real, AtomicLong days) implements Environment {
        @Override
        public long nowMillis() {
            return real.nowMillis() + Duration.ofDays(days.get()).toMillis();
        }

        @Override
        public long randomLong() {
            return real.randomLong();
        }

        @Override
        public void sleep(long millis) {
            real.sleep(millis);
        }

        @Override
        public Executor executor() {
            return real.executor();
        }

        @Override
        public void close() {
            real.close();
        }
    }
}
