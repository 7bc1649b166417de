package dev.sarissa.postgres;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import dev.sarissa.StorageException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * Runs single statements, each its own transaction, on a small pool of connections to the primary.
 *
 * <p>A pooler such as PgBouncer may give each transaction another server session. So nothing is set or prepared in a
 * session: each transaction brings its settings, in the same round trip as its statement.
 */
final class Database implements AutoCloseable {
    private static final int CONNECTIONS_MAX = 4;
    private static final int VALIDATION_SECONDS = 1;
    private static final int ANSWER_SECONDS = 30;

    /** A login takes several round trips. A host that misses one counts as silent, and a slow one has time for all. */
    private static final int ROUND_TRIP_SECONDS = 3;

    private static final int LOGIN_SECONDS = 3 * ROUND_TRIP_SECONDS;

    private static final String READ_ONLY = "25006";
    private static final String NO_DATABASE = "3D000";

    /** Also the state of a standby that is passed over. */
    private static final String UNREACHABLE = "08001";

    /** A ratified version must survive a crash, and racing swaps must wait for each other, whatever the defaults. */
    private static final String BEGIN = """
            BEGIN ISOLATION LEVEL READ COMMITTED;
            SELECT current_setting('transaction_read_only')::boolean,
              set_config('search_path', coalesce(?, current_setting('search_path')), true),
              CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END;
            """;

    private volatile Address address;
    private @Nullable HikariDataSource pool;

    /** Reads one row. */
    interface Row<T> {
        T read(ResultSet row) throws SQLException;
    }

    /** A statement was sent and not answered, so it may have had its effect. */
    static final class NoAnswerException extends StorageException {
        private static final long serialVersionUID = 1;

        NoAnswerException(String message, SQLException cause) {
            super(message, cause);
        }
    }

    Database(Address address) {
        this.address = address;
    }

    Address address() {
        return address;
    }

    /** Takes up the login that has the password, now that the caller has named the database. */
    synchronized void stopWithholding(Address whole) {
        if (address.withheld()) {
            address = whole;
        }
    }

    /** Takes up another login if it works, and otherwise throws and keeps the one that it had. */
    void logIn(Address other) {
        if (other.equals(address)) {
            return;
        }
        try {
            open(other).close();
        } catch (SQLException e) {
            throw new StorageException(explain(other, e), e);
        }
        address = other;
        evictAll();
    }

    /** Runs a statement on the role's own search path. */
    <T> List<T> run(String sql, Row<T> reader, Object... values) {
        return runIn(null, sql, reader, values);
    }

    /**
     * Returns no rows for a statement that has none.
     *
     * @param schema the quoted name of the schema that has the statement's tables
     */
    <T> List<T> runIn(@Nullable String schema, String sql, Row<T> reader, Object... values) {
        try {
            return runOnce(schema, sql, reader, values);
        } catch (StorageException e) {
            if (!hasState(e, READ_ONLY)) {
                throw e;
            }
            // The server was demoted, and did nothing. A new connection finds its successor.
            return runOnce(schema, sql, reader, values);
        }
    }

    private <T> List<T> runOnce(@Nullable String schema, String sql, Row<T> reader, Object[] values) {
        try (Connection connection = connect()) {
            try (PreparedStatement statement = connection.prepareStatement(BEGIN + sql + "; COMMIT")) {
                statement.setString(1, schema);
                for (int i = 0; i < values.length; i++) {
                    statement.setObject(i + 2, values[i]);
                }
                return execute(statement, reader);
            } catch (SQLException | RuntimeException e) {
                // This connection may be left in its transaction, so it must be marked before the pool has it back.
                evictAll();
                throw e;
            }
        } catch (SQLException e) {
            // Only an error in the statement itself proves that its transaction was rolled back.
            if (List.of("22", "23", "25", "40", "42").stream().noneMatch(state(e)::startsWith)) {
                throw new NoAnswerException(explain(address, e), e);
            }
            throw new StorageException(explain(address, e), e);
        }
    }

    /** The results are those of BEGIN, the settings, the statement and COMMIT. */
    private static <T> List<T> execute(PreparedStatement statement, Row<T> reader) throws SQLException {
        statement.execute();
        statement.getMoreResults();
        try (ResultSet settings = statement.getResultSet()) {
            // A write has failed by itself. A read has not, and its rows may be old.
            if (settings.next() && settings.getBoolean(1)) {
                throw new SQLException("the server is read-only", READ_ONLY);
            }
        }
        List<T> rows = new ArrayList<>();
        if (statement.getMoreResults()) {
            try (ResultSet result = statement.getResultSet()) {
                while (result.next()) {
                    rows.add(reader.read(result));
                }
            }
        }
        return rows;
    }

    static boolean lacksTables(StorageException failure) {
        return hasState(failure, "42P01");
    }

    private static boolean hasState(StorageException failure, String state) {
        return failure.getCause() instanceof SQLException cause && state(cause).equals(state);
    }

    private Connection connect() {
        try {
            return pool().getConnection();
        } catch (SQLException | HikariPool.PoolInitializationException e) {
            Throwable cause = e.getCause() instanceof SQLException inner ? inner : e;
            throw new StorageException(explain(address, cause), cause);
        }
    }

