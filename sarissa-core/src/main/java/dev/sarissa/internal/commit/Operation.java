package dev.sarissa.internal.commit;

import java.util.Locale;

/** The kinds of change, as history and keys name them. */
public enum Operation {
    CREATE,
    APPEND,
    OVERWRITE,
    ADD_COLUMN,
    RENAME_COLUMN,
    DROP_COLUMN,
    PUBLISH,
    ABORT,
    REFRESH,
    DELETE,
    UPDATE,
    COMPACT,
    TAG,
    DELETE_TAG,
    RESTORE,
    CLEANUP,
    RESERVE,
    INDEX,
    DROP_INDEX,
    COORDINATOR,
    MERGE,
    CHECKSUM,
    UPGRADE;

    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
