package dev.sarissa.bench.corpus;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sarissa.bench.fixture.PythonScript;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Text;
import java.util.List;

/** Ten Ray actors fill a column each. A run measures each side once, however many rows show it. */
public final class RayColumns {
    private static final int SARISSA_SECONDS = 60;
    private static final int LANCE_SECONDS = 30;

    private RayColumns() {}

    /** How far ten workers got. Each fills a column, so there are ten files to write for each fragment. */
    private record Filled(long files, long filesWanted, double seconds, long failures) {
        static Filled by(String side, Bench bench, int limitSeconds) {
            int fragments = fragments(bench);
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

    private static int fragments(Bench bench) {
        return bench.scaled(1000, 2) * 10;
    }

    public static List<Line> run(Bench bench) {
        return List.of(
                line(bench, "through a server", Filled.by("sarissa", bench, SARISSA_SECONDS), 10), inProcess(bench));
    }

    /** Each actor has an engine of its own. */
    public static Line inProcess(Bench bench) {
        Filled sarissa = bench.shared("ray engines", unused -> {
            PythonScript.buildEngine();
            return Filled.by("engines", bench, SARISSA_SECONDS);
        });
        return line(bench, "with an engine each", sarissa, 11);
    }

    private static Line line(Bench bench, String how, Filled sarissa, int factor) {
        Line line = new Line("10 Ray workers %s, a column each, %s fragments, committing every 10"
                        .formatted(how, Text.number(fragments(bench))))
                .sarissa(sarissa)
                .target("no failed commit", sarissa.failures() == 0);
        if (!bench.hasPeers()) {
            return line;
        }
        Filled lance = bench.shared("ray pylance", unused -> Filled.by("lance", bench, LANCE_SECONDS));
        return line.lance(lance)
                .ratio(Text.times(sarissa.rate() / lance.rate()) + " pylance's speed")
                .target("≥ " + factor + "× pylance's speed", sarissa.rate() >= factor * lance.rate());
    }
}
