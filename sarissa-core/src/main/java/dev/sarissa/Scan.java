package dev.sarissa;

import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;

/** An immutable description of rows and columns in one version. Each method that narrows it returns a new scan. */
public interface Scan {
    /** The column of row ids. A row keeps its id for life. */
    String ROW_ID = "_rowid";

    /** The column of row addresses: the unsigned fragment id in the high 32 bits and the offset in the low. */
    String ROW_ADDRESS = "_rowaddr";

    /**
     * Keeps these columns, in this order. {@link #ROW_ID} and {@link #ROW_ADDRESS} can be among them. So can a field of a
     * struct, such as {@code meta.lang}, which becomes a column of that name, unless the table has one.
     */
    Scan select(List<String> columns);

    /** Keeps these columns, in this order. */
    default Scan select(String... columns) {
        return select(List.of(columns));
    }

    /**
     * Keeps the rows for which an SQL predicate is true. Several calls are joined by AND. Functions and arithmetic need
     * {@code sarissa-sql} on the class path.
     */
    Scan where(String predicate);

    /** Keeps the rows at these addresses, in scan order. An address that the version lacks is an error. */
    Scan atAddresses(long... rowAddresses);

    /** Keeps the first rows of those that pass all filters, even filters that are added later. */
    Scan limit(long rows);

    /** The columns that {@link #read} returns. */
    Schema schema();

    /**
     * The table's own columns that it returns or filters on. These are the inputs of an edit that it feeds. A test of a
     * cell's state reads its column, and all that this is computed from.
     */
    List<String> columnsRead();

    /** Streams the rows in fragment id order. The caller closes the reader. */
    ArrowReader read();

    /**
     * Like {@link #read}, for the fragments whose ids lie in an inclusive range. With a version's number, such a range
     * lets a client name its share of a scan and no file.
     */
    ArrowReader readFragments(long firstId, long lastId);

    /**
     * Like {@link #read}, for one of {@code count} equal shares of a fragment's physical rows. In the order of their
     * {@code index}, from 0, the shares read what the fragment does.
     */
    ArrowReader readShare(long fragmentId, long index, long count);

    /** Counts the rows. */
    long count();

    /** Reports what {@link #read} would read if there were no limit. It reads metadata and indexes, and no data. */
    ScanPlan explain();

    /**
     * The scan as one task for each fragment that may have matching rows, in id order, planned as the stream advances.
     * A limit applies to each task by itself.
     */
    Stream<ScanTask> tasks();

    /**
     * The scan as splits of about equal size. A limit applies to each split by itself.
     *
     * @param bytes the size to aim for, in bytes of data files
     * @param maxRows the rows above which a split is cut, whatever its size
     * @param workers how many will read at once, or 0 to keep to {@code bytes}. Given that, splits shrink so that a small
     *     scan keeps them all busy, and grow so that a huge one has no more than about 200,000
     */
    SplitPlan splits(long bytes, long maxRows, int workers);

    /**
     * Streams the rows at these positions of the scan, in the order given and with repeats. The first row is at 0. A
     * scan with a filter is run first, to count its rows. The caller closes the reader.
     */
    ArrowReader take(long... positions);

    /** Like {@link #take}, by row address. A row that the scan lacks is an error, and so is a limit. */
    ArrowReader takeByAddress(long... rowAddresses);

    /** Like {@link #take}, by row id. A row that the scan lacks is an error, and so is a limit. */
    ArrowReader takeById(long... rowIds);

    /**
     * Streams this many of the scan's rows, or all if it has fewer, chosen at random without repeats and in random
     * order. One seed always gives the same rows of a version, and a larger sample starts with the smaller one.
     */
    ArrowReader sample(long rows, long seed);

    /** Prepares to read the rows in shuffled epochs. A scan with a filter is run first, and its matches are kept as bitmaps. */
    Shuffle shuffle();
}
