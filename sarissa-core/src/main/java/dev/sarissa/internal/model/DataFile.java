package dev.sarissa.internal.model;

import dev.sarissa.internal.object.ObjectId;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An immutable Lance file.
 *
 * @param checksum the CRC-32C of the whole file
 * @param footerChecksum the CRC-32C of its last {@link #FOOTER_BYTES} bytes, or of all of a shorter file
 * @param foreign where the file is, if it belongs to a dataset that was imported. Such a file has no checksums,
 *     and is never deleted
 */
public record DataFile(
        ObjectId id,
        int rows,
        long bytes,
        int checksum,
        int footerChecksum,
        @Nullable Foreign foreign) implements Serializable {
    public static final String DIRECTORY = "data";
    public static final String EXTENSION = ".lance";
    public static final int FOOTER_BYTES = 64 << 10;

    /** A path relative to a base location. It is spelled out, so that a task needs no root to find the file. */
    public record Foreign(String base, String path, Shape shape) implements Serializable {}

    /**
     * Where a foreign file keeps a table's columns. A Lance manifest does not tell a column's place among the file's
     * top-level fields once others have been dropped, so the positions of a foreign file index this list instead.
     *
     * @param minorVersion the x of the file's version 2.x
     * @param leaves for each position, the physical column of each of its leaf fields, or -1 if the file lacks it
     */
    public record Shape(int minorVersion, List<List<Integer>> leaves) implements Serializable {}

    public DataFile(ObjectId id, int rows, long bytes, int checksum, int footerChecksum) {
        this(id, rows, bytes, checksum, footerChecksum, null);
    }

    public static String path(ObjectId id) {
        return DIRECTORY + "/" + id + EXTENSION;
    }

    /** The path under the table's location, or under its base if the file is foreign. */
    public String path() {
        return foreign == null ? path(id) : foreign.path();
    }
}
