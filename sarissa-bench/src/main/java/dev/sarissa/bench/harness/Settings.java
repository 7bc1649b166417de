package dev.sarissa.bench.harness;

import dev.sarissa.TableOptions;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How to run the suites.
 *
 * @param scale multiplies every size; the targets are meant for 1
 * @param columns the column manifests of the wide table
 * @param chart the file to draw the cost of commits in
 * @param peers whether Lance and Iceberg are measured
 * @param fork whether each measurement gets a JVM of its own, which is what enforces its heap
 */
public record Settings(
        double scale,
        int columns,
        Path directory,
        @Nullable Path chart,
        TableOptions tableOptions,
        boolean peers,
        boolean fork,
        List<String> jvmOptions) {}
