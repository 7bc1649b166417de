package dev.sarissa.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.testing.Service;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A plain client of a test server, as its superuser. */
final class PlainClient {
    static final Map<String, String> LOGIN = Map.of("postgres.user", Service.USER, "postgres.password", Service.SECRET);

    private PlainClient() {}

    static String url(String database, int... ports) {
        return IntStream.of(ports)
                .mapToObj(port -> "127.0.0.1:" + port)
                .collect(Collectors.joining(",", "postgresql://", "/" + database));
    }

    /** Runs each statement as a transaction of its own, and returns the first column of all their rows. */
    static List<String> sql(Service server, String database, String... statements) {
        List<String> values = new ArrayList<>();
        try (Connection connection = DriverManager.getConnection(
                        "jdbc:" + url(database, server.port()) + "?prepareThreshold=0", Service.USER, Service.SECRET);
                Statement statement = connection.createStatement()) {
            for (String text : statements) {
                if (statement.execute(text)) {
                    try (ResultSet rows = statement.getResultSet()) {
                        while (rows.next()) {
                            values.add(rows.getString(1));
                        }
                    }
                }
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        return values;
    }

    /** Waits for a query to give true. */
    static void await(Service server, String query) throws InterruptedException {
        for (int tries = 0; !sql(server, "postgres", query).equals(List.of("t")); tries++) {
            assertThat(tries).as(query).isLessThan(1000);
            Thread.sleep(20);
        }
    }
}
