package dev.sarissa;

import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;

/** One immutable version of a table. It is thread-safe and needs no closing. */
public interface Snapshot {
    /** The version's number. */
    long version();

    /** When the version was committed. */
    Instant time();

    /** The columns, as Arrow describes them. */
    Schema schema();

    /** The columns of which every fragment holds a single value, by their names in this version. */
    List<String> clusterColumns();

    /** Whether it shows exactly the rows and values of its version, and is not a job's view of them. */
    boolean isCommitted();

    /** The columns in which a {@linkplain Table#staged staged view} shows values that are not published. */
    List<String> stagedColumns();

    /** The number of rows, deleted ones aside. It reads nothing. */
    long rowCount();

    /** The number of fragments. It reads nothing. */
    long fragmentCount();

    /** The fragments in id order, read as the stream advances. */
    Stream<FragmentInfo> fragments();

    /** The same sizes as {@link #fragments}, for engines that look at millions and want no object for each. */
    FragmentCursor fragmentCursor();

    /** The columns in schema order. */
    List<ColumnInfo> columns();

    /** The computed columns, each after those that it reads. It reads nothing but the schema. */
    List<ComputedColumn> computedColumns();

    /** The same for these columns, and all the computed ones that they read. That is the order in which to refresh them. */
    List<ComputedColumn> computedColumns(List<String> columns);

    /** Counts the cells of the {@link #computedColumns} by state. It costs what is not fresh, whatever the table's size. */
    List<ColumnStatus> status();

    /**
     * Streams the failed cells of a computed column in scan order: their {@code _rowid}, and the error's {@code type} and
     * {@code message}, cut to 100 and 500 characters. The caller closes the reader.
     */
    ArrowReader errors(String column);

    /** Reads the fragment tree and every column's manifest, and reports what each column holds, in schema order. */
    List<ColumnUsage> columnUsage();

    /**
     * Reads the fragment tree and every column's manifest, and adds up the sizes of the files that lack block checksums.
     * {@link Table#checksum} records them.
     */
    long uncheckedBytes();

    /** Reads every node of the fragment tree and reports its shape. */
    TreeReport fragmentTree();

    /** Reads every node of a column's manifest and reports its shape. */
    TreeReport columnTree(String column);

    /** A scan of all rows and columns. */
    Scan scan();
}
