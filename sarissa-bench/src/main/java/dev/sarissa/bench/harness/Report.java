package dev.sarissa.bench.harness;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lines as a Markdown table. */
public final class Report {
    private Report() {}

    /** Lines with the same headings share a table. */
    public static String table(List<Line> lines) {
        return lines.stream()
                .collect(Collectors.groupingBy(Line::headings, LinkedHashMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .map(group -> table(group.getKey(), group.getValue()))
                .collect(Collectors.joining("\n"));
    }

    /** Columns that are empty in every line are left out. */
    private static String table(List<String> headings, List<Line> lines) {
        List<Integer> used = IntStream.range(0, headings.size())
                .filter(column -> lines.stream()
                        .anyMatch(line -> !line.cells().get(column).isEmpty()))
                .boxed()
                .toList();
        return Stream.concat(
                        Stream.of(headings, Collections.nCopies(headings.size(), "---")),
                        lines.stream().map(Line::cells))
                .map(cells -> used.stream()
                        .map(column -> cells.get(column).replace("|", "\\|").replace('\n', ' '))
                        .collect(Collectors.joining(" | ", "| ", " |\n")))
                .collect(Collectors.joining());
    }
}
