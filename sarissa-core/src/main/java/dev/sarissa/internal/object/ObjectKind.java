package dev.sarissa.internal.object;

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
    /** An object whose name is its message. */
    MARK('K');

    private final char code;

    ObjectKind(char code) {
        this.code = code;
    }

    int code() {
        return code;
    }
}
