package dev.sarissa.internal.storage.object;

/** What a metadata object holds. */
public enum ObjectKind {
    IDENTITY('I'),
    ROOT('R'),
    NODE('N'),
    SCHEMA('S'),
    BITMAP('B'),
    ROW_MAP('M'),
    JOB('J'),
    RECEIPT('C'),
    ZONE_MAP('Z'),
    WRITE('W'),
    WRITE_PART('P'),
    TICKET('T'),
    /** An object whose name is its message. */
    MARKER('K');

    private final char code;

    ObjectKind(char code) {
        this.code = code;
    }

    int code() {
        return code;
    }

    /** What a user can do about a damaged object of this kind. */
    String remedy() {
        return switch (this) {
            case IDENTITY, MARKER -> "Restore it from a backup.";
            case ROOT ->
                "Restore it from a backup. If it is the newest version, moving it away while no writer runs takes the table back to the one before.";
            case NODE, SCHEMA, BITMAP, ROW_MAP, ZONE_MAP -> "Restore it from a backup, or read an earlier version.";
            case WRITE, WRITE_PART -> "Run the write again.";
            case TICKET -> "Delete it.";
            case JOB -> "Restore it from a backup, or delete it to give up the job's unpublished work.";
            case RECEIPT -> "Restore it from a backup, or delete it: only its rows become pending again.";
        };
    }
}
