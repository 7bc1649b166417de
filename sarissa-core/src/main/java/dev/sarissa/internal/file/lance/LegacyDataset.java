package dev.sarissa.internal.file.lance;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.storage.FileErrors;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLDecoder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;

/**
 * A local dataset in the legacy format 0.1. An import copies such rows once, and no table's rows are ever read this way.
 * Lance's library can abort on a damaged file, so it runs in a JVM of its own: a {@link LegacyProcess}.
 */
public final class LegacyDataset implements AutoCloseable {
    private static final int REASON_CHARS_MAX = 500;

    private final Path rows;
    private final Path log;
    private final BufferAllocator allocator;
    private final Process process;
    private final PrintWriter requests;
    private final BufferedReader replies;

    /**
     * Opens a dataset that has no deletions and no stable row ids. Only its manifest need be there yet.
     *
     * @param directory the caller's own, which also gets this class's temporary files
     */
    public LegacyDataset(Path directory, BufferAllocator allocator) {
        this.allocator = allocator;
        rows = directory.resolve("rows.arrows");
        log = directory.resolve("log");
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        ProcessBuilder builder = new ProcessBuilder(
                        java.toString(),
                        "--add-opens=java.base/java.nio=ALL-UNNAMED",
                        "-XX:+UseSerialGC",
                        "-XX:ErrorFile=" + directory.resolve("crash"),
                        "-Dfile.encoding=UTF-8",
                        "-Djava.io.tmpdir=" + directory,
                        "-Djava.library.path=" + System.getProperty("java.library.path"),
                        LegacyProcess.class.getName(),
                        directory.toString(),
                        rows.toString())
                .redirectError(log.toFile());
        builder.environment().put("CLASSPATH", classPath());
        builder.environment().remove("RUST_BACKTRACE");
        try {
            process = builder.start();
        } catch (IOException e) {
            throw FileErrors.cannot("run", java, e);
        }
        requests = new PrintWriter(process.outputWriter(UTF_8), true);
        replies = process.inputReader(UTF_8);
    }

    /** This JVM's own, and the jars that a host such as Spark has added to it. */
    private static String classPath() {
        List<String> entries = new ArrayList<>();
        for (ClassLoader each = LegacyDataset.class.getClassLoader(); each != null; each = each.getParent()) {
            for (URL url : each instanceof URLClassLoader added ? added.getURLs() : new URL[0]) {
                if (url.getProtocol().equals("file")) {
                    entries.add(URLDecoder.decode(url.getPath().replace("+", "%2B"), UTF_8));
                }
            }
        }
        entries.add(System.getProperty("java.class.path"));
        return String.join(File.pathSeparator, entries);
    }

    /**
     * A fragment's rows from one offset up to another. The caller closes the reader before it asks for more.
     *
     * @param files what an error names
     */
    public ArrowReader read(long fragmentId, int start, int end, String files) {
        requests.println(Fragment.address(fragmentId, start) + " " + (end - start));
        try {
            // A JVM's agents may print too.
            for (String line = replies.readLine(); line != null; line = replies.readLine()) {
                if (line.endsWith(LegacyProcess.DONE)) {
                    return new ArrowStreamReader(FileChannel.open(rows), allocator);
                }
            }
            int status = process.onExit().join().exitValue();
            throw new InvalidInputException("Lance cannot read the legacy data in %s, which may be damaged: %s"
                    .formatted(files, reason(status)));
        } catch (IOException e) {
            throw FileErrors.cannot("read", rows, e);
        }
    }

    /** An error's message, or that of the panic that came first, is the last of what the process printed. */
    private String reason(int status) throws IOException {
        String text = new String(Files.readAllBytes(log), UTF_8)
                .replaceAll("[\\s\\p{Cntrl}]+", " ")
                .strip();
        int panic = text.indexOf("panicked at");
        int start = panic >= 0 ? panic : Math.max(0, text.length() - REASON_CHARS_MAX);
        return text.isEmpty()
                ? "its process ended with status " + status
                : text.substring(start, Math.min(text.length(), start + REASON_CHARS_MAX));
    }

    @Override
    public void close() {
        requests.close();
        process.destroyForcibly().onExit().join();
    }
}
