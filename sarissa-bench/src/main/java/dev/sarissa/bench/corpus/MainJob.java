package dev.sarissa.bench.corpus;

import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.Table;
import dev.sarissa.bench.fixture.Server;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Host;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.bench.harness.Text;
import dev.sarissa.cli.internal.corpus.Corpus;
import dev.sarissa.cli.internal.corpus.CorpusColumn;
import dev.sarissa.cli.internal.corpus.TenWriters;
import java.util.List;

/** Ten writers fill ten columns of the corpus through a compaction, locally and on loopback S3. */
final class MainJob {
    private static final int HEAP_MIB = 1024;

    private MainJob() {}

    static List<Line> run(Bench bench) {
        Line local = run(bench, "local", SessionOptions.defaults(), bench.scratch());
        try (Server server = Server.s3()) {
            return List.of(
                    local, run(bench, "on loopback S3", Server.sarissaOptions(server.port()), "s3://tables/writers"));
        }
    }

    private static Line run(Bench bench, String where, SessionOptions options, String location) {
        Corpus corpus = CorpusSample.corpus(bench);
        int rows = bench.scaled(20_000, 200);
        return bench.measure(HEAP_MIB, () -> {
            TenWriters writers = new TenWriters(corpus, options, new TenWriters.Listener() {});
            Stopwatch clock = new Stopwatch();
            try (Session session = Session.create(options)) {
                Table table = writers.load(session, location, rows);
                long twice = clock.time(() -> writers.fill(table)) - (long) rows * CorpusColumn.COMPUTED.size();
                String memory = Host.peakMemory();
                writers.check(table, rows);
                return new Line("ten writers fill ten columns of %s rows through a compaction, %s"
                                .formatted(Text.number(rows), where))
                        .sarissa("%s, %s, %d values computed twice"
                                .formatted(Text.seconds(clock.total()), memory, twice))
                        .target("every value right, and none computed twice", twice == 0);
            }
        });
    }
}
