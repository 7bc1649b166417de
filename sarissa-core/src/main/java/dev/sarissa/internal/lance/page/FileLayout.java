package dev.sarissa.internal.lance.page;

/** Where a Lance 2.x file keeps the metadata that leads to its pages. */
public final class FileLayout {
    // Sizes and offsets in the footer, and the size of an entry in the tables that it points to.
    public static final int FOOTER_BYTES = 40;
    public static final int FOOTER_METADATA_START = 0;
    public static final int FOOTER_COLUMN_TABLE = 8;
    public static final int FOOTER_BUFFER_TABLE = 16;
    public static final int FOOTER_BUFFER_COUNT = 24;
    public static final int FOOTER_COLUMN_COUNT = 28;
    public static final int FOOTER_VERSION = 32;
    public static final int ENTRY_BYTES = 16;

    // Protobuf field numbers, from Lance's file.proto and file2.proto.
    public static final int DESCRIPTOR_SCHEMA = 1;
    public static final int DESCRIPTOR_ROWS = 2;
    public static final int COLUMN_ENCODING = 1;
    public static final int COLUMN_PAGES = 2;
    public static final int COLUMN_BUFFER_OFFSETS = 3;
    public static final int PAGE_BUFFER_OFFSETS = 1;
    public static final int PAGE_BUFFER_SIZES = 2;
    public static final int PAGE_ROWS = 3;
    public static final int PAGE_ENCODING = 4;
    public static final int PAGE_FIRST_ROW = 5;
    public static final int ENCODING_ELSEWHERE = 1;

    private FileLayout() {}
}
