package dev.sarissa.bench;

import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Disk;
import dev.sarissa.bench.harness.Host;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Runs one of {@link SparkProbes} in a JVM that has Spark's own jars first, then the bundle, and nothing else of ours. */
final class SparkJvm {
    private static final int LIMIT_MINUTES = 15;

    private SparkJvm() {}

    /** The figures that the probe returns. It ends with this JVM, however that ends. */
    static List<Double> run(Bench bench, int heapMib, String probe, String location, int size) {
        Path directory = Disk.makeDirectory(Path.of(bench.scratch()));
        Path figures = directory.resolve("figures");
        Path log = directory.resolve("log");
        try {
            ProcessBuilder builder = new ProcessBuilder(
                            Host.JAVA,
                            "-Xmx" + heapMib + "m",
                            "-XX:+ExitOnOutOfMemoryError",
                            "--add-opens=java.base/java.nio=ALL-UNNAMED",
                            "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
                            "-Dio.netty.tryReflectionSetAccessible=true",
                            "-Djava.io.tmpdir=" + directory,
                            "-cp",
                            classPath(),
                            SparkJvm.class.getPackageName() + ".SparkProbes",
                            probe,
                            location,
                            Integer.toString(size),
                            figures.toString())
                    .directory(directory.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile());
            builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
            Process process = builder.start();
            if (!process.waitFor(LIMIT_MINUTES, TimeUnit.MINUTES) || process.exitValue() != 0) {
                process.destroyForcibly();
                System.err.print(Files.readString(log));
                throw new IllegalStateException("Spark failed, or took over " + LIMIT_MINUTES + " minutes.");
            }
            return Files.readAllLines(figures).stream().map(Double::valueOf).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    private static String classPath() throws IOException {
        String spark = Host.output(
                new ProcessBuilder(Host.HOME.resolve("scripts/spark-classpath").toString()));
        try (Stream<Path> built = Files.list(Host.HOME.resolve("sarissa-spark/target"))) {
            Path bundle = built.filter(file -> file.toString().endsWith("-bundle.jar"))
                    .findFirst()
                    .orElseThrow(() -> new IllegalStateException("The bundle jar is missing. Use scripts/bench."));
            return String.join(
                    File.pathSeparator,
                    spark,
                    bundle.toString(),
                    Host.HOME.resolve("sarissa-bench/target/sarissa-bench.jar").toString());
        }
    }
}
