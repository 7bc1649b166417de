package dev.sarissa;

import dev.sarissa.internal.engine.Engine;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.work.NewTable;
import dev.sarissa.work.RemoteWrite;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Owns store clients, caches, Arrow memory and I/O counters. A session is thread-safe; share one across a process, so
 * that its commits are grouped and its caches serve every table.
 *
 * <p>A location is a local path or a URI such as {@code s3://bucket/prefix}.
 */
public interface Session extends AutoCloseable {
    /** Starts a session with default options. */
    static Session create() {
        return create(SessionOptions.defaults());
    }

    /** Starts a session. */
    static Session create(SessionOptions options) {
        return Engine.create(options);
    }

    /**
     * Opens a table.
     *
     * @throws NotFoundException if there is none at the location
     */
    Table open(String location);

    /**
     * A view of this session whose changes {@linkplain Version.Change#author history} records under a name. It shares all else,
     * so the commits of several authors are still grouped. It needs no closing, and ends with this session.
     */
    Session withAuthor(String name);

    /** Whether there is a table at the location. */
    boolean exists(String location);

    /** Creates an empty table with default options. */
    default Table createTable(String location, Schema schema) {
        return createTable(location, schema, TableOptions.defaults());
    }

    /** Creates an empty table. The location must not hold one. */
    Table createTable(String location, Schema schema, TableOptions options);

    /** Creates a table from rows, with default options. */
    default Table createTable(String location, ArrowReader rows) {
        return createTable(location, rows, TableOptions.defaults(), WriteOptions.defaults());
    }

    /** Creates a table whose first version holds {@code rows}. If reading them fails, no table is made. */
    Table createTable(String location, ArrowReader rows, TableOptions options, WriteOptions writeOptions);

    /** Prepares a table whose first rows other machines write. The location must not hold one. */
    NewTable prepareTable(String location, Schema schema, TableOptions options);

    /** Begins an append whose rows a service takes from many clients, under the table's key if it has one. */
    RemoteWrite remoteAppend(Table table, WriteOptions options);

    /** The same for an overwrite. */
    RemoteWrite remoteOverwrite(Table table, WriteOptions options);

    /** The same for a new table's first rows. The location must not hold one. */
    RemoteWrite remoteCreate(String location, Schema schema, List<String> clusterColumns, WriteOptions options);

    /** The write at a location that has this {@linkplain RemoteWrite#token token}, which may be any text. */
    RemoteWrite remoteWrite(String location, String token);

    /**
     * Creates a table from a version of a Lance dataset. Unless it is a copy, the table refers to the dataset's files
     * and never changes or deletes them, and the version gets a Lance tag, which keeps it from Lance's cleanup.
     *
     * @throws InvalidInputException if the dataset has something that a table cannot carry
     */
    ImportReport importTable(String location, String dataset, ImportOptions options);

    /**
     * Deletes a table with all its versions and jobs, even if it is damaged. Its remaining writers are refused. Where there is no
     * table, it deletes what a creation has written that was killed, or that still runs and will now fail.
     *
     * @throws InvalidInputException while an export points at its files, until that is {@linkplain Table#unpinExport unpinned}
     */
    void dropTable(String location);

    /**
     * A new {@linkplain Table#withKey key}, for a caller that only needs to retry after a lost reply. Unlike a key of the
     * caller's own, it makes no version for a change that changes nothing.
     */
    String newKey();

    /**
     * The objects under a location, reached with this session's clients. A catalog lists its tables through it. What
     * lies under a table's own location is the table's to change.
     */
    ObjectStore store(String location);

    /** The allocator behind every batch that this session returns. Closing the session fails if it has leaks. */
    BufferAllocator allocator();

    /** The metadata requests that this session has made so far. */
    IoStats io();

    /** Waits for background work, and releases clients and memory. Its tables cannot be used afterwards. */
    @Override
    void close();
}
