package dev.sarissa.sql.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.sarissa.InvalidInputException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SandboxTest {
    /** The syntax check refuses all of these first. The database must too, in case that check ever misses one. */
    @Test
    void theDatabaseItselfReachesNoFileServerExtensionOrSetting(@TempDir Path folder) throws IOException, SQLException {
        Path secret = Files.writeString(folder.resolve("secret.csv"), "a\n1\n");
        AtomicInteger requests = new AtomicInteger();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
        server.createContext("/", exchange -> {
            requests.incrementAndGet();
            exchange.close();
        });
        server.start();
        String url = "http://127.0.0.1:" + server.getAddress().getPort();
        try (DuckDb first = DuckDb.sealed(2);
                DuckDb db = first.duplicate()) {
            assertThat(db.strings("""
                            SELECT name || '=' || value FROM duckdb_settings() WHERE name IN (
                              'autoinstall_known_extensions', 'autoload_known_extensions', 'threads', 'async_threads',
                              'memory_limit', 'temp_directory', 'TimeZone')"""))
                    .containsExactlyInAnyOrder(
                            "autoinstall_known_extensions=false",
                            "autoload_known_extensions=false",
                            "threads=1",
                            "async_threads=0",
                            "memory_limit=2.0 GiB",
                            "temp_directory=",
                            "TimeZone=UTC");
            for (String statement : List.of(
                    "FROM read_text('%s')".formatted(secret),
                    "FROM glob('%s/*')".formatted(folder),
                    "COPY (SELECT 1) TO '%s'".formatted(folder.resolve("out.csv")),
                    "ATTACH '%s'".formatted(folder.resolve("out.db")),
                    "FROM read_csv('%s/rows.csv')".formatted(url),
                    "INSTALL other FROM '%s'".formatted(url),
                    "LOAD '%s'".formatted(secret),
                    "SET enable_external_access = true",
                    "SET threads = 8")) {
                assertThatThrownBy(() -> db.execute(statement), statement)
                        .hasMessageMatching("(?s).*(disabled|locked).*");
            }
        } finally {
            server.stop(0);
        }
        assertThat(requests).hasValue(0);
        assertThat(folder.toFile().list()).containsExactly("secret.csv");
    }

    /** A new release of DuckDB may bring functions that {@link FunctionCall} has to learn of. */
    @Test
    void aFilterCallsNothingThatDuckDbKnowsToBeUnstable() throws SQLException {
        List<String> unstable;
        try (DuckDb db = DuckDb.sealed(1)) {
            unstable = db.strings("""
                    WITH RECURSIVE functions AS MATERIALIZED (FROM duckdb_functions()), unstable(name) AS (
                      SELECT function_name FROM functions
                      WHERE (function_type = 'scalar' AND stability <> 'CONSISTENT' AND function_name <> 'error')
                         OR (function_type = 'macro' AND regexp_matches(macro_definition, 'current_time|duckdb_|pragma_'))
                      UNION
                      SELECT function_name FROM functions, unstable
                      WHERE function_type = 'macro' AND regexp_matches(macro_definition, '\\b' || name || '"?\\(')
                    ) FROM unstable""");
        }
        assertThat(unstable).contains("random", "now", "ago", "current_setting");
        assertThat(unstable)
                .allSatisfy(name -> assertThatThrownBy(() -> new DuckFilters().columnNames('"' + name + "\"()"), name)
                        .isInstanceOf(InvalidInputException.class)
                        .hasMessageContaining(name + "()"));
    }
}
