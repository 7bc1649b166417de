package dev.sarissa;

/**
 * What a run of {@link Table#checksum} did.
 *
 * @param version a version in which every file that the run met has block checksums
 * @param files the data files that it read. Those that a stopped run had read are not read again
 * @param bytes their size
 */
public record ChecksumReport(long version, long files, long bytes) {}
