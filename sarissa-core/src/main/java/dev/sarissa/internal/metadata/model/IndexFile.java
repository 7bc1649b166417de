package dev.sarissa.internal.metadata.model;

import dev.sarissa.IndexType;
import dev.sarissa.internal.storage.object.ObjectId;
import java.io.Serializable;

/**
 * An index of one column of a data file. It uses the file's own row offsets, and is stored in parts of a bounded number
 * of rows, each an object of its own.
 *
 * @param position the column's position in the data file
 * @param id names the first part
 */
public record IndexFile(int position, IndexType type, ObjectId id) implements Serializable {
    /** An index tells apart runs of this many rows. */
    public static final int ZONE_ROWS = 1 << 12;

    public static final int PART_ROWS = 1 << 20;

    /** The low bits of an id belong to its owner. */
    private static final int PART_SHIFT = 4;

    /** Whether a file of this many rows gets such an index. A map of one zone would only repeat the file's bounds. */
    public static boolean isWorthwhile(IndexType type, int fileRows) {
        return switch (type) {
            case ZONE_MAP -> fileRows > ZONE_ROWS;
            case BLOOM -> fileRows > 0;
        };
    }

    public static int parts(int fileRows) {
        return (int) ((fileRows + (PART_ROWS - 1L)) / PART_ROWS);
    }

    /** The zones in one part of a file's index. */
    public static int zones(int fileRows, int part) {
        return (Math.min(PART_ROWS, fileRows - part * PART_ROWS) + ZONE_ROWS - 1) / ZONE_ROWS;
    }

    /** The object that holds a part. It has the time and owner of the first. */
    public ObjectId partId(int part) {
        return new ObjectId(id.high(), id.low() + ((long) part << PART_SHIFT));
    }
}
