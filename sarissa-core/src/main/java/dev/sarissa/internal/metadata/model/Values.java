package dev.sarissa.internal.metadata.model;

import java.io.Serializable;

/**
 * Values of one column for some rows of a fragment: the k-th of {@code fileRows} is the value of the k-th of {@code
 * rows}.
 */
public record Values(FileColumn column, RowSet fileRows, RowSet rows) implements Serializable {
    /** A file whose rows are the fragment's rows. */
    public static Values whole(FileColumn column) {
        RowSet all = RowSet.all(column.file().rows());
        return new Values(column, all, all);
    }

    /** These rows' share of the file's size, all its columns included. */
    public long bytes() {
        DataFile file = column.file();
        return rows.count() == file.rows() ? file.bytes() : (long) ((double) file.bytes() * rows.count() / file.rows());
    }
}
