package dev.sarissa.bench.harness;

import java.util.List;
import java.util.function.Function;

/**
 * Rows that are printed as one table.
 *
 * @param diskBytes the most disk that it takes at full scale
 */
public record Suite(String name, long diskBytes, List<Row> rows) {
    /** Work that can be run alone by its name. It throws if a result is wrong. */
    public record Row(String name, Function<Bench, List<Line>> run) {}
}
