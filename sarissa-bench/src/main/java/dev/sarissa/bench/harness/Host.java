package dev.sarissa.bench.harness;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;

/** The hardware, and this process's use of it. */
public final class Host {
    /** The project's directory. */
    public static final Path HOME = Path.of(System.getProperty("sarissa.home", "."));

    /** The command that starts a JVM like this one. */
    public static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private static final OperatingSystemMXBean SYSTEM =
            ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

    private Host() {}

    /** Runs a command to its end, and returns what it printed. */
    public static String output(ProcessBuilder command) throws IOException {
        Process process = command.redirectError(ProcessBuilder.Redirect.INHERIT).start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8).strip();
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException("%s ended with status %d.".formatted(command.command(), process.exitValue()));
        }
        return output;
    }

    public static String describe(Path directory) throws IOException {
        return "%d × %s, %s of memory, %s, Java %s. Disk: %s, %s to write and sync 4 KiB. Load average at the start: %s."
                .formatted(
                        SYSTEM.getAvailableProcessors(),
                        field("/proc/cpuinfo", "model name").orElse(SYSTEM.getArch()),
                        Text.bytes((double) SYSTEM.getTotalMemorySize()),
                        SYSTEM.getName(),
                        System.getProperty("java.version"),
                        Files.getFileStore(directory).type(),
                        Text.seconds(syncSeconds(directory)),
                        Text.number(SYSTEM.getSystemLoadAverage()));
    }

    private static double syncSeconds(Path directory) throws IOException {
        Path file = Files.createTempFile(directory, "sarissa-bench-", "");
        try (FileChannel channel =
                FileChannel.open(file, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE)) {
            double[] seconds = new double[51];
            for (int i = 0; i < seconds.length; i++) {
                long start = System.nanoTime();
                channel.write(ByteBuffer.allocate(4096));
                channel.force(false);
                seconds[i] = Stopwatch.secondsSince(start);
            }
            Arrays.sort(seconds);
            return seconds[seconds.length / 2];
        }
    }

    /** The CPU time that this process has used, on all its threads. */
    public static double cpuSeconds() {
        return SYSTEM.getProcessCpuTime() / 1e9;
    }

    /** The heap in use after a full collection. */
    public static long liveHeapBytes() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    /** The most memory that this process has had resident, native memory included. Only Linux tells. */
    public static String peakMemory() {
        return peakBytes(ProcessHandle.current().pid())
                .map(bytes -> Text.bytes(bytes.doubleValue()) + " resident")
                .orElse("memory unknown");
    }

    /** The same for any process, while it lives. */
    public static Optional<Long> peakBytes(long pid) {
        return field("/proc/" + pid + "/status", "VmHWM").map(kib -> 1024 * Long.parseLong(kib.replace(" kB", "")));
    }

    /** The bytes that this process has read by system calls, from the page cache too. Only Linux tells. */
    public static long bytesRead() {
        return Long.parseLong(field("/proc/self/io", "rchar")
                .orElseThrow(() -> new IllegalStateException("This system does not count the bytes of reads.")));
    }

    private static Optional<String> field(String file, String name) {
        try (Stream<String> lines = Files.lines(Path.of(file))) {
            return lines.filter(line -> line.startsWith(name))
                    .map(line -> line.substring(line.indexOf(':') + 1).strip())
                    .findFirst();
        } catch (IOException | UncheckedIOException e) {
            return Optional.empty();
        }
    }
}
