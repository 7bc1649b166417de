package dev.sarissa.work;

/**
 * What one {@link BackfillRun} has done.
 *
 * @param computedRows the rows that it computed and staged
 * @param publishedRows the rows that it made visible, those that earlier runs staged included
 * @param pendingRows the rows that were left to compute after its last pass
 * @param failedRows the rows on which the function failed, and that it recorded so
 * @param waitingRows the rows in which a computed input is not ready
 * @param version that of its last publish; the latest one after a pass that did not publish
 * @param finished whether the job has ended, as it has no rows left to do
 */
public record BackfillReport(
        long computedRows,
        long publishedRows,
        long pendingRows,
        long failedRows,
        long waitingRows,
        long version,
        boolean finished) {}
