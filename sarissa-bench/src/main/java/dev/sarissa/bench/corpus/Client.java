package dev.sarissa.bench.corpus;

import java.io.IOException;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/** The calls that are measured, so that one piece of code does the same work with both systems. */
interface Client extends AutoCloseable {
    /** Both systems' default. */
    int ROWS_PER_FILE = 1 << 20;

    BufferAllocator allocator();

    /** Makes a table, which is durable when this returns. */
    void create(String location, ArrowReader rows, int rowsPerFile);

    /** Opens the latest version. It is closed with the client. */
    Handle open(String location);

    @Override
    void close();

    /** An open table. */
    interface Handle {
        /** Scans all columns without naming them, which for 1,000 would take Lance many seconds. */
        Read scan();

        /** Scans with the system's defaults. */
        Read scan(List<String> columns);

        /** The scans that a user who wants speed would choose among. */
        default List<Read> scans(List<String> columns) {
            return List.of(scan(columns));
        }

        Read take(String column, long[] positions);

        /** Adds a copy of each column, named by {@link #copyOf}. */
        void backfill(List<String> columns);

        /** Compacts with the system's defaults, and returns the number of fragments that are left. */
        long compact();
    }

    /** A read that can be run any number of times. */
    interface Read {
        ArrowReader start() throws IOException;
    }

    static String copyOf(String column) {
        return column + "_copy";
    }
}
