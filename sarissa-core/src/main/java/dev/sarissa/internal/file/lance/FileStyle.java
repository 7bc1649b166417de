package dev.sarissa.internal.file.lance;

/**
 * How new files are written.
 *
 * @param minorVersion the x of their version 2.x: 1, or 0 for an export that lies beside imported 2.0 files
 * @param isExported whether other programs must read them, and so would not see {@linkplain StoredFields#needsFlag flags}
 */
record FileStyle(int minorVersion, boolean isExported) {
    static final FileStyle TABLE = new FileStyle(1, false);

    /** Whether nulls and lists are recorded as levels, in the layouts that Lance may fail to write or to read. */
    boolean hasLevels() {
        return minorVersion > 0;
    }
}
