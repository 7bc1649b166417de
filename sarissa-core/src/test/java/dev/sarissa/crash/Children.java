package dev.sarissa.crash;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import javax.tools.ToolProvider;

/** Starts child JVMs, and kills them with SIGKILL. */
final class Children implements AutoCloseable {
    private static final int KILLED = 128 + 9;

    /** Replaces Lance's loader, which copies 180 MB on each start and leaves them behind when it is killed. */
    private static final String LOADER = """
            package io.questdb.jar.jni;

            public interface JarJniLoader {
                static void loadLib(Class<?> owner, String folder, String name) {
                    System.loadLibrary(name);
                }
            }
            """;

    private final Path directory;
    private final String location;
    private final Map<Integer, Process> running = new HashMap<>();
    private final Map<Integer, Integer> stepsAtStart = new HashMap<>();

    Children(Path directory, String location) throws IOException {
        this.directory = directory;
        this.location = location;
        String os = System.getProperty("os.name").startsWith("Mac") ? "darwin" : "linux";
        String arch = System.getProperty("os.arch").replaceFirst("amd64|x86_64", "x86-64");
        String library = System.mapLibraryName("lance_jni");
        try (InputStream packed = Children.class.getResourceAsStream("/nativelib/" + os + "-" + arch + "/" + library)) {
            Files.copy(packed, directory.resolve(library));
        }
        Path source = Files.writeString(directory.resolve("JarJniLoader.java"), LOADER);
        int status = ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", "-d", directory.toString(), source.toString());
        assertThat(status).isZero();
    }

    private Path log(int number) {
        return directory.resolve(number + ".log");
    }

    private Path output(int number) {
        return directory.resolve(number + ".out");
    }

    /** The steps that a child has logged, in all its lives. */
    int steps(int number) {
        return (int) log(number).toFile().length();
    }

    /** Whether a child is past its start-up, so that a kill finds it at work. */
    boolean isAtWork(int number) {
        return steps(number) > stepsAtStart.get(number);
    }

    void start(int number) throws IOException {
        if (!Files.exists(log(number))) {
            Files.createFile(log(number));
        }
        stepsAtStart.put(number, steps(number));
        ProcessBuilder builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx128m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "-Djava.library.path=" + directory,
                "-Djava.io.tmpdir=" + directory,
                "-cp",
                directory + File.pathSeparator + System.getProperty("java.class.path"),
                Child.class.getName(),
                location,
                String.valueOf(number),
                log(number).toString());
        builder.environment().put("LANCE_LOG", "off");
        running.put(
                number,
                builder.redirectErrorStream(true)
                        .redirectOutput(Redirect.to(output(number).toFile()))
                        .start());
    }

    /** Fails if any child has ended by itself. */
    void checkAlive() throws IOException {
        for (Map.Entry<Integer, Process> child : running.entrySet()) {
            if (!child.getValue().isAlive()) {
                throw new AssertionError(
                        "Child " + child.getKey() + " ended: " + Files.readString(output(child.getKey())));
            }
        }
    }

    void kill(int number) throws IOException, InterruptedException {
        int status = running.remove(number).destroyForcibly().waitFor();
        assertThat(status).as(Files.readString(output(number))).isEqualTo(KILLED);
    }

    @Override
    public void close() {
        running.values().forEach(Process::destroyForcibly);
        running.values().forEach(process -> process.onExit().join());
    }
}
