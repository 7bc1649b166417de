package dev.sarissa.internal.lance;

/**
 * How new files are written.
 *
 * @param minorVersion the x of their version 2.x: 1, or 0 for an export that lies beside imported 2.0 files
 * @param flags whether the structs that {@linkplain StoredFields#needsFlag need a flag} get one
 */
record FileStyle(int minorVersion, boolean flags) {
    static final FileStyle TABLE = new FileStyle(1, true);

    static FileStyle exported(int minorVersion) {
        return new FileStyle(minorVersion, false);
    }

    /** Whether nulls and lists are recorded as levels, in the layouts that Lance may fail to write or to read. */
    boolean hasLevels() {
        return minorVersion > 0;
    }
}
