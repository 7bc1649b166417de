package dev.sarissa;

import java.util.List;

/**
 * What a cleanup deleted, or would delete.
 *
 * @param oldestVersion the oldest version that is retained without a tag or job
 * @param versionsRemoved the versions that can no longer be read
 * @param filesRemoved the data and metadata files
 * @param bytesFreed their size
 * @param heldBy each tag, open job and export that keeps an expired version or files of its own, largest first
 */
public record CleanupReport(
        long oldestVersion, long versionsRemoved, long filesRemoved, long bytesFreed, List<Holder> heldBy) {}
