package dev.sarissa.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** A JVM that runs one probe. It ends with its parent, however that ends. */
public final class ProbeJvm<T> {
    private static final String PROBE = "probe";
    private static final String OUTCOME = "outcome";
    private static final String LOG = "log";

    private final Path directory;
    private final Process process;

    ProbeJvm(Path directory, List<String> jvmOptions, int limitSeconds, BenchProbe<T> probe) {
        this.directory = Disk.makeDirectory(directory);
        List<String> command = new ArrayList<>();
        command.add(Host.JAVA);
        command.addAll(jvmOptions);
        command.addAll(List.of(
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "-XX:+ExitOnOutOfMemoryError",
                "-Djava.io.tmpdir=" + directory,
                "-cp",
                System.getProperty("java.class.path"),
                ProbeJvm.class.getName(),
                directory.toString(),
                Integer.toString(limitSeconds)));
        try {
            write(directory.resolve(PROBE), probe);
            process = new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(Redirect.to(directory.resolve(LOG).toFile()))
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits for the JVM to end. If it failed, its output goes to standard error. */
    @SuppressWarnings("unchecked") // The child wrote what its probe returned.
    public Measured<T> outcome() {
        int status = process.onExit().join().exitValue();
        try {
            if (status == 0) {
                return (Measured<T>) read(directory.resolve(OUTCOME));
            }
            String log = new String(Files.readAllBytes(directory.resolve(LOG)), UTF_8);
            System.err.print(log);
            return Measured.missing("failed: " + log.lines().findFirst().orElse("exit status " + status));
        } catch (IOException | ClassNotFoundException e) {
            throw new IllegalStateException(e);
        } finally {
            Disk.delete(directory);
        }
    }

    void kill() {
        process.destroyForcibly().onExit().join();
    }

    /** The child's side. Its arguments are its directory and its limit in seconds. */
    public static void main(String[] args) {
        Path directory = Path.of(args[0]);
        int limitSeconds = Integer.parseInt(args[1]);
        daemon(
                () -> {
                    System.in.transferTo(OutputStream.nullOutputStream());
                    return Measured.missing("stopped");
                },
                directory);
        daemon(() -> Stopwatch.awaitOverrun(limitSeconds), directory);
        finish(() -> Measured.of(((BenchProbe<?>) read(directory.resolve(PROBE))).run()), directory);
    }

    private static void daemon(Callable<Measured<?>> work, Path directory) {
        Thread thread = new Thread(() -> finish(work, directory));
        thread.setDaemon(true);
        thread.start();
    }

    /** The first thread to get here with an outcome ends the JVM. */
    @SuppressWarnings("CatchAndPrintStackTrace") // The parent reports it.
    private static void finish(Callable<Measured<?>> work, Path directory) {
        try {
            Measured<?> outcome = work.call();
            synchronized (ProbeJvm.class) {
                write(directory.resolve(OUTCOME), outcome);
                System.exit(0);
            }
        } catch (Exception | Error e) {
            e.printStackTrace();
            System.exit(1);
        }
    }

    private static void write(Path file, Object value) throws IOException {
        try (ObjectOutputStream out = new ObjectOutputStream(Files.newOutputStream(file))) {
            out.writeObject(value);
        }
    }

    private static Object read(Path file) throws IOException, ClassNotFoundException {
        try (ObjectInputStream in = new ObjectInputStream(Files.newInputStream(file))) {
            return in.readObject();
        }
    }
}
