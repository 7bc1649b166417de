package dev.sarissa;

/**
 * What a cleanup deleted, or would delete.
 *
 * @param oldestVersion the oldest version that is retained without a tag or job
 * @param versionsRemoved the versions that can no longer be read
 * @param filesRemoved the data and metadata files
 * @param bytesFreed their size
 */
public record CleanupReport(long oldestVersion, long versionsRemoved, long filesRemoved, long bytesFreed) {}
