package dev.sarissa.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sarissa.Scan;
import dev.sarissa.Session;
import dev.sarissa.bench.corpus.RayColumns;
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
                    new Suite.Row("ray-columns", RayColumns::run),
                    new Suite.Row("flight-scan", ServerSuite::scan),
                    new Suite.Row("flight-append", ServerSuite::append)));

    private static final List<Payload> PAYLOADS = List.of(Payload.IDS, Payload.TEXT, Payload.VECTORS);

    private ServerSuite() {}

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
