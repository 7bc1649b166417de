package dev.sarissa.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.spi.CoordinatorContract;
import dev.sarissa.spi.CoordinatorProvider;
import dev.sarissa.testing.Service;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/** The contract through transaction pooling, where two server sessions take turns, on a database with unsafe defaults. */
@EnabledIf("dev.sarissa.testing.Service#hasPgBouncer")
class PgBouncerTest extends CoordinatorContract {
    private static final String SETTINGS =
            "SELECT concat_ws('|', current_setting('synchronous_commit'), current_setting('transaction_isolation'), current_setting('search_path'))";

    private static Service postgres;
    private static Service pooler;

    @BeforeAll
    static void start() {
        postgres = new Service("postgres");
        PlainClient.sql(
                postgres,
                "postgres",
                "ALTER DATABASE postgres SET synchronous_commit = off",
                "ALTER DATABASE postgres SET default_transaction_isolation = serializable");
        pooler = new Service("pgbouncer", postgres);
    }

    @AfterAll
    static void stop() throws IOException {
        pooler.close();
        postgres.close();
    }

    @Override
    protected CoordinatorProvider newProvider() {
        return new PostgresProvider();
    }

    @Override
    protected String url() {
        return PlainClient.url("postgres", pooler.port());
    }

    @Override
    protected Map<String, String> properties() {
        return PlainClient.LOGIN;
    }

    @Test
    void eachTransactionBringsItsSettingsAndLeavesNone() {
        try (Database database = new Database(Address.parse(url(), properties(), Map.of()))) {
            for (int round = 0; round < 8; round++) {
                assertThat(database.runIn("own", SETTINGS, row -> row.getString(1)))
                        .containsExactly("on|read committed|own");
                assertThat(PlainClient.sql(pooler, "postgres", SETTINGS, SETTINGS, "DISCARD ALL", "DISCARD ALL"))
                        .containsOnly("off|serializable|\"$user\", public");
            }
        }
    }

    @Test
    void aFailedStatementHoldsNoServerSession() {
        try (Database database = new Database(Address.parse(url(), properties(), Map.of()))) {
            for (int round = 0; round < 3; round++) {
                assertThatThrownBy(() -> database.run("SELECT 1 / 0", row -> true))
                        .hasMessageContaining("division by zero");
            }
            assertThat(database.run("SELECT 1", row -> row.getInt(1))).containsExactly(1);
        }
    }
}
