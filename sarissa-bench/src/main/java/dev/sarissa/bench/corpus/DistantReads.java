package dev.sarissa.bench.corpus;

import dev.sarissa.bench.corpus.Client.Handle;
import dev.sarissa.bench.corpus.Client.Read;
import dev.sarissa.bench.fixture.DelayingProxy;
import dev.sarissa.bench.fixture.DelayingProxy.Traffic;
import dev.sarissa.bench.fixture.Server;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Disk;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.bench.harness.Text;
import dev.sarissa.cli.internal.corpus.CorpusColumn;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Scans and takes of one column of a table that has them all, on loopback S3 with a simulated distance. */
final class DistantReads {
    private static final Duration DELAY = Duration.ofMillis(25);
    private static final List<Integer> TAKES = List.of(1, 256);
    private static final String BUCKET = "s3://tables";

    private final Side side;
    private final DelayingProxy proxy;
    private final String location;
    private final int runs;
    private final int scans;

    /** A read's time and traffic. */
    private record Trip(double seconds, Traffic traffic) implements Serializable {
        /** Each figure's own median. */
        static Trip median(List<Trip> trips) {
            return new Trip(
                    median(trips, Trip::seconds),
                    new Traffic(
                            median(trips, trip -> trip.traffic().requests()),
                            median(trips, trip -> trip.traffic().depth()),
                            median(trips, trip -> trip.traffic().bytes())));
        }

        private static <T extends Comparable<T>> T median(List<Trip> trips, Function<Trip, T> figure) {
            return trips.stream()
                    .map(figure)
                    .sorted(Comparator.naturalOrder())
                    .toList()
                    .get(trips.size() / 2);
        }

        @Override
        public String toString() {
            return "%s; requests: %d, in sequence: %d; %s"
                    .formatted(Text.seconds(seconds), traffic.requests(), traffic.depth(), Text.bytes((double)
                            traffic.bytes()));
        }
    }

    /** The trips of one column. Those of takes are in the order of {@link #TAKES}. */
    private record Trips(Trip firstScan, Trip scan, List<Trip> cold, List<Trip> warm) implements Serializable {}

    private record Outcome(Trip opening, List<Trips> columns) implements Serializable {}

    private DistantReads(Side side, DelayingProxy proxy, int runs, int scans) {
        this.side = side;
        this.proxy = proxy;
        this.location = side.location(BUCKET, "corpus");
        this.runs = runs;
        this.scans = scans;
    }

    static List<Line> run(Bench bench) {
        List<CorpusColumn> chosen = CorpusSample.chosen(bench);
        List<CorpusColumn> all = Stream.of(List.of(CorpusColumn.ID), CorpusSample.MEASURED, chosen)
                .flatMap(List::stream)
                .distinct()
                .toList();
        CorpusSample whole = new CorpusSample(CorpusSample.corpus(bench), all, bench.scaled(20_000, 100));
        List<CorpusSample> samples = chosen.stream().map(whole::only).toList();
        int runs = bench.scaled(3, 1);
        int scans = bench.scaled(9, 1);
        String folder = bench.scratch();
        List<Long> columnBytes = bench.prepare(Both.HEAP_MIB, () -> bytesAlone(samples, folder));
        try (Server server = Server.s3()) {
            int port = server.port();
            Both.prepare(bench, side -> {
                try (Client client = side.onS3(port)) {
                    whole.write(client, side.location(BUCKET, "corpus"));
                }
                return true;
            });
            Both<Outcome> outcome = Both.measure(bench, side -> {
                try (DelayingProxy proxy = new DelayingProxy(port, DELAY)) {
                    return new DistantReads(side, proxy, runs, scans).measure(samples);
                }
            });
            String where = "%s, %d ms a request (simulated): ".formatted(server.kind(), DELAY.toMillis());
            List<Line> lines = new ArrayList<>();
            lines.add(outcome.map(Outcome::opening).line(where + "open the table in a new client"));
            for (int i = 0; i < samples.size(); i++) {
                int column = i;
                Both<Trips> trips = outcome.map(each -> each.columns().get(column));
                lines.addAll(lines(where, samples.get(i), trips, columnBytes.get(i)));
            }
            return lines;
        }
    }

    /** What each column takes in a file of its own. */
    private static List<Long> bytesAlone(List<CorpusSample> samples, String folder) throws IOException {
        List<Long> bytes = new ArrayList<>();
        try (Client client = Side.SARISSA.local()) {
            for (CorpusSample sample : samples) {
                String location = Side.SARISSA.location(folder, sample.name());
                sample.write(client, location);
                bytes.add(Disk.size(location));
                Disk.delete(Path.of(location));
            }
        }
        return bytes;
    }

