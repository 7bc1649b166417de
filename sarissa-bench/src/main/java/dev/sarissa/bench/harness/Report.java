package dev.sarissa.bench.harness;

import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lines as a Markdown table. */
public final class Report {
    static final List<String> HEADINGS = List.of("Work", "Lance", "Iceberg", "Sarissa", "Ratio", "Target", "Result");

    private Report() {}

    /** Columns that are empty in every line are left out. */
    public static String table(List<Line> lines) {
        List<Integer> used = IntStream.range(0, HEADINGS.size())
                .filter(column -> lines.stream()
                        .anyMatch(line -> !line.cells().get(column).isEmpty()))
                .boxed()
                .toList();
        return Stream.concat(
                        Stream.of(HEADINGS, Collections.nCopies(HEADINGS.size(), "---")),
                        lines.stream().map(Line::cells))
                .map(cells -> used.stream()
                        .map(column -> cells.get(column).replace("|", "\\|").replace('\n', ' '))
                        .collect(Collectors.joining(" | ", "| ", " |\n")))
                .collect(Collectors.joining());
    }
}
