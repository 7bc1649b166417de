package dev.sarissa;

/**
 * The cells of a computed column by their state. Each row counts once.
 *
 * @param column its definition
 * @param fresh computed by the current function from the current inputs, or written by a user since those last changed
 * @param missing never written, or appended as null
 * @param stale with a value from before an input or the function changed
 * @param waiting with a computed input that is itself waiting, missing, stale or failed. This goes before the others
 * @param failed the function raised there. {@link Snapshot#errors} tells why
 * @param excluded with no value, and left out by the filter
 */
public record ColumnStatus(
        ComputedColumn column, long fresh, long missing, long stale, long waiting, long failed, long excluded) {}
