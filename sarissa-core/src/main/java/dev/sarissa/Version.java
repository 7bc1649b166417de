package dev.sarissa;

import java.time.Instant;
import java.util.List;

/**
 * An entry of a table's history.
 *
 * @param number counts from 1
 * @param time when it was committed
 * @param changes what the version did, in order; concurrent changes from one session share a version
 */
public record Version(long number, Instant time, List<Change> changes) {
    /**
     * A summary of one change.
     *
     * @param operation such as {@code append} or {@code publish}; later releases may add others
     * @param detail the names involved, cut to a bounded length
     * @param rows the rows added, deleted, updated, published or rewritten
     * @param fragments the fragments that were added or changed
     * @param author the {@linkplain Session#withAuthor name} under which it was made, such as that of a server's token, or empty
     */
    public record Change(String operation, String detail, long rows, long fragments, String author) {
        /** A change with no author. */
        public Change(String operation, String detail, long rows, long fragments) {
            this(operation, detail, rows, fragments, "");
        }
    }
}
