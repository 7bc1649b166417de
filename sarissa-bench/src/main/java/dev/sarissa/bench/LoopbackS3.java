package dev.sarissa.bench;

import dev.sarissa.Job;
import dev.sarissa.JobResult;
import dev.sarissa.OnConflict;
import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.bench.fixture.LanceTable;
import dev.sarissa.bench.fixture.Server;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Measured;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.bench.harness.Text;
import dev.sarissa.internal.context.TableAddress;
import dev.sarissa.internal.engine.Engine;
import dev.sarissa.internal.storage.Stores;
import dev.sarissa.spi.ObjectStore;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A large table's metadata on a real S3 server, beside a Lance dataset on the same one. */
final class LoopbackS3 {
    private static final int BATCH = 10;
    private static final int SAMPLES = 5;
    private static final int WARM_UPS = 150;

    private LoopbackS3() {}

    private record Times(double commit, double open) implements Serializable {}

    /** Sarissa's times, and that of the least request, which is a floor under each of theirs. */
    private record Own(Times times, double request) implements Serializable {}

    static List<Line> run(Bench bench) {
        int fragments = bench.scaled(100_000, 2000);
        int warmUps = bench.scaled(WARM_UPS, 10);
        try (Server server = new Server("s3proxy")) {
            SessionOptions options = Server.sarissaOptions(server.port());
            Own own = bench.measure(512, () -> sarissa(options, fragments, warmUps));
            Times sarissa = own.times();
            Map<String, String> storage = Server.lanceOptions(server.port());
            Measured<Times> lance = LanceTable.shared(bench, fragments)
                    .then(local -> bench.peer(60, () -> lance(options.properties(), storage, local, fragments)));
            return List.of(
                    line(
                            fragments,
                            "stage and publish a column for 10 fragments",
                            lance.map(Times::commit),
                            sarissa.commit()),
                    line(fragments, "open and count with nothing cached", lance.map(Times::open), sarissa.open()),
                    new Line("one read of a tiny object, on loopback S3").sarissa(Text.seconds(own.request())));
        }
    }

    private static Line line(int fragments, String work, Measured<Double> lance, double seconds) {
        return Commits.line(fragments, work + ", on loopback S3").race(lance, seconds, 20);
    }

    /**
     * A small table warms the JVM and the server, so that the large one has as few versions to list as Lance's. The
     * session that opens a table has warm connections, and no cache.
     */
    private static Own sarissa(SessionOptions options, int fragments, int warmUps) {
        try (Session session = Session.create(options);
                Session cold = Session.create(options.withCacheBytes(0))) {
            rounds(session, cold, "s3://tables/warm-up", 2 * warmUps * BATCH, warmUps);
            Times times = rounds(session, cold, "s3://tables/sarissa", fragments, SAMPLES);
            Stopwatch identities = new Stopwatch();
            for (int round = 0; round < warmUps; round++) {
                identities.run(() -> cold.open("s3://tables/sarissa"));
            }
            return new Own(times, identities.median());
        }
    }

    /** Each round commits and then opens. One more comes first, and is not counted. */
    private static Times rounds(Session session, Session cold, String location, int fragments, int rounds) {
        Table table = Synthetic.create(session, location, TableOptions.defaults(), fragments, 10);
        Job job = table.job("c1").writes("c1").begin();
        List<JobResult> results = job.pending()
                .limit((rounds + 1L) * BATCH)
                .map(task -> Synthetic.result(table, task))
                .toList();
        Stopwatch commits = new Stopwatch();
        Stopwatch opens = new Stopwatch();
        for (int round = 0; round <= rounds; round++) {
            List<JobResult> batch = results.subList(round * BATCH, (round + 1) * BATCH);
            long published = (round == 0 ? new Stopwatch() : commits).time(() -> {
                job.stage(batch);
                return table.publish(List.of(job), OnConflict.FAIL).rows();
            });
            Check.equal("Rows", published, (long) BATCH * Synthetic.ROWS);
            long rows = (round == 0 ? new Stopwatch() : opens).time(() -> {
                TableAddress address = Synthetic.context(cold.open(location)).address();
                return ((Engine) cold)
                        .uncached(address)
                        .latest()
                        .root()
                        .state()
                        .fragments()
                        .totals()
                        .rows();
            });
            Check.equal("Rows", rows, (long) fragments * Synthetic.ROWS);
        }
        return new Times(commits.median(), opens.median());
    }

    /** Uploads a local dataset. The first round loads the library, and is not counted. */
    private static Times lance(Map<String, String> properties, Map<String, String> storage, String local, int fragments)
            throws IOException {
        String location = "s3://tables/lance";
        try (Stores stores = new Stores(properties);
                Stream<Path> files = Files.walk(Path.of(local))) {
            ObjectStore store = stores.open(location);
            files.filter(Files::isRegularFile)
                    .forEach(
                            file -> store.upload(Path.of(local).relativize(file).toString(), file));
        }
        Stopwatch commits = new Stopwatch();
        Stopwatch opens = new Stopwatch();
        for (int round = 0; round <= SAMPLES; round++) {
            try (LanceTable table = (round == 0 ? new Stopwatch() : opens).time(() -> {
                LanceTable opened = new LanceTable(location, storage);
                Check.equal("Rows", opened.dataset().countRows(), (long) fragments * Synthetic.ROWS);
                return opened;
            })) {
                LongStream batch = LongStream.range((long) round * BATCH, (round + 1L) * BATCH);
                (round == 0 ? new Stopwatch() : commits).run(() -> table.commit(LanceTable.backfill(1, batch)));
            }
        }
        return new Times(commits.median(), opens.median());
    }
}
