package dev.sarissa;

import java.io.Serializable;

/**
 * Immutable settings for writing rows. A fragment ends at whichever limit it reaches first.
 *
 * @param rowsPerFragment see {@link #withRowsPerFragment}
 * @param bytesPerFragment see {@link #withBytesPerFragment}
 */
public record WriteOptions(int rowsPerFragment, long bytesPerFragment) implements Serializable {
    /** Refuses limits that no fragment can keep to. */
    public WriteOptions {
        Require.positive("Rows per fragment", rowsPerFragment);
        Require.positive("Bytes per fragment", bytesPerFragment);
    }

    /** Fragments of 1,048,576 rows or 4 GiB. */
    public static WriteOptions defaults() {
        return new WriteOptions(1 << 20, 4L << 30);
    }

    /** The most rows in a fragment: at most 2,147,483,647. */
    public WriteOptions withRowsPerFragment(long rows) {
        return new WriteOptions(
                (int) Require.between("Rows per fragment", rows, 1, Integer.MAX_VALUE), bytesPerFragment);
    }

    /** The size of a fragment's values in memory after which it takes no further batch. */
    public WriteOptions withBytesPerFragment(long bytes) {
        return new WriteOptions(rowsPerFragment, bytes);
    }
}
