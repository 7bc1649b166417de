package dev.sarissa;

/**
 * What a scan would read, and what excludes the rest. Each fragment is either scanned or skipped for one reason.
 * Deleted rows are not counted.
 *
 * @param fragments all fragments of the version
 * @param skippedBySummaries fragments whose entries need not even be read, as a whole subtree cannot match
 * @param skippedByBounds fragments that the bounds of their files exclude, or that have no rows left
 * @param skippedByIndexes fragments of which indexes, and the bounds of single patches, exclude every row
 * @param fragmentsScanned the other fragments
 * @param rows all rows of the version
 * @param rowsSkippedByIndexes the rows that indexes and patch bounds exclude, in skipped and scanned fragments alike
 * @param rowsScanned the rows on which the filter would be evaluated
 */
public record ScanPlan(
        long fragments,
        long skippedBySummaries,
        long skippedByBounds,
        long skippedByIndexes,
        long fragmentsScanned,
        long rows,
        long rowsSkippedByIndexes,
        long rowsScanned) {}
