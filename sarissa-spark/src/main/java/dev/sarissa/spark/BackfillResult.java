package dev.sarissa.spark;

/**
 * What a backfill did. Only Sarissa makes one, and it may gain components.
 *
 * @param job the name of the job that it began or resumed
 * @param computedRows the rows that this call computed and staged
 * @param publishedRows the rows that became visible, earlier calls' included
 * @param version the version that published them; the latest one if none did
 * @param finished whether the job has ended, as it has no rows left to do
 * @param failedRows the rows on which the expressions failed, and that it recorded so
 * @param waitingRows the rows in which a computed input is not ready
 */
public record BackfillResult(
        String job,
        long computedRows,
        long publishedRows,
        long version,
        boolean finished,
        long failedRows,
        long waitingRows) {}