    private static List<Line> lines(String where, CorpusSample sample, Both<Trips> trips, long columnBytes) {
        Both<Trip> scan = trips.map(Trips::scan);
        double share = (double) scan.sarissa().traffic().bytes() / columnBytes;
        List<Line> lines = new ArrayList<>();
        lines.add(scan.line(where + "scan " + sample)
                .speed("Lance", scan.lance().map(Trip::seconds), scan.sarissa().seconds(), 1.2)
                .ratio(Text.times(share) + " the column's " + Text.bytes((double) columnBytes))
                .target("≤ 1.2× the column's bytes", share <= 1.2));
        Both<Trip> first = trips.map(Trips::firstScan);
        lines.add(first.line("the same: first scan of `%s`".formatted(sample.name()))
                .speed(
                        "Lance",
                        first.lance().map(Trip::seconds),
                        first.sarissa().seconds()));
        for (int i = 0; i < TAKES.size(); i++) {
            int take = i;
            String work = " take of %d from `%s`".formatted(TAKES.get(i), sample.name());
            lines.add(
                    take("the same: cold" + work, trips.map(each -> each.cold().get(take))));
            lines.add(
                    take("the same: warm" + work, trips.map(each -> each.warm().get(take))));
        }
        return lines;
    }

    private static Line take(String work, Both<Trip> trip) {
        Line line = trip.line(work)
                .speed("Lance", trip.lance().map(Trip::seconds), trip.sarissa().seconds());
        Trip lance = trip.lance().value();
        return lance == null
                ? line
                : line.target(
                        "no more requests in sequence than Lance",
                        trip.sarissa().traffic().depth() <= lance.traffic().depth());
    }

    /** The scans come first, and warm the JVM and the server for the cold reads. */
    private Outcome measure(List<CorpusSample> samples) throws IOException {
        List<Trips> columns = new ArrayList<>();
        for (CorpusSample sample : samples) {
            try (Client client = side.onS3(proxy.port())) {
                Handle table = client.open(location);
                Trip first = trip(() -> CorpusSample.drain(table.scan(sample.names()), sample.rows()));
                Trip scan = scan(sample, table);
                List<Trip> warm = new ArrayList<>();
                List<Trip> cold = new ArrayList<>();
                for (int count : TAKES) {
                    warm.add(warmTake(sample, table, count));
                    cold.add(coldTake(sample, count));
                }
                columns.add(new Trips(first, scan, cold, warm));
            }
        }
        List<Trip> openings = new ArrayList<>();
        while (openings.size() < runs) {
            try (Client client = side.onS3(proxy.port())) {
                openings.add(trip(() -> client.open(location)));
            }
        }
        return new Outcome(Trip.median(openings), columns);
    }

    /** As on a local disk, the scans that are timed follow as many that are not. */
    private Trip scan(CorpusSample sample, Handle table) throws IOException {
        Read scan = sample.fastestScan(table, 1);
        List<Trip> trips = Stream.generate(() -> trip(() -> CorpusSample.drain(scan, sample.rows())))
                .limit(2L * scans)
                .toList();
        return Trip.median(trips.subList(scans, trips.size()));
    }

    /** A take of many other rows comes first, so that every page's index is cached. It is the one that is checked. */
    private Trip warmTake(CorpusSample sample, Handle table, int count) throws IOException {
        long[] others = sample.positions(256, runs + count);
        sample.checkTake(table.take(sample.name(), others), others);
        List<Trip> trips = new ArrayList<>();
        for (int run = 0; run < runs; run++) {
            Read take = table.take(sample.name(), sample.positions(count, run));
            trips.add(trip(() -> CorpusSample.drain(take, count)));
        }
        return Trip.median(trips);
    }

    /** The first read of a table that a new client has just opened. Opening has a line of its own. */
    private Trip coldTake(CorpusSample sample, int count) throws IOException {
        List<Trip> trips = new ArrayList<>();
        for (int run = 0; run < runs; run++) {
            long[] positions = sample.positions(count, run);
            try (Client client = side.onS3(proxy.port())) {
                Read take = client.open(location).take(sample.name(), positions);
                trips.add(trip(() -> CorpusSample.drain(take, count)));
                if (run == 0) {
                    sample.checkTake(take, positions);
                }
            }
        }
        return Trip.median(trips);
    }

    private Trip trip(Runnable read) {
        proxy.drain();
        Stopwatch clock = new Stopwatch();
        clock.run(read);
        return new Trip(clock.total(), proxy.drain());
    }
}
