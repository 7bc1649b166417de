package dev.sarissa.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The outcome of one command line, run in this process. */
record Run(int status, String out, String err) {
    static Run of(Object... arguments) {
        return fed(InputStream.nullInputStream(), false, arguments);
    }

    /** The same with standard input, and perhaps with a terminal for standard error. */
    static Run fed(InputStream in, boolean watched, Object... arguments) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        Console console = new Console(in, out, new PrintStream(err, true, UTF_8), false, watched);
        int status = Main.run(console, strings(arguments));
        return new Run(status, out.toString(UTF_8), err.toString(UTF_8));
    }

    /** The output of a command that must succeed. */
    static String text(Object... arguments) {
        Run run = of(arguments);
        assertThat(run.status).as(run.err).isZero();
        return run.out;
    }

    /** The JSON result of a command that must succeed. */
    static JsonNode json(Object... arguments) throws IOException {
        String out =
                text(Stream.concat(Stream.of(arguments), Stream.of("--json")).toArray());
        assertThat(out).hasLineCount(1);
        JsonNode result = new ObjectMapper().readTree(out);
        assertThat(result.path("io").fieldNames())
                .toIterable()
                .contains("reads", "writes", "bytes_read", "bytes_written");
        return result;
    }

    /** Some fields of the JSON result, such as {@code "version=1 rows=3"}. */
    static String fields(String names, Object... arguments) throws IOException {
        JsonNode result = json(arguments);
        return Stream.of(names.split(" "))
                .map(name -> name + "=" + result.get(name))
                .collect(Collectors.joining(" "));
    }

    /** The one-line error of a command that must fail with this status. */
    static String error(int status, Object... arguments) {
        Run run = of(arguments);
        assertThat(run.status).as(run.err).isEqualTo(status);
        assertThat(run.err).startsWith("error: ").hasLineCount(1).doesNotContain("Exception");
        return run.err;
    }

    /** Prepares the same command line in a JVM of its own. */
    static ProcessBuilder child(List<String> jvmOptions, Object... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path")));
        command.addAll(jvmOptions);
        command.add(Main.class.getName());
        command.addAll(List.of(strings(arguments)));
        return new ProcessBuilder(command);
    }

    /** Writes a CSV file whose ids run from {@code from} to just before {@code to}. */
    static Path csv(Path directory, int from, int to) throws IOException {
        String rows =
                IntStream.range(from, to).mapToObj(id -> id + ",n" + id + "\n").collect(Collectors.joining());
        return Files.writeString(directory.resolve("rows-%d-%d.csv".formatted(from, to)), "id,name\n" + rows);
    }

    private static String[] strings(Object... arguments) {
        return Stream.of(arguments).map(String::valueOf).toArray(String[]::new);
    }
}
