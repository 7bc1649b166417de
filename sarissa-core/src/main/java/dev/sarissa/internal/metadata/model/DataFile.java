package dev.sarissa.internal.metadata.model;

import dev.sarissa.internal.storage.object.ObjectId;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An immutable Lance file. Two entries name the same file if their ids are equal: one of them may know of block
 * checksums that the other does not.
 *
 * @param checksum the CRC-32C of the whole file
 * @param tailChecksum the CRC-32C of its last {@code tailBytes} bytes
 * @param tailBytes its writer's choice if the file holds its block checksums, and otherwise {@link #defaultTailBytes}
 * @param foreign where the file is, if it belongs to a dataset that was imported. Such a file has 0 for both
 *     checksums, and is never deleted
 */
public record DataFile(
        ObjectId id,
        int rows,
        long bytes,
        int checksum,
        int tailChecksum,
        int tailBytes,
        Blocks blocks,
        @Nullable Foreign foreign)
        implements Serializable {
    public static final String DIRECTORY = "data";
    public static final String EXTENSION = ".lance";
    public static final int FOOTER_BYTES = 64 << 10;

    private static final String CHECKSUMS_EXTENSION = ".checksums";
    private static final Pattern OWN_PATH =
            Pattern.compile("%s/(\\w+)(?:\\%s|(?:-\\d+)?\\%s)".formatted(DIRECTORY, EXTENSION, CHECKSUMS_EXTENSION));

    /** Where the checksums of a file's blocks are. */
    public enum Blocks {
        /** It has none: it was imported, or written before files had them. */
        UNCHECKED,
        /** In the file itself. */
        INSIDE,
        /** In the table's own store, at {@link DataFile#checksumsPath()}. */
        BESIDE
    }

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

    public DataFile {
        if (blocks == Blocks.INSIDE
                ? foreign != null || tailBytes < 0 || tailBytes > bytes
                : tailBytes != defaultTailBytes(bytes)) {
            throw new IllegalArgumentException(
                    "The %s file %s of %d bytes cannot have a tail of %d.".formatted(blocks, id, bytes, tailBytes));
        }
    }

    /** One of the table's own files, with no block checksums. */
    public DataFile(ObjectId id, int rows, long bytes, int checksum, int tailChecksum) {
        this(id, rows, bytes, checksum, tailChecksum, defaultTailBytes(bytes), Blocks.UNCHECKED, null);
    }

    /** An imported file, with no checksums at all. */
    public DataFile(ObjectId id, int rows, long bytes, Foreign foreign) {
        this(id, rows, bytes, 0, 0, defaultTailBytes(bytes), Blocks.UNCHECKED, foreign);
    }

    /** The tail of a file that does not hold its block checksums: {@link #FOOTER_BYTES}, or all of a shorter file. */
    public static int defaultTailBytes(long bytes) {
        return (int) Math.min(bytes, FOOTER_BYTES);
    }

    public static String path(ObjectId id) {
        return DIRECTORY + "/" + id + EXTENSION;
    }

    /** The data file that a path under the table's location belongs to, as the file itself or as its block checksums. */
    public static Optional<ObjectId> idOf(String path) {
        Matcher matcher = OWN_PATH.matcher(path);
        return matcher.matches() ? ObjectId.parse(matcher.group(1)) : Optional.empty();
    }

    /** The path under the table's location, or under its base if the file is foreign. */
    public String path() {
        return foreign == null ? path(id) : foreign.path();
    }

    /** The object in the table's own store that holds the block checksums of a file that has them beside it. */
    public String checksumsPath() {
        return DIRECTORY + "/" + id + CHECKSUMS_EXTENSION;
    }

    /** The same for one of an imported file's blob sidecar files. */
    public String checksumsPath(long sidecar) {
        return DIRECTORY + "/" + id + "-" + sidecar + CHECKSUMS_EXTENSION;
    }

    public DataFile withBlocks(Blocks newBlocks) {
        return new DataFile(id, rows, bytes, checksum, tailChecksum, tailBytes, newBlocks, foreign);
    }

    /** Whether a read of a part cannot check it. A file that is all tail needs no more than the tail's checksum. */
    public boolean lacksBlockChecksums() {
        return blocks == Blocks.UNCHECKED && (foreign != null || bytes > tailBytes);
    }
}
