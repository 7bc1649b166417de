package dev.sarissa.bench;

import static java.util.Objects.requireNonNull;

import dev.sarissa.bench.harness.Cost;
import dev.sarissa.bench.harness.Text;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.SortedMap;
import java.util.function.DoubleFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;

/** Draws the bytes and the time of a commit against table size, as an SVG with two log-log panels. */
final class Chart {
    private static final int WIDTH = 880;
    private static final int HEIGHT = 400;
    private static final int TOP = 96;
    private static final int BOTTOM = 340;
    private static final int PANEL_WIDTH = 290;

    /** It has a background of its own, since a page's theme need not be the one that the browser reports. */
    private static final String STYLE = """
            svg { font: 13px system-ui, sans-serif; }
            .page { fill: #fff; } text { fill: #1f2328; } .grid { stroke: #d8dee4; }
            .s0 { color: #0b62c4; } .s1 { color: #c2500a; } .s2 { color: #5c6570; }
            .head { font-weight: 600; } .value { fill: currentColor; font-weight: 600; }
            polyline { fill: none; stroke: currentColor; stroke-width: 2.5; } circle { fill: currentColor; }
            .s1 polyline { stroke-dasharray: 8 4; } .s2 polyline { stroke-dasharray: 2 3; }
            @media (prefers-color-scheme: dark) {
              .page { fill: #0d1117; } text { fill: #e6edf3; } .grid { stroke: #30363d; }
              .s0 { color: #58a6ff; } .s1 { color: #f5a054; } .s2 { color: #a8b1bb; }
            }
            """;

    private final List<Series> series;
    private final StringBuilder svg = new StringBuilder();

    /** One system's costs, by the fragments in the table. */
    record Series(String name, SortedMap<Integer, Cost> costs) {}

    /** A logarithmic axis from one tick to another, with its ends in pixels. */
    private record Axis(List<Double> ticks, double from, double to) {
        /** The fewest ticks, of an ascending endless series, that span the values. */
        static Axis spanning(DoubleStream values, DoubleFunction<Double> tick, double from, double to) {
            DoubleSummaryStatistics range = values.summaryStatistics();
            int first = 0;
            while (tick.apply(first + 1) <= range.getMin()) {
                first++;
            }
            int last = first + 1;
            while (tick.apply(last) < range.getMax()) {
                last++;
            }
            return new Axis(
                    DoubleStream.iterate(first, i -> i + 1)
                            .limit(last - first + 1L)
                            .mapToObj(tick)
                            .toList(),
                    from,
                    to);
        }

        double place(double value) {
            return from
                    + (to - from)
                            * Math.log(value / ticks.get(0))
                            / Math.log(ticks.get(ticks.size() - 1) / ticks.get(0));
        }
    }

    private Chart(List<Series> series) {
        this.series = series.stream().filter(one -> !one.costs().isEmpty()).toList();
    }

    static String draw(List<Series> series) {
        return new Chart(series).draw();
    }

    private String draw() {
        String title = "The cost of committing a column for 10 adjacent fragments";
        add(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %1$d %2$d' role='img'>",
                WIDTH, HEIGHT);
        add("<title>%s</title>\n<style>\n%s</style>", title, STYLE);
        add("<rect class='page' width='%d' height='%d' rx='6'/>", WIDTH, HEIGHT);
        add("<text class='head' x='16' y='28' style='font-size: 16px'>%s</text>", title);
        for (int i = 0; i < series.size(); i++) {
            int x = 16 + 110 * i;
            add(
                    "<g class='s%d'><polyline points='%d,48 %d,48'/><text x='%d' y='52'>%s</text></g>",
                    i, x, x + 32, x + 38, series.get(i).name());
        }
        panel(
                72,
                "Metadata written",
                Cost::bytes,
                i -> Math.pow(1024, Math.floor(i / 3)) * Math.pow(10, i % 3),
                Text::bytes);
        panel(512, "Time", Cost::seconds, i -> Math.pow(10, i - 6), Text::seconds);
        add("</svg>");
        return svg.toString();
    }

    private void panel(
            int left,
            String heading,
            ToDoubleFunction<Cost> figure,
            DoubleFunction<Double> tick,
            DoubleFunction<String> label) {
        int right = left + PANEL_WIDTH;
        Axis x = Axis.spanning(
                series.stream().flatMap(one -> one.costs().keySet().stream()).mapToDouble(Integer::doubleValue),
                i -> Math.pow(10, i),
                left,
                right);
        Axis y = Axis.spanning(
                series.stream().flatMap(one -> one.costs().values().stream()).mapToDouble(figure), tick, BOTTOM, TOP);
        add("<text class='head' x='%d' y='%d'>%s</text>", left, TOP - 12, heading);
        add("<text x='%d' y='%d' text-anchor='middle'>Fragments in the table</text>", (left + right) / 2, BOTTOM + 42);
        for (double value : x.ticks()) {
            add("<path class='grid' d='M%.1f %dV%d'/>", x.place(value), TOP, BOTTOM);
            add(
                    "<text x='%.1f' y='%d' text-anchor='middle'>%s</text>",
                    x.place(value), BOTTOM + 20, Text.number(value));
        }
        for (double value : y.ticks()) {
            add("<path class='grid' d='M%d %.1fH%d'/>", left, y.place(value), right);
            add("<text x='%d' y='%.1f' text-anchor='end'>%s</text>", left - 8, y.place(value) + 4, label.apply(value));
        }
        lines(x, y, figure, label);
    }

    /** Each line ends in its last value. Labels that would overlap are moved down. */
    private void lines(Axis x, Axis y, ToDoubleFunction<Cost> figure, DoubleFunction<String> label) {
        ToDoubleFunction<Series> last = one ->
                figure.applyAsDouble(requireNonNull(one.costs().get(one.costs().lastKey())));
        double labelY = 0;
        for (Series one : series.stream()
                .sorted(Comparator.comparingDouble(last).reversed())
                .toList()) {
            add("<g class='s%d'>", series.indexOf(one));
            add(
                    "<polyline points='%s'/>",
                    one.costs().entrySet().stream()
                            .map(point -> String.format(
                                    Locale.ROOT,
                                    "%.1f,%.1f",
                                    x.place(point.getKey()),
                                    y.place(figure.applyAsDouble(point.getValue()))))
                            .collect(Collectors.joining(" ")));
            one.costs()
                    .forEach((fragments, cost) -> add(
                            "<circle cx='%.1f' cy='%.1f' r='3.5'/>",
                            x.place(fragments), y.place(figure.applyAsDouble(cost))));
            labelY = Math.max(labelY + 15, y.place(last.applyAsDouble(one)) + 4);
            add(
                    "<text class='value' x='%.1f' y='%.1f'>%s</text>\n</g>",
                    x.place(one.costs().lastKey()) + 9, labelY, label.apply(last.applyAsDouble(one)));
        }
    }

    @SuppressWarnings("AnnotateFormatMethod") // Its annotation is not among the dependencies.
    private void add(String format, Object... arguments) {
        svg.append(String.format(Locale.ROOT, format, arguments)).append('\n');
    }
}
