package dev.sarissa;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * The net inserts, updates and deletes between two versions, by row id. A row that was added and deleted in between does not
 * show, nor does a cell that has its old value again, nor a compaction. It is immutable and thread-safe.
 *
 * <p>Finding them costs what has changed. Across a restore or an overwrite, it also reads the rows that either version has in
 * compacted fragments which the other lacks.
 */
public interface Changes {
    /** The column that says {@code insert}, {@code update} or {@code delete}. */
    String CHANGE = "_change";

    /** The earlier version. */
    long since();

    /** The later version, whose columns the rows have. */
    long until();

    /** Returns these columns alone. The rows stay the same. */
    Changes select(List<String> columns);

    /** Counts a row as updated only if one of these columns has changed. Inserts and deletes stay. */
    Changes changedIn(List<String> columns);

    /** The selected columns, then {@link Scan#ROW_ID} and {@link #CHANGE}. */
    Schema schema();

    /** Streams the deleted rows with their old values, and then the others with their new ones. The caller closes it. */
    ArrowReader read();

    /** The same rows in parts, for other machines to read. Each covers at most so many fragments. */
    Stream<Part> parts(int fragments);

    /** How the two versions differ as wholes. It reads no row. */
    Summary summary();

    /** Some of the changes. */
    interface Part extends Serializable {
        /** Streams its rows. The caller closes the reader. */
        ArrowReader read(Session session);
    }

    /**
     * How two versions differ as wholes.
     *
     * @param rowsBefore the rows of the earlier version
     * @param rowsAfter the rows of the later one
     * @param columnsAdded those that only the later one has
     * @param columnsRemoved those that only the earlier one has
     * @param columnsRenamed the later name of each, by its earlier one
     * @param columnsWritten those of both, in which an update or a backfill shows in only one of them
     */
    record Summary(
            long rowsBefore,
            long rowsAfter,
            List<String> columnsAdded,
            List<String> columnsRemoved,
            Map<String, String> columnsRenamed,
            List<String> columnsWritten) {}
}