    /** What broke one connection has usually broken them all. One that is in use goes when it is given back. */
    private synchronized void evictAll() {
        if (pool != null) {
            pool.getHikariPoolMXBean().softEvictConnections();
        }
    }

    private synchronized HikariDataSource pool() {
        if (pool == null) {
            HikariConfig config = new HikariConfig();
            config.setDataSource(new CurrentLogin());
            config.setPoolName("sarissa-postgres");
            config.setMaximumPoolSize(CONNECTIONS_MAX);
            config.setMinimumIdle(1);
            config.setIdleTimeout(TimeUnit.SECONDS.toMillis(10));
            // When the primary falls silent, the pool tests each of its connections before it makes a new one.
            int waitSeconds =
                    CONNECTIONS_MAX * VALIDATION_SECONDS + address.servers().size() * LOGIN_SECONDS;
            config.setConnectionTimeout(TimeUnit.SECONDS.toMillis(waitSeconds));
            config.setValidationTimeout(TimeUnit.SECONDS.toMillis(VALIDATION_SECONDS));
            pool = new HikariDataSource(config);
        }
        return pool;
    }

    /** Tries the hosts in turn. The driver would give them all one timeout, which a silent host uses up. */
    private static Connection open(Address address) throws SQLException {
        List<SQLException> failures = new ArrayList<>();
        for (Address.HostPort server : address.servers()) {
            try {
                return open(address, server);
            } catch (SQLException e) {
                failures.add(e);
            }
        }
        // A refused login says the most, then any other answer, such as that the server is starting, and silence least.
        SQLException cause = failures.stream()
                .filter(failure -> isRefusal(failure) || state(failure).equals(NO_DATABASE))
                .findFirst()
                .or(() -> failures.stream()
                        .filter(failure -> !state(failure).equals(UNREACHABLE))
                        .findFirst())
                .orElse(failures.get(0));
        failures.remove(cause);
        failures.forEach(cause::addSuppressed);
        throw cause;
    }

    private static Connection open(Address address, Address.HostPort server) throws SQLException {
        PGSimpleDataSource source = new PGSimpleDataSource();
        source.setServerNames(new String[] {server.host()});
        source.setPortNumbers(new int[] {server.port()});
        if (address.servers().size() > 1) {
            source.setTargetServerType("primary");
            source.setHostRecheckSeconds(0); // The driver would pass over a standby that has just been promoted.
        }
        source.setPrepareThreshold(0);
        source.setTcpKeepAlive(true);
        source.setDatabaseName(address.database());
        source.setApplicationName("sarissa");
        source.setConnectTimeout(ROUND_TRIP_SECONDS);
        source.setSocketTimeout(ROUND_TRIP_SECONDS);
        source.setLoginTimeout(LOGIN_SECONDS);
        for (Map.Entry<String, String> setting : address.settings().entrySet()) {
            source.setProperty(setting.getKey(), setting.getValue());
        }
        Connection connection = source.getConnection();
        connection.setNetworkTimeout(Runnable::run, (int) TimeUnit.SECONDS.toMillis(ANSWER_SECONDS));
        return connection;
    }

    /** Gives the pool each new connection with the login of that moment. */
    private final class CurrentLogin extends PGSimpleDataSource {
        private static final long serialVersionUID = 1;

        @Override
        public Connection getConnection() throws SQLException {
            return open(address);
        }
    }

    private static String state(Throwable failure) {
        return failure instanceof SQLException sql ? Objects.requireNonNullElse(sql.getSQLState(), "") : "";
    }

    private static boolean isRefusal(Throwable failure) {
        return state(failure).startsWith("28") || state(failure).equals("08004");
    }

    private static String explain(Address address, Throwable failure) {
        String state = state(failure);
        String reason = String.valueOf(failure.getMessage()).lines().findFirst().orElse("");
        String advice;
        boolean refused = isRefusal(failure);
        if (state.equals("08004") && reason.contains("SSL")) {
            advice = "Turn on TLS in the server, or check sslmode.";
        } else if (refused && address.withheld()) {
            advice =
                    "Only the table names this server, so it was not sent your password. If you trust it, set %s, or the properties postgres.host and postgres.port."
                            .formatted(address.asVariables());
        } else if (refused) {
            advice = address.explicit()
                    ? "Check the login in the URL, or leave it out and set PGUSER and PGPASSWORD."
                    : "Check PGUSER and PGPASSWORD.";
        } else if (state.equals(NO_DATABASE)) {
            advice = "Check the database's name, or create it.";
        } else if (state.equals("42501")) {
            advice =
                    "Grant the user SELECT, INSERT, UPDATE and DELETE on the sarissa_* tables and USAGE on their schema, or CREATE on a schema if there are none yet.";
        } else if (state.equals(READ_ONLY)) {
            advice = "Writes need the primary. Name it in the URL, or name every host that can become it.";
        } else {
            advice = "Writes fail until the database answers; reads do not need it.";
        }
        return "Cannot use the coordinator %s: %s. %s".formatted(address, reason.replaceFirst("\\.$", ""), advice);
    }

    @Override
    public synchronized void close() {
        if (pool != null) {
            pool.close();
        }
    }
}
