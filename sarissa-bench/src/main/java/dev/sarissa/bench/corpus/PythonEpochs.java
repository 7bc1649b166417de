package dev.sarissa.bench.corpus;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sarissa.bench.fixture.DelayingProxy;
import dev.sarissa.bench.fixture.Server;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Measured;
import dev.sarissa.bench.harness.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The speed and the quality of a shuffled epoch, beside pylance's two ways to shuffle. */
final class PythonEpochs {
    private static final Duration DELAY = Duration.ofMillis(25);
    private static final int TAKES_LIMIT_SECONDS = 2;
    private static final List<String> TABLE = List.of(PythonData.EPOCH);

    private final Bench bench;
    private final PythonScripts scripts;

    private PythonEpochs(Bench bench) {
        this.bench = bench;
        scripts = new PythonScripts(bench);
    }

    static List<Line> run(Bench bench) {
        return new PythonEpochs(bench).run();
    }

    private List<Line> run() {
        scripts.write(TABLE);
        List<Line> lines = new ArrayList<>(race("local", 3, List.of()));
        try (Server server = new Server("s3proxy");
                DelayingProxy proxy = new DelayingProxy(server.port(), DELAY)) {
            scripts.write(TABLE, "--s3-port", server.port());
            String place = "on S3 with %d ms a request (simulated)".formatted(DELAY.toMillis());
            lines.addAll(race(place, 5, List.of("--s3-port", proxy.port())));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        lines.addAll(quality());
        return lines;
    }

    /** Rows a second. */
    private record Rate(double rows, boolean cutOff) {
        @Override
        public String toString() {
            return Text.number(rows) + " rows/s" + (cutOff ? ", cut off after " + TAKES_LIMIT_SECONDS + " s" : "");
        }
    }

    private Rate rate(String way, List<Object> store, Object... options) {
        JsonNode result = scripts.run(
                "epoch.py", way, scripts.data().directory(), "--epochs", bench.scaled(3, 1), store, List.of(options));
        return new Rate(
                result.required("rate").asDouble(), result.required("cut_off").asBoolean());
    }

    private List<Line> race(String place, double takesFactor, List<Object> store) {
        String work = "a shuffled epoch of %s token lists, %s"
                .formatted(Text.number(scripts.data().sample(PythonData.EPOCH).rows()), place);
        Rate loader = rate("loader", store);
        Measured<Rate> takes = bench.peer(() -> rate("takes", store, "--limit", TAKES_LIMIT_SECONDS));
        Measured<Rate> sampler = bench.peer(() -> rate("sampler", store));
        return List.of(
                line(work + ", beside shuffled takes", takes, loader, takesFactor),
                line("the same beside Lance's sampler", sampler, loader, 1));
    }

    private static Line line(String work, Measured<Rate> lance, Rate sarissa, double factor) {
        return new Line(work)
                .lance(lance)
                .sarissa(sarissa)
                .speed("Lance", lance.map(rate -> 1 / rate.rows()), 1 / sarissa.rows(), factor);
    }

    private List<Line> quality() {
        String data = scripts.data().directory();
        JsonNode own = scripts.run("quality.py", data, "loader", "--ids", bench.scaled(10_000_000, 2000));
        Measured<JsonNode> lance = bench.peer(() -> scripts.run("quality.py", data, "takes", "sampler"));
        return List.of(
                new Line("the quality of that order, beside shuffled takes")
                        .lance(lance.map(orders -> describe(orders.required("takes"))))
                        .sarissa(describe(own.required("loader"))),
                new Line("the same of Lance's sampler")
                        .lance(lance.map(orders -> describe(orders.required("sampler")))),
                new Line("the same on a table of %s ids"
                                .formatted(
                                        Text.number(own.requiredAt("/ids/rows").asDouble())))
                        .sarissa(describe(own.required("ids"))));
    }

    private static String describe(JsonNode order) {
        return String.format(
                Locale.ROOT,
                "spread %.3f in a batch, %.3f in 64; correlation %.3f",
                order.required("batch").asDouble(),
                order.required("run").asDouble(),
                order.required("correlation").asDouble());
    }
}
