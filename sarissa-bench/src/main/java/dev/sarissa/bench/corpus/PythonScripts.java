package dev.sarissa.bench.corpus;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sarissa.bench.fixture.PythonScript;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Disk;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Runs the scripts of {@link PythonSuite}, on data that is made when a row first needs it. */
final class PythonScripts {
    static final String SARISSA = "sarissa";
    static final String LANCE = "lance";

    private final Bench bench;
    private final PythonData data;

    PythonScripts(Bench bench) {
        this.bench = bench;
        data = new PythonData(bench.shared("python data", folder -> folder), CorpusSample.corpus(bench), bench.scale());
    }

    PythonData data() {
        return data;
    }

    /** Makes those of {@link PythonData}'s files and tables that no row has made. */
    void need(List<String> names) {
        PythonData sent = data;
        List<String> missing = names.stream().filter(name -> !sent.has(name)).toList();
        if (!missing.isEmpty()) {
            bench.prepare(2048, () -> {
                sent.make(missing);
                return true;
            });
        }
    }

    /** Has each side write its own tables of some Arrow files. */
    void write(List<String> names, Object... options) {
        need(names);
        both(side -> run("tables.py", side, data.directory(), names, List.of(options)));
    }

    /** A list among the arguments stands for its items. */
    JsonNode run(String script, Object... arguments) {
        Disk.sync();
        return PythonScript.runOnHostNetwork(
                script,
                Arrays.stream(arguments)
                        .flatMap(argument -> argument instanceof List<?> list ? list.stream() : Stream.of(argument))
                        .toArray());
    }

    Both<JsonNode> both(Function<String, JsonNode> side) {
        return new Both<>(side.apply(SARISSA), bench.peer(() -> side.apply(LANCE)));
    }
}
