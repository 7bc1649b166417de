package dev.sarissa;

/**
 * What a cleanup deleted, or would delete.
 *
 * @param oldestVersion the oldest version that is retained without a tag or job
 */
public record CleanupReport(long oldestVersion, long versionsRemoved, long filesRemoved, long bytesFreed) {}
