package dev.sarissa.bench.corpus;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sarissa.bench.fixture.PythonScript;
import dev.sarissa.bench.fixture.Server;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Suite;
import dev.sarissa.bench.harness.Text;
import dev.sarissa.cli.internal.corpus.CorpusColumn;
import java.util.ArrayList;
import java.util.List;

/** The Python package with the engine in its process, beside pylance, on the rows of the corpus. */
public final class PythonSuite {
    public static final Suite SUITE = new Suite(
            "python",
            10L << 30,
            List.of(
                    new Suite.Row("py-reads", PythonSuite::reads),
                    new Suite.Row("py-writes", PythonSuite::writes),
                    new Suite.Row("py-epoch", PythonEpochs::run),
                    new Suite.Row("py-start", PythonSuite::start),
                    new Suite.Row("py-memory", PythonSuite::memory),
                    new Suite.Row("py-requests", PythonSuite::requests),
                    new Suite.Row("py-ray", bench -> List.of(RayColumns.inProcess(bench)))));

    private PythonSuite() {}

    private static List<String> columns(Bench bench) {
        return CorpusSample.chosen(bench).stream().map(CorpusColumn::columnName).toList();
    }

    private static Line race(String work, Both<JsonNode> results, String pointer, double factor) {
        return Both.race(work, results.map(result -> result.requiredAt(pointer).asDouble()), factor);
    }

    private static List<Line> reads(Bench bench) {
        PythonScripts scripts = new PythonScripts(bench);
        List<String> columns = columns(bench);
        scripts.write(columns);
        List<Object> runs = List.of(
                "--scans", bench.scaled(12, 4), "--takes", bench.scaled(100, 1), "--singles", bench.scaled(2000, 2));
        Both<JsonNode> results = scripts.both(
                side -> scripts.run("reads.py", side, scripts.data().directory(), columns, runs));
        List<Line> lines = new ArrayList<>();
        for (String column : columns) {
            CorpusSample sample = scripts.data().sample(column);
            lines.add(race("scan " + sample, results, "/" + column + "/scan", 1.5));
            lines.add(race("take 256 at random from " + sample, results, "/" + column + "/take", 1.5));
            lines.add(race("take 1 at random from " + sample, results, "/" + column + "/single", 1));
        }
        return lines;
    }

    private static List<Line> writes(Bench bench) {
        PythonScripts scripts = new PythonScripts(bench);
        PythonData data = scripts.data();
        List<String> columns = columns(bench);
        scripts.need(columns);
        scripts.need(List.of("text"));
        int runs = bench.scaled(5, 1);
        Both<JsonNode> results = scripts.both(side ->
                scripts.run("writes.py", side, data.directory(), columns, "--creates", runs, "--backfills", runs));
        List<Line> lines = new ArrayList<>();
        for (String column : columns) {
            lines.add(race("create a table of " + data.sample(column) + ", synced", results, "/create/" + column, 0.9));
        }
        lines.add(race("backfill a column from " + data.sample("text"), results, "/backfill", 1.3));
        return lines;
    }

    private static List<Line> requests(Bench bench) {
        try (Server server = new Server("s3proxy")) {
            JsonNode counts = PythonScript.runOnHostNetwork("count_requests.py", server.port());
            return List.of(
                    requestsLine(
                            "a warm take of one row", counts.required("take").size(), 3),
                    requestsLine(
                            "a backfill after one appended row",
                            counts.required("backfill").size(),
                            25));
        }
    }

    private static Line requestsLine(String work, int count, int most) {
        return new Line("requests to S3: " + work).sarissa(count).target("≤ " + most, count <= most);
    }

    private static List<Line> start(Bench bench) {
        PythonScripts scripts = new PythonScripts(bench);
        scripts.need(List.of(PythonData.SMALL, PythonData.LARGE));
        JsonNode results = scripts.run("start.py", scripts.data().directory(), "--runs", bench.scaled(5, 1));
        JsonNode small = results.required(PythonData.SMALL);
        JsonNode large = results.required(PythonData.LARGE);
        double stateBytes = large.required("state_bytes").asDouble();
        return List.of(
                growth("a loader's first batch", "first", small, large),
                growth("a resume mid-epoch", "resume", small, large),
                new Line("its state, as JSON").sarissa(Text.bytes(stateBytes)).target("< 1 KiB", stateBytes < 1024));
    }

    private static Line growth(String work, String figure, JsonNode small, JsonNode large) {
        double smallSeconds = small.required(figure).asDouble();
        double largeSeconds = large.required(figure).asDouble();
        return new Line("%s rows in shared files: %s".formatted(rows(large), work))
                .sarissa(Text.seconds(largeSeconds))
                .ratio("%s the %s of %s rows"
                        .formatted(Text.times(largeSeconds / smallSeconds), Text.seconds(smallSeconds), rows(small)))
                .target("< 2× the time", largeSeconds < 2 * smallSeconds);
    }

    private static String rows(JsonNode table) {
        return Text.number(table.required("rows").asDouble());
    }

    private static List<Line> memory(Bench bench) {
        PythonScripts scripts = new PythonScripts(bench);
        scripts.need(List.of("embedding", PythonData.STREAM));
        return List.of(memory(scripts, "scan", "a scan"), memory(scripts, "loader", "a loader's epoch"));
    }

    private static Line memory(PythonScripts scripts, String way, String work) {
        JsonNode result = scripts.run("memory.py", way, scripts.data().directory());
        double peak = result.required("peak").asDouble();
        return new Line("stream %s of `embedding` in a shared file by %s"
                        .formatted(Text.bytes(result.required("bytes").asDouble()), work))
                .sarissa("%s resident, %s"
                        .formatted(
                                Text.bytes(peak),
                                Text.seconds(result.required("seconds").asDouble())))
                .target("< 1 GiB resident", peak < 1 << 30);
    }
}
