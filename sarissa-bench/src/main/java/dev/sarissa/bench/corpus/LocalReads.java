package dev.sarissa.bench.corpus;

import dev.sarissa.bench.corpus.Client.Handle;
import dev.sarissa.bench.corpus.Client.Read;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Stopwatch;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** Scans and takes of one column at a time, with the files in the page cache. */
final class LocalReads {
    /** Of the takes that are timed, about this many are run again and checked. */
    private static final int CHECKED_TAKES = 20;

    private LocalReads() {}

    private interface Timing extends Serializable {
        List<Double> seconds(CorpusSample sample, Handle table) throws IOException;
    }

    /** The folder in which each system has a table for each of {@link CorpusSample#ofEachColumn}. */
    static String tables(Bench bench) {
        List<CorpusSample> samples = CorpusSample.ofEachColumn(bench);
        return bench.shared(
                "corpus tables",
                folder -> Both.prepare(bench, side -> {
                            try (Client client = side.local()) {
                                for (CorpusSample sample : samples) {
                                    sample.write(client, side.location(folder, sample.name()));
                                }
                            }
                            return folder;
                        })
                        .sarissa());
    }

    static List<Line> scan(Bench bench) {
        int runs = bench.scaled(15, 1);
        int tries = bench.scaled(4, 1);
        return race(bench, List.of("scan"), 1.5, (sample, table) -> {
            Read scan = sample.fastestScan(table, tries);
            Stopwatch clock = new Stopwatch();
            for (int run = 0; run < 2 * runs; run++) {
                (run < runs ? new Stopwatch() : clock).run(() -> CorpusSample.drain(scan, sample.rows()));
            }
            return List.of(clock.median());
        });
    }

    static List<Line> take(Bench bench) {
        int singles = bench.scaled(2000, 2);
        int batches = bench.scaled(300, 1);
        return race(
                bench,
                List.of("take 1 at random from", "take 256 at random from"),
                2,
                (sample, table) -> List.of(take(sample, table, 1, singles), take(sample, table, 256, batches)));
    }

    /** As many takes warm up as are timed, and each is of other rows. */
    private static double take(CorpusSample sample, Handle table, int count, int runs) throws IOException {
        Stopwatch clock = new Stopwatch();
        for (int run = 0; run < 2 * runs; run++) {
            Read take = table.take(sample.name(), sample.positions(count, run));
            (run < runs ? new Stopwatch() : clock).run(() -> CorpusSample.drain(take, count));
        }
        for (int run = runs; run < 2 * runs; run += Math.max(1, runs / CHECKED_TAKES)) {
            long[] positions = sample.positions(count, run);
            sample.checkTake(table.take(sample.name(), positions), positions);
        }
        return clock.median();
    }

    /** One JVM reads all the columns, as an application's does, so no decoder is compiled for just one of them. */
    private static List<Line> race(Bench bench, List<String> work, double factor, Timing timing) {
        List<CorpusSample> samples = CorpusSample.ofEachColumn(bench);
        String folder = tables(bench);
        Both<List<Double>> seconds = Both.measure(bench, side -> {
            List<Double> all = new ArrayList<>();
            try (Client client = side.local()) {
                for (CorpusSample sample : samples) {
                    all.addAll(timing.seconds(sample, client.open(side.location(folder, sample.name()))));
                }
            }
            return all;
        });
        List<Line> lines = new ArrayList<>();
        for (CorpusSample sample : samples) {
            for (String each : work) {
                lines.add(Both.race(each + " " + sample, seconds.map(all -> all.get(lines.size())), factor));
            }
        }
        return lines;
    }
}
