package dev.sarissa.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.InvalidInputException;
import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.StorageException;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.WriteOptions;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whoever prepared a table chose its coordinator. The server here takes the password, so a write works only if it was sent. */
class PasswordsTest {
    private static Service postgres;
    private static String url;

    @TempDir
    Path directory;

    private String location;

    @BeforeAll
    static void start() {
        postgres = new Service("postgres");
        url = PlainClient.url("postgres", postgres.port());
    }

    @AfterAll
    static void stop() throws IOException {
        postgres.close();
    }

    @BeforeEach
    void create() {
        location = directory.resolve("table").toString();
        try (Session session = Session.create(login())) {
            append(session.createTable(
                    location, Longs.schema("x"), TableOptions.defaults().withCoordinator(url)));
        }
    }

    private static SessionOptions login() {
        return SessionOptions.defaults()
                .withProperty("postgres.user", Service.USER)
                .withProperty("postgres.password", Service.SECRET);
    }

    private static void append(Table table) {
        table.appendEmpty(1, WriteOptions.defaults());
    }

    private void append(SessionOptions options) {
        try (Session session = Session.create(options)) {
            append(session.open(location));
        }
    }

    @Test
    void aServerThatOnlyTheTableNamesGetsNoPassword() {
        try (Session session = Session.create(login())) {
            Table table = session.open(location);
            assertThatThrownBy(() -> append(table))
                    .isInstanceOf(StorageException.class)
                    .hasMessageContainingAll("no password was provided", "PGHOST=127.0.0.1 PGPORT=" + postgres.port());
            assertThat(table.latest().rowCount()).isEqualTo(1);

            session.createTable(
                    directory.resolve("own").toString(),
                    Longs.schema("x"),
                    TableOptions.defaults().withCoordinator(url));
            append(table);
        }
    }

    @Test
    void theSessionsOwnSettingsNameTheServer() {
        append(login().withProperty("coordinator", url));
        append(login().withProperty("postgres.host", "127.0.0.1").withProperty("postgres.port", "" + postgres.port()));
    }

    @Test
    void aPasswordFileIsByServerAlready() throws IOException {
        Path file = Files.writeString(
                directory.resolve("pgpass"),
                "127.0.0.1:%d:*:%s:%s%n".formatted(postgres.port(), Service.USER, Service.SECRET));
        System.setProperty("org.postgresql.pgpassfile", file.toString());
        try {
            append(login());
        } finally {
            System.clearProperty("org.postgresql.pgpassfile");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            db             | DB     | ''        | true
            db             | ''     | ''        | false
            db:5433        | db     | ''        | false
            db.other       | db     | ''        | false
            db,other       | db     | ''        | false
            a:1,b:1        | b,a    | 1         | true
            a:1,b:2        | a,b    | 1,2       | true
            a:2,b:1        | a,b    | 1,2       | false
            [::1]          | ::1    | 5432      | true
            """)
    void everyServerMustBeNamedWithItsPort(String servers, String host, String port, boolean sent) {
        Map<String, String> variables = Map.of("PGPASSWORD", "secret", "PGHOST", host, "PGPORT", port);
        assertThat(Address.recorded("postgresql://" + servers + "/d", Map.of(), variables)
                        .settings()
                        .containsKey("password"))
                .isEqualTo(sent);
    }

    @Test
    void aTableCannotChooseHowToLogIn() {
        assertThatThrownBy(() -> Address.recorded(url + "?sslmode=disable", Map.of(), Map.of()))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("login settings");
    }
}
