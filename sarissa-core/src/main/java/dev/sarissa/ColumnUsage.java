package dev.sarissa;

/**
 * What one column holds in a version.
 *
 * @param name the column's name
 * @param writtenRows the rows that were ever given a value, be it null; deleted ones aside
 * @param fileBytes the size of the files that its values are in, their other columns included
 * @param unindexedRows the rows of files that lack one of the column's indexes
 */
public record ColumnUsage(String name, long writtenRows, long fileBytes, long unindexedRows) {}
