package dev.sarissa.bench.harness;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** One line of a report: the figures for some work, and how they stand against its targets. */
public final class Line implements Serializable {
    private static final long serialVersionUID = 1;

    private final String work;
    private final Map<String, String> figures = new LinkedHashMap<>();
    private final List<String> ratios = new ArrayList<>();
    private final List<String> targets = new ArrayList<>();
    private final List<String> missed = new ArrayList<>();
    private final List<String> unjudged = new ArrayList<>();
    private String lance = "";
    private String iceberg = "";
    private String sarissa = "";

    public Line(String work) {
        this.work = work;
    }

    public Line lance(Object figure) {
        lance = figure.toString();
        return this;
    }

    public Line iceberg(Object figure) {
        iceberg = figure.toString();
        return this;
    }

    public Line sarissa(Object figure) {
        sarissa = figure.toString();
        return this;
    }

    /** Shows a figure in a column of its own. */
    public Line figure(String heading, Object figure) {
        figures.put(heading, figure.toString());
        return this;
    }

    /** Shows a ratio, in words. */
    public Line ratio(String text) {
        ratios.add(text);
        return this;
    }

    public Line target(String text, boolean met) {
        targets.add(text);
        if (!met) {
            missed.add(text);
        }
        return this;
    }

    /** Shows Sarissa's speed as a multiple of a peer's. */
    public Line speed(String peer, Measured<Double> peerSeconds, double seconds) {
        if (peerSeconds.value() != null) {
            ratio(Text.times(peerSeconds.require() / seconds) + " " + peer + "'s speed");
        } else if (peerSeconds.overSeconds() > 0) {
            ratio("over " + Text.times(peerSeconds.overSeconds() / seconds) + " " + peer + "'s speed");
        }
        return this;
    }

    /** Shows Sarissa's speed as a multiple of a peer's, which should be at least {@code factor}. */
    public Line speed(String peer, Measured<Double> peerSeconds, double seconds, double factor) {
        speed(peer, peerSeconds, seconds);
        String text = "≥ " + Text.times(factor) + " " + peer + "'s speed";
        if (peerSeconds.value() != null) {
            return target(text, peerSeconds.require() >= factor * seconds);
        }
        if (peerSeconds.overSeconds() < factor * seconds) {
            unjudged.add(text);
        }
        return target(text, true);
    }

    /** Shows both times, and Sarissa's speed as a multiple of Lance's, which should be at least {@code factor}. */
    public Line race(Measured<Double> lanceSeconds, double seconds, double factor) {
        return lance(lanceSeconds.map(Text::seconds))
                .sarissa(Text.seconds(seconds))
                .speed("Lance", lanceSeconds, seconds, factor);
    }

    /** The targets that were missed. */
    public List<String> missed() {
        return List.copyOf(missed);
    }

    List<String> headings() {
        List<String> headings =
                new ArrayList<>(List.of("Work", "Lance", "Iceberg", "Sarissa", "Ratio", "Target", "Result"));
        headings.addAll(1, figures.keySet());
        return headings;
    }

    List<String> cells() {
        List<String> cells = new ArrayList<>(List.of(
                work, lance, iceberg, sarissa, String.join("; ", ratios), String.join("; ", targets), verdict()));
        cells.addAll(1, figures.values());
        return cells;
    }

    private String verdict() {
        if (!missed.isEmpty()) {
            return "**missed**: " + String.join("; ", missed);
        }
        if (!unjudged.isEmpty()) {
            return "not judged: " + String.join("; ", unjudged);
        }
        return targets.isEmpty() ? "" : "met";
    }

    @Override
    public String toString() {
        return cells().stream().filter(cell -> !cell.isEmpty()).collect(Collectors.joining(" | "));
    }
}
