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

/** Runs single statements, each its own transaction, on a small pool of connections. */
final class Database implements AutoCloseable {
    private static final int CONNECTIONS_MAX = 4;
    private static final int CONNECT_SECONDS = 3;
    private static final int ANSWER_SECONDS = 30;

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
        evictIdle();
    }

    /** Returns no rows for a statement that has none. */
    <T> List<T> run(String sql, Row<T> reader, Object... values) {
        try (Connection connection = connect();
                PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < values.length; i++) {
                statement.setObject(i + 1, values[i]);
            }
            List<T> rows = new ArrayList<>();
            if (statement.execute()) {
                try (ResultSet result = statement.getResultSet()) {
                    while (result.next()) {
                        rows.add(reader.read(result));
                    }
                }
            }
            return rows;
        } catch (SQLException e) {
            // Only an error in the statement itself proves that its transaction was rolled back.
            if (List.of("22", "23", "25", "40", "42").stream().noneMatch(state(e)::startsWith)) {
                evictIdle();
                throw new NoAnswerException(explain(address, e), e);
            }
            throw new StorageException(explain(address, e), e);
        }
    }

    static boolean lacksTables(StorageException failure) {
        return failure.getCause() instanceof SQLException cause && state(cause).equals("42P01");
    }

    private Connection connect() {
        try {
            return pool().getConnection();
        } catch (SQLException | HikariPool.PoolInitializationException e) {
            Throwable cause = e.getCause() instanceof SQLException inner ? inner : e;
            throw new StorageException(explain(address, cause), cause);
        }
    }

    /** A server that dropped one connection has usually dropped them all. */
    private synchronized void evictIdle() {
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
            config.setConnectionTimeout(TimeUnit.SECONDS.toMillis(CONNECT_SECONDS));
            config.setValidationTimeout(TimeUnit.SECONDS.toMillis(1));
            config.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
            // A ratified version must survive a crash, whatever the server's default.
            config.setConnectionInitSql(
                    "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'");
            pool = new HikariDataSource(config);
        }
        return pool;
    }

    private static Connection open(Address address) throws SQLException {
        PGSimpleDataSource source = new PGSimpleDataSource();
        source.setServerNames(new String[] {address.host()});
        source.setPortNumbers(new int[] {address.port()});
        source.setDatabaseName(address.database());
        source.setApplicationName("sarissa");
        source.setConnectTimeout(CONNECT_SECONDS);
        source.setLoginTimeout(CONNECT_SECONDS);
        source.setSocketTimeout(ANSWER_SECONDS);
        for (Map.Entry<String, String> setting : address.settings().entrySet()) {
            source.setProperty(setting.getKey(), setting.getValue());
        }
        return source.getConnection();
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

    private static String explain(Address address, Throwable failure) {
        String state = state(failure);
        String reason = String.valueOf(failure.getMessage()).lines().findFirst().orElse("");
        String advice;
        if (state.startsWith("28") || state.equals("08004")) {
            advice = address.explicit()
                    ? "Check the login in the URL, or leave it out and set PGUSER and PGPASSWORD."
                    : "Check PGUSER and PGPASSWORD.";
        } else if (state.equals("3D000")) {
            advice = "Check the database's name, or create it.";
        } else if (state.equals("42501")) {
            advice = "Grant the user CREATE on the schema, and access to its sarissa_* tables.";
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
