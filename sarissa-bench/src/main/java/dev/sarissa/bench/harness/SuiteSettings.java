package dev.sarissa.bench.harness;

import dev.sarissa.TableOptions;
import dev.sarissa.cli.internal.corpus.CorpusColumn;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How to run the suites.
 *
 * @param scale multiplies every size; the targets are meant for 1
 * @param columns the column manifests of the wide table
 * @param corpusColumns the columns that the suite {@code corpus} measures, or none for its usual ones
 * @param chart the file to draw the cost of commits in
 * @param peers whether Lance and Iceberg are measured
 * @param fork whether each measurement gets a JVM of its own, which is what enforces its heap
 */
public record SuiteSettings(
        double scale,
        int columns,
        List<CorpusColumn> corpusColumns,
        Path directory,
        @Nullable Path chart,
        TableOptions tableOptions,
        boolean peers,
        boolean fork,
        List<String> jvmOptions) {}
