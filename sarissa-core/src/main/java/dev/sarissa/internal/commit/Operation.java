package dev.sarissa.internal.commit;

import java.util.Locale;
import java.util.stream.Stream;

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
    UPGRADE,
    RESTORE_COLUMNS,
    PURGE,
    WITHDRAW;

    /** Whether it changes what a restore replaces: the schema, the rows or their files. */
    boolean isUndoneByRestore() {
        return switch (this) {
            case CREATE, ABORT, REFRESH, TAG, DELETE_TAG, CLEANUP, RESERVE, COORDINATOR, UPGRADE, PURGE, WITHDRAW ->
                false;
            case APPEND,
                    OVERWRITE,
                    ADD_COLUMN,
                    RENAME_COLUMN,
                    DROP_COLUMN,
                    PUBLISH,
                    DELETE,
                    UPDATE,
                    COMPACT,
                    RESTORE,
                    INDEX,
                    DROP_INDEX,
                    MERGE,
                    CHECKSUM,
                    RESTORE_COLUMNS -> true;
        };
    }

    /** Whether it is known to leave every row, every cell and the state of each as they are. */
    public static boolean keepsRows(String label) {
        return Stream.of(COMPACT, CLEANUP, PURGE, INDEX, DROP_INDEX, CHECKSUM, TAG, DELETE_TAG, RESERVE, WITHDRAW)
                .anyMatch(operation -> operation.label().equals(label));
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
