package dev.sarissa.bench;

import dev.sarissa.bench.harness.Suite;
import java.util.List;

/** The Spark connector. */
final class SparkSuite {
    static final Suite SUITE = new Suite("spark", 2L << 30, List.of());

    private SparkSuite() {}
}
