package dev.sarissa.work;

import dev.sarissa.InvalidInputException;
import dev.sarissa.OnConflict;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Immutable settings of a {@link BackfillRun}. Start from {@link #defaults}.
 *
 * @param publishes see {@link #withPublish}
 * @param publishEvery see {@link #withPublishEvery}
 * @param onConflict what a publish does with cells that another job has published meanwhile
 * @param retries see {@link #withRetries}
 * @param givenValues see {@link #withGivenValues}
 * @param recordsErrors see {@link #withRecordedErrors}
 * @param maxErrors see {@link #withMaxErrors}
 */
public record BackfillOptions(
        boolean publishes,
        Optional<Duration> publishEvery,
        OnConflict onConflict,
        int retries,
        boolean givenValues,
        boolean recordsErrors,
        long maxErrors) {
    /** Refuses settings that contradict each other. */
    public BackfillOptions {
        if (retries < 0) {
            throw new InvalidInputException("Retries cannot be negative, but are %d.".formatted(retries));
        }
        if (maxErrors < 0) {
            throw new InvalidInputException("The limit on errors cannot be negative, but is %d.".formatted(maxErrors));
        }
        Predicate<Duration> fits =
                every -> every.compareTo(Duration.ofMillis(1)) >= 0 && every.compareTo(Duration.ofDays(365)) <= 0;
        if (publishEvery.isPresent() && !(publishes && fits.test(publishEvery.get()))) {
            throw new InvalidInputException(
                    "The time between publishes must be 1 ms to 365 days, and is only for a backfill that publishes.");
        }
    }

    /** One publish at the end, which fails on a conflict, two retries, and no publish if the function fails on a row. */
    public static BackfillOptions defaults() {
        return new BackfillOptions(true, Optional.empty(), OnConflict.FAIL, 2, false, false, 1000);
    }

    /** Whether to publish, or to leave the values staged. */
    public BackfillOptions withPublish(boolean publish) {
        return new BackfillOptions(publish, publishEvery, onConflict, retries, givenValues, recordsErrors, maxErrors);
    }

    /** Also publishes on the way, whatever is staged by then. */
    public BackfillOptions withPublishEvery(Duration interval) {
        return new BackfillOptions(
                publishes, Optional.of(interval), onConflict, retries, givenValues, recordsErrors, maxErrors);
    }

    /** Further tries of a task whose worker is lost, and of a pass that the store fails before it achieves anything. */
    public BackfillOptions withRetries(int count) {
        return new BackfillOptions(publishes, publishEvery, onConflict, count, givenValues, recordsErrors, maxErrors);
    }

    /**
     * Says that the driver has values for certain rows, and no function. The run then brings in no appended rows, and
     * asks for no second pass over the rows that are left.
     */
    public BackfillOptions withGivenValues(boolean given) {
        return new BackfillOptions(publishes, publishEvery, onConflict, retries, given, recordsErrors, maxErrors);
    }

    /** Whether to publish although the function fails on some rows, and to record their cells as failed. */
    public BackfillOptions withRecordedErrors(boolean record) {
        return new BackfillOptions(publishes, publishEvery, onConflict, retries, givenValues, record, maxErrors);
    }

    /** The run stops and throws once the function has failed on more rows than this: 1,000. */
    public BackfillOptions withMaxErrors(long count) {
        return new BackfillOptions(publishes, publishEvery, onConflict, retries, givenValues, recordsErrors, count);
    }
}
