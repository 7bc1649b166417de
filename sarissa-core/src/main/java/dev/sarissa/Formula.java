package dev.sarissa;

import java.util.List;

/**
 * The SQL that computes one output of a job. A table records it, so that a refresh can run it again.
 *
 * @param column the output
 * @param inputs those of the job's inputs that it reads
 * @param dialect whose SQL it is, such as {@code duckdb} or {@code spark}
 * @param sql an expression over the inputs
 * @param fingerprint the same for any two texts that differ only in layout
 */
public record Formula(String column, List<String> inputs, String dialect, String sql, String fingerprint) {}
