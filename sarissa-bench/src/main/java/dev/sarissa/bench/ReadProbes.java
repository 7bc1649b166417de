package dev.sarissa.bench;

import dev.sarissa.Session;
import dev.sarissa.TableOptions;
import dev.sarissa.WriteOptions;
import dev.sarissa.bench.fixture.LanceTable;
import dev.sarissa.bench.fixture.Payload;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Measured;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.bench.harness.Suite;
import dev.sarissa.types.Batches;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;

/** Planning, scanning and looking up rows, and what statistics cost a writer. */
final class ReadProbes {
    static final Suite SUITE = new Suite(
            "reads",
            20L << 30,
            List.of(
                    new Suite.Row("plan-scan", ScanPlanning::point),
                    new Suite.Row("bloom", Lookups::bloom),
                    new Suite.Row("write", Scans::write),
                    new Suite.Row("scan", Scans::scan),
                    new Suite.Row("take", Lookups::take),
                    new Suite.Row("take-large", Lookups::takeLarge)));

    static final int HEAP_MIB = 4096;
    static final int PEER_LIMIT_SECONDS = 120;

    private ReadProbes() {}

    /** The location of the run's table of some payload. */
    static String table(Bench bench, Payload payload) {
        long rows = payload.rows(bench);
        TableOptions options = bench.tableOptions();
        return bench.shared(
                "sarissa " + payload,
                location -> bench.prepare(HEAP_MIB, () -> {
                    try (Session session = Session.create();
                            ArrowReader input = payload.open(session.allocator(), rows)) {
                        return session.createTable(location, input, options, WriteOptions.defaults())
                                .location();
                    }
                }));
    }

    /** The location of the run's Lance dataset of some payload. */
    static Measured<String> dataset(Bench bench, Payload payload) {
        long rows = payload.rows(bench);
        return bench.shared(
                "lance " + payload,
                location -> bench.peer(PEER_LIMIT_SECONDS, () -> {
                    try (BufferAllocator allocator = new RootAllocator();
                            ArrowReader input = payload.open(allocator, rows)) {
                        LanceTable.write(location, input, allocator);
                        return location;
                    }
                }));
    }

    /** Drains and closes a reader, and counts its rows. */
    static long count(ArrowReader reader) {
        long[] rows = {0};
        Batches.drain(reader, batch -> rows[0] += batch.getRowCount());
        return rows[0];
    }

    /** Runs a scan of Lance's with its defaults, and counts the rows. */
    static long count(LanceTable table, ScanOptions.Builder options) {
        try (LanceScanner scanner = table.dataset().newScan(options.build())) {
            return count(scanner.scanBatches());
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    /** The median time of a step, which is first run as often to warm up. It is told the number of its run. */
    static double median(int samples, IntConsumer step) {
        Stopwatch clock = new Stopwatch();
        IntStream.range(0, samples).forEach(step);
        IntStream.range(samples, 2 * samples).forEach(run -> clock.run(() -> step.accept(run)));
        return clock.median();
    }
}
