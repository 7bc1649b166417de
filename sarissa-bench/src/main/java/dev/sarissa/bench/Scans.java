package dev.sarissa.bench;

import dev.sarissa.Scan;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.bench.fixture.LanceTable;
import dev.sarissa.bench.fixture.Payload;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Disk;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Measured;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.bench.harness.Text;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.lance.ipc.ScanOptions;

/** Writing and scanning real rows, beside Lance's own writer and scanner. Reads are warm. */
final class Scans {
    private static final List<Payload> PAYLOADS = List.of(Payload.IDS, Payload.TEXT, Payload.VECTORS);
    private static final String ONE_PERCENT = "bucket = 7";
    private static final int WRITES = 3;

    private Scans() {}

    /** The time to write a dataset, and then to sync its files, which Lance does not do. */
    private record Written(double seconds, double syncSeconds) implements Serializable {
        @Override
        public String toString() {
            return "%s, and %s to sync".formatted(Text.seconds(seconds), Text.seconds(syncSeconds));
        }
    }

    static List<Line> scan(Bench bench) {
        return PAYLOADS.stream().flatMap(payload -> scan(bench, payload)).toList();
    }

    private static Stream<Line> scan(Bench bench, Payload payload) {
        long rows = payload.rows(bench);
        int samples = bench.scaled(7, 1);
        String location = ReadProbes.table(bench, payload);
        List<Double> sarissa = bench.measure(ReadProbes.HEAP_MIB, () -> {
            try (Session session = Session.create()) {
                Scan scan = session.open(location).latest().scan().select("value");
                return List.of(
                        time(samples, rows, () -> ReadProbes.count(scan.read())),
                        time(
                                samples,
                                rows / 100,
                                () -> ReadProbes.count(scan.where(ONE_PERCENT).read())));
            }
        });
        Measured<List<Double>> lance = ReadProbes.dataset(bench, payload)
                .then(dataset -> bench.peer(ReadProbes.PEER_LIMIT_SECONDS, () -> {
                    try (LanceTable table = new LanceTable(dataset)) {
                        Supplier<ScanOptions.Builder> scan = () -> new ScanOptions.Builder().columns(List.of("value"));
                        return List.of(
                                time(samples, rows, () -> ReadProbes.count(table, scan.get())),
                                time(
                                        samples,
                                        rows / 100,
                                        () -> ReadProbes.count(table, scan.get().filter(ONE_PERCENT))));
                    }
                }));
        List<String> work = List.of("scan " + describe(payload, rows), "the same with a 1% filter on another column");
        return IntStream.range(0, work.size())
                .mapToObj(i -> new Line(work.get(i)).race(lance.map(seconds -> seconds.get(i)), sarissa.get(i), 0.9));
    }

    private static double time(int samples, long rows, LongSupplier scan) {
        return ReadProbes.median(samples, run -> Check.equal("Rows", scan.getAsLong(), rows));
    }

    private static String describe(Payload payload, long rows) {
        return "%s rows of %s".formatted(Text.number((double) rows), payload.label());
    }

    static List<Line> write(Bench bench) {
        return PAYLOADS.stream().map(payload -> write(bench, payload)).toList();
    }

    /** Sarissa always syncs, so Lance is given the time that syncing its own files takes as well. */
    private static Line write(Bench bench, Payload payload) {
        long rows = payload.rows(bench);
        String location = bench.scratch();
        double sarissa = bench.measure(ReadProbes.HEAP_MIB, () -> writeTable(location, payload, rows));
        Measured<Written> lance =
                bench.peer(ReadProbes.PEER_LIMIT_SECONDS, () -> writeDataset(location, payload, rows));
        return new Line("append %s with statistics, synced".formatted(describe(payload, rows)))
                .lance(lance)
                .sarissa(Text.seconds(sarissa))
                .speed("Lance", lance.map(written -> written.seconds() + written.syncSeconds()), sarissa, 0.8);
    }

    private static double writeTable(String location, Payload payload, long rows) throws IOException {
        Stopwatch clock = new Stopwatch();
        try (Session session = Session.create()) {
            while (clock.count() < WRITES) {
                Table table = session.createTable(location, payload.schema());
                try (ArrowReader input = payload.open(session.allocator(), rows)) {
                    Check.equal("Rows", clock.time(() -> table.append(input)).rows(), rows);
                }
                Disk.delete(Path.of(location));
            }
        }
        return clock.median();
    }

    private static Written writeDataset(String location, Payload payload, long rows) throws IOException {
        Stopwatch clock = new Stopwatch();
        Stopwatch syncs = new Stopwatch();
        try (BufferAllocator allocator = new RootAllocator()) {
            while (clock.count() < WRITES) {
                try (ArrowReader input = payload.open(allocator, rows)) {
                    clock.run(() -> LanceTable.write(location, input, allocator));
                }
                syncs.run(() -> Disk.syncFiles(Path.of(location)));
                try (LanceTable table = new LanceTable(location)) {
                    Check.equal("Rows", table.dataset().countRows(), rows);
                }
                Disk.delete(Path.of(location));
            }
        }
        return new Written(clock.median(), syncs.median());
    }
}
