package dev.sarissa;

/**
 * Counts of metadata requests. Data files are not counted.
 *
 * @param reads requests for one object, found or not
 * @param lists directory listings
 * @param writes puts, accepted or not
 * @param deletes objects deleted
 * @param bytesRead the bytes that reads returned
 * @param bytesWritten the bytes of all puts
 */
public record IoStats(long reads, long lists, long writes, long deletes, long bytesRead, long bytesWritten) {
    /** The requests made since {@code earlier} was taken. */
    public IoStats since(IoStats earlier) {
        return new IoStats(
                reads - earlier.reads,
                lists - earlier.lists,
                writes - earlier.writes,
                deletes - earlier.deletes,
                bytesRead - earlier.bytesRead,
                bytesWritten - earlier.bytesWritten);
    }
}
