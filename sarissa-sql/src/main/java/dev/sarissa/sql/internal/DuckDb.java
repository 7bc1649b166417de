package dev.sarissa.sql.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.types.KnownSchemaReader;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.duckdb.DuckDBResultSet;

/** A connection to a private in-memory DuckDB that never fetches extensions. One thread may use it at a time. */
public record DuckDb(DuckDBConnection connection) implements AutoCloseable {
    /** The driver passes a message as JNI's modified UTF-8, which makes four characters of one such as an emoji. */
    private static final Pattern MISREAD = Pattern.compile("[\\xf0-\\xf4][\\x80-\\xbf]{3}");

    /** A database that can read and write local files, for statements of our own. */
    static DuckDb withFileAccess() {
        Properties settings = new Properties();
        settings.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
        // A file's batches are read by rows, so their offsets must not overflow before they are cut by size.
        return open(settings, "SET GLOBAL arrow_large_buffer_size = true");
    }

    /** A database that can reach neither files nor the network, for this many of users' queries at once. */
    static DuckDb sealed(int queries) {
        Properties settings = new Properties();
        // Expressions see one batch at a time, and a streamed result would lose the text of their errors.
        settings.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "false");
        settings.setProperty("memory_limit", queries + "GiB");
        settings.setProperty("async_threads", "0");
        return open(settings, "SET enable_external_access = false");
    }

    private static DuckDb open(Properties settings, String lastSetting) {
        settings.setProperty("autoinstall_known_extensions", "false");
        settings.setProperty("autoload_known_extensions", "false");
        // Each query runs on its caller's thread, which keeps rows in order and memory flat.
        settings.setProperty("threads", "1");
        settings.setProperty("temp_directory", "");
        // Otherwise, once an expression or a file had met a bug in DuckDB, every later statement would fail.
        settings.setProperty("disable_database_invalidation", "true");
        try {
            DuckDb db = new DuckDb((DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", settings));
            // Both would otherwise follow the machine.
            db.execute("SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian'");
            db.execute("SET enable_external_file_cache = false");
            db.execute(lastSetting);
            db.execute("SET lock_configuration = true");
            return db;
        } catch (SQLException e) {
            throw new IllegalStateException("DuckDB did not start: " + e.getMessage(), e);
        }
    }

    /** Another connection to the same database, with views of its own. */
    DuckDb duplicate() throws SQLException {
        return new DuckDb(connection.duplicate());
    }

    void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /** The first column of a small result. */
    List<String> strings(String sql) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            List<String> values = new ArrayList<>();
            while (result.next()) {
                values.add(result.getString(1));
            }
            return values;
        }
    }

    /** Streams a query's rows. */
    Result query(String sql, BufferAllocator allocator, long batchRows) throws SQLException {
        Statement statement = connection.createStatement();
        try {
            DuckDBResultSet result = (DuckDBResultSet) statement.executeQuery(sql);
            return new Result(statement, (ArrowReader) result.arrowExportStream(allocator, batchRows));
        } catch (SQLException | RuntimeException e) {
            statement.close();
            if (String.valueOf(e.getMessage()).endsWith("Invalid result set")) {
                // The driver loses the error of a stream's first rows. A statement that streams nothing throws it.
                execute("EXPLAIN ANALYZE " + sql);
            }
            throw e;
        }
    }

    /** Offers batches as a view that one statement can scan. */
    View view(String name, Schema schema, BufferAllocator allocator, BatchLoader batches) {
        ArrowArrayStream stream = ArrowArrayStream.allocateNew(allocator);
        Data.exportArrayStream(allocator, new Feed(allocator, schema, batches), stream);
        connection.registerArrowStream(name, stream);
        return new View(stream);
    }

    static String literal(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    /** The gist of an error, without the statement that DuckDB appends. */
    public static String reason(Exception error) {
        String message = MISREAD.matcher(String.valueOf(error.getMessage()))
                .replaceAll(bytes -> new String(bytes.group().getBytes(ISO_8859_1), UTF_8));
        int start = message.lastIndexOf(" Error: ", Math.max(0, message.indexOf("LINE 1")) + 200);
        // Only the first line and a suggestion are kept. Advice to change a setting cannot be followed here.
        List<String> lines = message.substring(start < 0 ? 0 : start + " Error: ".length())
                .lines()
                .toList();
        return IntStream.range(0, Math.min(2, lines.size()))
                .filter(i -> i == 0 || lines.get(i).startsWith("Did you mean"))
                .mapToObj(i -> lines.get(i)
                        .replaceFirst("[.!] Use (TRY\\(|\"SET ).*", "")
                        .strip()
                        .replaceFirst("[.!]$", ""))
                .collect(Collectors.joining(". "));
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** A source of batches for a view. */
    interface BatchLoader {
        /** Loads the next batch into {@code root}, or returns false. */
        boolean next(VectorSchemaRoot root) throws IOException;
    }

    /** A query's rows, as they stream. */
    public record Result(Statement statement, ArrowReader rows) implements AutoCloseable {
        @Override
        public void close() throws IOException {
            try (statement) {
                rows.close();
            } catch (SQLException e) {
                throw new IOException(e);
            }
        }
    }

    record View(ArrowArrayStream stream) implements AutoCloseable {
        @Override
        public void close() {
            // DuckDB takes the stream over only if it starts a scan.
            if (stream.snapshot().release != 0) {
                stream.release();
            }
            stream.close();
        }
    }

    private static final class Feed extends KnownSchemaReader {
        private final BatchLoader batches;

        Feed(BufferAllocator allocator, Schema schema, BatchLoader batches) {
            super(allocator, schema);
            this.batches = batches;
        }

        @Override
        public boolean loadNextBatch() throws IOException {
            return batches.next(getVectorSchemaRoot());
        }
    }
}
