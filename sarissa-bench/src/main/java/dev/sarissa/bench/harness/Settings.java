package dev.sarissa.bench.harness;

import dev.sarissa.TableOptions;
import java.nio.file.Path;
import java.util.List;

/**
 * How to run the suites.
 *
 * @param scale multiplies every size; the targets are meant for 1
 * @param peers whether Lance and Iceberg are measured
 * @param fork whether each measurement gets a JVM of its own, which is what enforces its heap
 */
public record Settings(
        double scale,
        Path directory,
        TableOptions tableOptions,
        boolean peers,
        boolean fork,
        List<String> jvmOptions) {}
