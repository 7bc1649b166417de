package dev.sarissa;

import java.time.Duration;

/**
 * Immutable settings of a {@linkplain Table#purge purge}.
 *
 * @param olderThan the age that its cleanup is given
 * @param dryRun whether it only reports, and changes nothing
 */
public record PurgeOptions(Duration olderThan, boolean dryRun) {
    /** Refuses a negative age. */
    public PurgeOptions {
        if (olderThan.isNegative()) {
            throw new InvalidInputException("The age for a purge cannot be negative, but is " + olderThan + ".");
        }
    }

    /** A real purge that keeps seven days of history. */
    public static PurgeOptions defaults() {
        return new PurgeOptions(Duration.ofDays(7), false);
    }

    /** With zero, it keeps no history, and refuses the writes that are under way. */
    public PurgeOptions withOlderThan(Duration age) {
        return new PurgeOptions(age, dryRun);
    }

    /** Makes it report what it would do. */
    public PurgeOptions withDryRun(boolean onlyReport) {
        return new PurgeOptions(olderThan, onlyReport);
    }
}
