package dev.sarissa.internal.job;

import dev.sarissa.Job;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.IntToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A run's sign of life: a marker in its job's directory, whose name says it all. It is only shown to people.
 *
 * @param startMillis when the run began, which tells it from the others
 */
record Heartbeat(long startMillis, long millis, long computedRows, long failedRows) {
    private static final Pattern NAME = Pattern.compile("beat-(\\d{1,18})-(\\d{1,18})-(\\d{1,18})-(\\d{1,18})");

    /** Runs that were seen within this time of the last one count as running beside it. */
    private static final long TOGETHER_MILLIS = 30_000;

    String name() {
        return "beat-%d-%d-%d-%d".formatted(startMillis, millis, computedRows, failedRows);
    }

    private static Stream<Heartbeat> parse(String name) {
        Matcher parts = NAME.matcher(name);
        IntToLongFunction number = group -> Long.parseLong(parts.group(group));
        return parts.matches()
                ? Stream.of(new Heartbeat(
                        number.applyAsLong(1), number.applyAsLong(2), number.applyAsLong(3), number.applyAsLong(4)))
                : Stream.empty();
    }

    /** What the names in a job's directory show, beside the time at which it last began or staged. */
    static Job.Activity activity(List<String> names, long lastMillis) {
        Collection<Heartbeat> runs = names.stream()
                .flatMap(Heartbeat::parse)
                .collect(Collectors.toMap(
                        Heartbeat::startMillis,
                        beat -> beat,
                        BinaryOperator.maxBy(Comparator.comparingLong(Heartbeat::millis))))
                .values();
        long newest = runs.stream().mapToLong(Heartbeat::millis).max().orElse(0);
        // A run that began after another had ended has taken over from it.
        long lastStart = runs.stream().mapToLong(Heartbeat::startMillis).max().orElse(0);
        List<Heartbeat> last = runs.stream()
                .filter(beat -> newest - beat.millis <= TOGETHER_MILLIS && beat.millis >= lastStart)
                .toList();
        return new Job.Activity(
                Instant.ofEpochMilli(Math.max(newest, lastMillis)),
                last.stream()
                        .mapToDouble(beat -> 1000.0 * beat.computedRows / Math.max(1, beat.millis - beat.startMillis))
                        .sum(),
                last.stream().mapToLong(Heartbeat::failedRows).sum());
    }
}
