package dev.sarissa.internal.model;

import dev.sarissa.internal.object.ObjectId;
import java.io.Serializable;

/**
 * An immutable Lance file.
 *
 * @param checksum the CRC-32C of the whole file
 * @param footerChecksum the CRC-32C of its last {@link #FOOTER_BYTES} bytes, or of all of a shorter file
 */
public record DataFile(ObjectId id, int rows, long bytes, int checksum, int footerChecksum) implements Serializable {
    public static final String DIRECTORY = "data";
    public static final String EXTENSION = ".lance";
    public static final int FOOTER_BYTES = 64 << 10;

    public static String path(ObjectId id) {
        return DIRECTORY + "/" + id + EXTENSION;
    }

    public String path() {
        return path(id);
    }
}
