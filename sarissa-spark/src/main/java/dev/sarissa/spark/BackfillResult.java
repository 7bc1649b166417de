package dev.sarissa.spark;

/**
 * What a backfill did.
 *
 * @param stagedRows the rows that this call computed
 * @param publishedRows the rows that became visible, earlier calls' included
 * @param version the version that published them; the latest one if none did
 * @param finished whether the job has ended, as it has no rows left to do
 */
public record BackfillResult(String job, long stagedRows, long publishedRows, long version, boolean finished) {}
