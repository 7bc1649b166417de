package dev.sarissa.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sarissa.Scan;
import dev.sarissa.Session;
import dev.sarissa.bench.fixture.Payload;
import dev.sarissa.bench.fixture.PythonScript;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Suite;
import dev.sarissa.bench.harness.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The Flight service and its Python clients. */
final class ServerSuite {
    static final Suite SUITE = new Suite(
            "server",
            4L << 30,
            List.of(
                    new Suite.Row("ray-columns", ServerSuite::columns),
                    new Suite.Row("flight-scan", ServerSuite::scan),
                    new Suite.Row("flight-append", ServerSuite::append)));

    private static final int SARISSA_SECONDS = 60;
    private static final int LANCE_SECONDS = 30;
    private static final List<Payload> PAYLOADS = List.of(Payload.IDS, Payload.TEXT, Payload.VECTORS);

    private ServerSuite() {}

    /** How far ten workers got. Each fills a column, so there are ten files to write for each fragment. */
    private record Filled(long files, long filesWanted, double seconds, long failures) {
        static Filled by(String side, Bench bench, int fragments, int limitSeconds) {
            JsonNode result =
                    PythonScript.run(bench.scratch(), "columns.py", side, bench.scratch(), fragments, limitSeconds);
            return new Filled(
                    result.path("files").asLong(),
                    10L * fragments,
                    result.path("seconds").asDouble(),
                    result.path("failures").asLong());
        }

        double rate() {
            return files / seconds;
        }

        @Override
        public String toString() {
            String time = files == filesWanted
                    ? Text.seconds(seconds)
                    : "over %s (%s%% done)".formatted(Text.seconds(seconds), Text.number(100.0 * files / filesWanted));
            return "%s, %s fragments/s, %d failed commits".formatted(time, Text.number(rate()), failures);
        }
    }

    private static List<Line> columns(Bench bench) {
        int fragments = bench.scaled(1000, 2) * 10;
        Filled sarissa = Filled.by("sarissa", bench, fragments, SARISSA_SECONDS);
        Line line = new Line("10 Ray workers, a column each, %s fragments, committing every 10"
                        .formatted(Text.number(fragments)))
                .sarissa(sarissa)
                .target("no failed commit", sarissa.failures() == 0);
        if (!bench.hasPeers()) {
            return List.of(line);
        }
        Filled lance = Filled.by("lance", bench, fragments, LANCE_SECONDS);
        return List.of(line.lance(lance)
                .ratio(Text.times(sarissa.rate() / lance.rate()) + " pylance's speed")
                .target("≥ 10× pylance's speed", sarissa.rate() >= 10 * lance.rate()));
    }

    private static List<Line> scan(Bench bench) {
        int samples = bench.scaled(15, 1);
        List<Object> arguments = new ArrayList<>(List.of(samples));
        List<Double> java = new ArrayList<>();
        for (Payload payload : PAYLOADS) {
            long rows = payload.rows(bench);
            String location = ReadProbes.table(bench, payload);
            arguments.add(location);
            java.add(bench.measure(ReadProbes.HEAP_MIB, () -> {
                try (Session session = Session.create()) {
                    Scan scan = session.open(location).latest().scan().select("value");
                    return ReadProbes.median(samples, run -> Check.equal("Rows", ReadProbes.count(scan.read()), rows));
                }
            }));
        }
        JsonNode results = PythonScript.run(bench.scratch(), "scan.py", arguments.toArray());
        return IntStream.range(0, PAYLOADS.size())
                .mapToObj(i -> scanLine(PAYLOADS.get(i), bench, results.path(i), java.get(i)))
                .toList();
    }

    private static Line scanLine(Payload payload, Bench bench, JsonNode result, double javaSeconds) {
        long rows = payload.rows(bench);
        double seconds = result.path("seconds").asDouble();
        Check.equal("Rows", result.path("rows").asLong(), rows);
        return new Line("scan %s rows of %s into pyarrow over loopback"
                        .formatted(Text.number((double) rows), payload.label()))
                .sarissa("%s, %s/s; in Java %s; Flight alone %s"
                        .formatted(
                                Text.seconds(seconds),
                                Text.bytes(result.path("bytes").asDouble() / seconds),
                                Text.seconds(javaSeconds),
                                Text.seconds(result.path("transport_seconds").asDouble())))
                .ratio(Text.times(javaSeconds / seconds) + " the Java scan's speed")
                .target("≥ 0.5× the Java scan's speed", seconds <= 2 * javaSeconds);
    }

    private static List<Line> append(Bench bench) {
        JsonNode result = PythonScript.run(bench.scratch(), "append.py", bench.scaled(10, 3));
        double rate = result.path("rate").asDouble();
        long failures = result.path("failures").asLong();
        return List.of(new Line("100 ms a request (simulated): 200 clients appending through one server")
                .sarissa("%s changes/s, %d failures".formatted(Text.number(rate), failures))
                .target("≥ 300 changes/s", rate >= 300)
                .target("no failure", failures == 0));
    }
}
