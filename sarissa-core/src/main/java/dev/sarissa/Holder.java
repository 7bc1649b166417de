package dev.sarissa;

import java.io.Serializable;

/**
 * Something that keeps data which the table no longer shows.
 *
 * @param kind what it is
 * @param name which one: a tag, a job, a location or a column. It is empty if there is only one of the kind
 * @param bytes the size of the data files that it keeps, and that the table could otherwise do without. Two holders may keep the same files
 * @param advice a sentence or two that say what it is, and how to let go of it
 */
public record Holder(Kind kind, String name, long bytes, String advice) implements Serializable {
    /** A cleanup reports the first three, and a purge all. */
    public enum Kind {
        /** A tag of an earlier version. */
        TAG,
        /** An open job, with the versions that it reads and the files that it has written. */
        JOB,
        /** An export that points at the table's files. */
        EXPORT,
        /** The versions that are too young to expire. */
        VERSIONS,
        /** Files that no version has, and that are too young to delete. */
        UNCOMMITTED_FILES,
        /** The dataset that the table was imported from, whose files Sarissa never deletes. */
        IMPORT,
        /** A column with stale cells, which were computed from values that have been overwritten since. */
        STALE_CELLS,
        /** The old versions that a bucket keeps of deleted files, which Sarissa never deletes. */
        BUCKET_VERSIONS
    }
}
