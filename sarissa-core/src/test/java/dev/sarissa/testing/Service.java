package dev.sarissa.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A real server on loopback, run by {@code scripts/services}. It ends with this JVM, however that ends. */
public final class Service implements AutoCloseable {
    public static final String USER = "sarissa";
    public static final String SECRET = "sarissa-test-secret";

    private final String kind;
    private final List<String> moreArguments;
    private final Path directory;
    private final int port = closedPort();
    private Process process;

    public Service(String kind) {
        this(kind, List.of());
    }

    /** A {@code standby} of a PostgreSQL server, or a {@code pgbouncer} in front of it. */
    public Service(String kind, Service primary) {
        this(kind, List.of(Integer.toString(primary.port)));
    }

    private Service(String kind, List<String> moreArguments) {
        this.kind = kind;
        this.moreArguments = moreArguments;
        try {
            directory = Files.createTempDirectory("sarissa-" + kind);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        start();
    }

    /** A loopback port on which nothing listens. */
    public static int closedPort() {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static boolean hasMinio() {
        return script("minio").onExit().join().exitValue() == 0;
    }

    public static boolean hasPgBouncer() {
        return script("pgbouncer").onExit().join().exitValue() == 0;
    }

    private static Process script(String... arguments) {
        Path script = Stream.iterate(Path.of("").toAbsolutePath(), Objects::nonNull, Path::getParent)
                .map(folder -> folder.resolve("scripts/services"))
                .filter(Files::exists)
                .findFirst()
                .orElseThrow();
        try {
            return new ProcessBuilder(Stream.concat(Stream.of(script.toString()), Stream.of(arguments))
                            .toList())
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public int port() {
        return port;
    }

    /** Starts the server on the data that it had, and returns when it takes requests. */
    public void start() {
        process = script(
                Stream.concat(Stream.of(kind, directory.toString(), Integer.toString(port)), moreArguments.stream())
                        .toArray(String[]::new));
        long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(5);
        try {
            while (!isReady()) {
                if (process.waitFor(50, TimeUnit.MILLISECONDS) || System.nanoTime() > deadline) {
                    throw new IllegalStateException(kind + " did not start. Its log is in " + directory);
                }
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private boolean isReady() {
        try {
            if (kind.equals("postgres") || kind.equals("standby")) {
                return process.getInputStream().available() > 0;
            }
            try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
                if (kind.equals("pgbouncer")) {
                    return true;
                }
                socket.getOutputStream().write("GET /tables HTTP/1.0\r\nHost: localhost\r\n\r\n".getBytes(UTF_8));
                return new String(socket.getInputStream().readNBytes(12), UTF_8).matches("HTTP/1.. [24]..");
            }
        } catch (IOException e) {
            return false;
        }
    }

    /** Ends the server without warning. */
    public void crash() {
        try {
            process.getOutputStream().close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        process.onExit().join();
    }

    @Override
    public void close() throws IOException {
        crash();
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }
}
