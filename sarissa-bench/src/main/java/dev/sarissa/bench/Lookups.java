package dev.sarissa.bench;

import static java.util.Objects.requireNonNull;

import dev.sarissa.IndexType;
import dev.sarissa.Scan;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.WriteOptions;
import dev.sarissa.bench.fixture.LanceTable;
import dev.sarissa.bench.fixture.Payload;
import dev.sarissa.bench.fixture.Rows;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Measured;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.bench.harness.Text;
import dev.sarissa.internal.metadata.model.Fragment;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.scalar.ScalarIndexParams;
import org.lance.ipc.ScanOptions;

/** Finding a few rows among many, warm. Every run asks for other rows. */
final class Lookups {
    private static final List<Integer> SIZES = List.of(1, 1000);

    private Lookups() {}

    private record Found(double buildSeconds, double seconds) implements Serializable {
        @Override
        public String toString() {
            return "%s; built in %s".formatted(Text.seconds(seconds), Text.seconds(buildSeconds));
        }
    }

    private record Pruned(Found found, long rowsRead) implements Serializable {}

    static List<Line> bloom(Bench bench) {
        long rows = Payload.KEYS.rows(bench);
        int samples = bench.scaled(3000, 3);
        String location = ReadProbes.table(bench, Payload.KEYS);
        Pruned sarissa = bench.measure(ReadProbes.HEAP_MIB, () -> {
            try (Session session = Session.create()) {
                Table table = session.open(location);
                ReadProbes.count(table.latest().scan().take(0));
                Stopwatch build = new Stopwatch();
                build.run(() -> table.createIndex("value", IndexType.BLOOM));
                Scan scan = table.latest().scan();
                double seconds = ReadProbes.median(
                        samples,
                        run -> Check.equal(
                                "Rows",
                                ReadProbes.count(scan.where(equality(run, rows)).read()),
                                1));
                long rowsRead = IntStream.range(0, samples)
                        .mapToLong(
                                run -> scan.where(equality(run, rows)).explain().rowsScanned())
                        .max()
                        .orElseThrow();
                return new Pruned(new Found(build.total(), seconds), rowsRead);
            }
        });
        Measured<Found> lance = ReadProbes.dataset(bench, Payload.KEYS)
                .then(dataset -> bench.peer(ReadProbes.PEER_LIMIT_SECONDS, () -> lanceBloom(dataset, rows, samples)));
        return List.of(new Line(
                        "equality on %s random strings with a bloom filter".formatted(Text.number((double) rows)))
                .lance(lance)
                .sarissa(sarissa.found())
                .ratio("reads at most %s%% of the rows".formatted(Text.number(100.0 * sarissa.rowsRead() / rows)))
                .target("reads ≤ 1% of the rows", sarissa.rowsRead() <= rows / 100)
                .speed("Lance", lance.map(Found::seconds), sarissa.found().seconds(), 1));
    }

    private static Found lanceBloom(String location, long rows, int samples) {
        IndexParams params = IndexParams.builder()
                .setScalarIndexParams(ScalarIndexParams.create("bloomfilter"))
                .build();
        try (LanceTable table = new LanceTable(location)) {
            Stopwatch build = new Stopwatch();
            build.run(() -> table.dataset()
                    .createIndex(IndexOptions.builder(List.of("value"), org.lance.index.IndexType.BLOOM_FILTER, params)
                            .build()));
            return new Found(
                    build.total(),
                    ReadProbes.median(
                            samples,
                            run -> Check.equal(
                                    "Rows",
                                    ReadProbes.count(table, new ScanOptions.Builder().filter(equality(run, rows))),
                                    1)));
        }
    }

    private static String equality(int run, long rows) {
        return "value = '%s'".formatted(Payload.key(new SplittableRandom(run).nextLong(rows)));
    }

    static List<Line> take(Bench bench) {
        long rows = Payload.TEXT.rows(bench);
        int singles = bench.scaled(10_000, 100);
        String location = ReadProbes.table(bench, Payload.TEXT);
        List<Double> sarissa = bench.measure(ReadProbes.HEAP_MIB, () -> take(location, singles));
        Measured<List<Double>> lance = ReadProbes.dataset(bench, Payload.TEXT)
                .then(dataset -> bench.peer(ReadProbes.PEER_LIMIT_SECONDS, () -> {
                    try (LanceTable table = new LanceTable(dataset)) {
                        return take(rows, singles, positions -> {
                            try {
                                return table.dataset()
                                        .take(Arrays.stream(positions).boxed().toList(), List.of("value", "bucket"));
                            } catch (IOException e) {
                                throw new UncheckedIOException(e);
                            }
                        });
                    }
                }));
        return IntStream.range(0, SIZES.size())
                .mapToObj(i -> new Line("take %s at random from %s rows of text"
                                .formatted(Text.number(SIZES.get(i)), Text.number((double) rows)))
                        .race(lance.map(seconds -> seconds.get(i)), sarissa.get(i), 1))
                .toList();
    }

    static List<Line> takeLarge(Bench bench) {
        int small = Commits.small(bench);
        int large = Commits.large(bench);
        List<Double> before = takeShared(bench, small);
        List<Double> after = takeShared(bench, large);
        return IntStream.range(0, SIZES.size())
                .mapToObj(i -> new Line("take %s at random from %s fragments that share one file of %s ids"
                                .formatted(Text.number(SIZES.get(i)), Text.number(large), Text.number(Synthetic.ROWS)))
                        .sarissa(Text.seconds(after.get(i)))
                        .ratio("%s the time at %s fragments"
                                .formatted(Text.times(after.get(i) / before.get(i)), Text.number(small)))
                        .target("≤ 2× the time", after.get(i) <= 2 * before.get(i)))
                .toList();
    }

    private static List<Double> takeShared(Bench bench, int fragments) {
        String location = bench.scratch();
        TableOptions options = bench.tableOptions();
        int singles = bench.scaled(10_000, 100);
        return bench.measure(ReadProbes.HEAP_MIB, () -> {
            Schema schema = Synthetic.schema(0);
            try (Session session = Session.create();
                    Rows ids = new Rows(session.allocator(), schema, 0, Synthetic.ROWS)) {
                Table table = session.createTable(location, ids, options, WriteOptions.defaults());
                Fragment first =
                        requireNonNull(Synthetic.context(table).latest().fragment(0));
                Synthetic.append(table, fragments - 1L, Collections.nCopies(fragments - 1, first));
            }
            return take(location, singles);
        });
    }

    private static List<Double> take(String location, int singles) {
        try (Session session = Session.create()) {
            Scan scan = session.open(location).latest().scan();
            return take(scan.count(), singles, scan::take);
        }
    }

    /** The time for each of {@link #SIZES}. A take of many rows is sampled less often than one of a single row. */
    private static List<Double> take(long rows, int singles, Function<long[], ArrowReader> take) {
        SplittableRandom random = new SplittableRandom(1);
        return SIZES.stream()
                .map(size -> ReadProbes.median(
                        size == 1 ? singles : Math.max(1, singles / 300),
                        run -> Check.equal(
                                "Rows",
                                ReadProbes.count(
                                        take.apply(random.longs(size, 0, rows).toArray())),
                                size)))
                .toList();
    }
}
