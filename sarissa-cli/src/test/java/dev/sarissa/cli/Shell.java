package dev.sarissa.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Runs many command lines in one child process, whose only AWS, PostgreSQL and Sarissa variables are those given. */
final class Shell implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Process process;

    Shell(Map<String, String> variables) throws IOException {
        ProcessBuilder builder = Run.child(List.of()).redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.command().set(builder.command().indexOf(Main.class.getName()), Shell.class.getName());
        builder.environment().keySet().removeIf(name -> name.matches("(AWS_|PG|SARISSA_).*"));
        builder.environment().putAll(variables);
        process = builder.start();
    }

    Run run(Object... arguments) throws IOException {
        process.outputWriter(UTF_8)
                .write(JSON.writeValueAsString(
                                Stream.of(arguments).map(String::valueOf).toList()) + "\n");
        process.outputWriter(UTF_8).flush();
        return JSON.readValue(process.inputReader(UTF_8).readLine(), Run.class);
    }

    @Override
    public void close() throws IOException {
        process.getOutputStream().close();
        process.onExit().join();
    }

    public static void main(String[] none) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        PrintStream out = new PrintStream(System.out, true, UTF_8);
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            ByteArrayOutputStream log = new ByteArrayOutputStream();
            System.setErr(new PrintStream(log, true, UTF_8));
            Run run = Run.of(JSON.readValue(line, Object[].class));
            out.println(JSON.writeValueAsString(new Run(run.status(), run.out(), log.toString(UTF_8) + run.err())));
        }
        System.exit(0);
    }
}
