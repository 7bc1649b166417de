package dev.sarissa;

/**
 * What a publish does with values that its tasks did not see: those that another job has published since, and those of an existing
 * column that has the name of the job's new one.
 */
public enum OnConflict {
    /** Publishes nothing, and throws a {@link ConflictException}. */
    FAIL,
    /** Keeps those values, and counts the cells as done. */
    KEEP_EXISTING,
    /** Replaces them. */
    OVERWRITE
}
