package dev.sarissa.bench.harness;

import java.io.Serializable;
import java.util.List;

/**
 * What one operation takes.
 *
 * @param bytes the bytes that it writes, or 0 if it only reads
 */
public record Cost(double seconds, double bytes) implements Serializable {
    /** The mean of the steps, which together wrote so many bytes. */
    public static Cost mean(Stopwatch steps, long totalBytes) {
        return new Cost(steps.mean(), (double) totalBytes / steps.count());
    }

    /** The mean of means of equally many steps. */
    public static Cost mean(List<Cost> costs) {
        return new Cost(
                costs.stream().mapToDouble(Cost::seconds).average().orElseThrow(),
                costs.stream().mapToDouble(Cost::bytes).average().orElseThrow());
    }

    /** The median time and the mean size of the steps. */
    public static Cost median(Stopwatch steps, long totalBytes) {
        return new Cost(steps.median(), (double) totalBytes / steps.count());
    }

    @Override
    public String toString() {
        return (bytes == 0 ? "" : Text.bytes(bytes) + ", ") + Text.seconds(seconds);
    }
}
