package dev.sarissa;

/** What a publish does with cells that another job has published since they were read. */
public enum OnConflict {
    /** Publishes nothing, and throws a {@link ConflictException}. */
    FAIL,
    /** Keeps the other job's values, and counts the cells as done. */
    KEEP_EXISTING,
    /** Replaces the other job's values. */
    OVERWRITE
}
