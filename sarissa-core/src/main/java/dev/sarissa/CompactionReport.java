package dev.sarissa;

/**
 * What a compaction committed.
 *
 * @param version the version of its last commit; the latest one if there was nothing to do
 * @param tasks the tasks that were committed, dropped ones aside
 * @param fragmentsRemoved the fragments that were rewritten
 * @param fragmentsAdded the fragments that replace them
 */
public record CompactionReport(long version, long tasks, long fragmentsRemoved, long fragmentsAdded) {
    /** The total of this and a later commit. */
    public CompactionReport plus(CompactionReport later) {
        return new CompactionReport(
                later.version,
                tasks + later.tasks,
                fragmentsRemoved + later.fragmentsRemoved,
                fragmentsAdded + later.fragmentsAdded);
    }
}
