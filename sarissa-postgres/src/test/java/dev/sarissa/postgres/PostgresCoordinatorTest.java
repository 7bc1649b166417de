package dev.sarissa.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.CommitUnknownException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.StorageException;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.internal.engine.EngineTable;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.spi.Coordinator;
import dev.sarissa.spi.Coordinator.Term;
import dev.sarissa.spi.CoordinatorContract;
import dev.sarissa.spi.CoordinatorProvider;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.Service;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class PostgresCoordinatorTest extends CoordinatorContract {
    private static Service postgres;

    @BeforeAll
    static void start() {
        postgres = new Service("postgres");
    }

    @AfterAll
    static void stop() throws IOException {
        postgres.close();
    }

    @Override
    protected CoordinatorProvider newProvider() {
        return new PostgresProvider();
    }

    @Override
    protected String url() {
        return "postgresql://127.0.0.1:" + postgres.port() + "/postgres";
    }

    @Override
    protected Map<String, String> properties() {
        return Map.of("postgres.user", Service.USER, "postgres.password", Service.SECRET);
    }

    @Test
    void aCrashInTheMiddleOfCommitsLosesAndRepeatsNone() {
        Table table = create();
        AtomicBoolean restarted = new AtomicBoolean();
        AtomicInteger appended = new AtomicInteger();
        CountDownLatch busy = new CountDownLatch(20);
        race(4, writer -> {
            if (writer == 0) {
                try {
                    assertThat(busy.await(2, TimeUnit.MINUTES)).isTrue();
                    postgres.crash();
                    postgres.start();
                } catch (InterruptedException e) {
                    throw new IllegalStateException(e);
                } finally {
                    restarted.set(true);
                }
                return;
            }
            Table own = session(store).open(location);
            for (int row = 0, after = 0; after < 5; ) {
                try {
                    append(own.withKey(writer + " " + row));
                    row++;
                    appended.incrementAndGet();
                    busy.countDown();
                    after += restarted.get() ? 1 : 0;
                } catch (StorageException | CommitUnknownException e) {
                    assertThat(e.getMessage()).containsAnyOf("coordinator", "not known");
                }
            }
        });
        assertThat(table.latest().rowCount()).isEqualTo(appended.get());
        assertThat(table.verify().problems()).isEmpty();
    }

    @Test
    void whileItIsDownWritesFailAndReadsWork() {
        append(create());
        postgres.crash();
        try {
            Table table = session(store).open(location);
            assertThatThrownBy(() -> append(table))
                    .isInstanceOf(StorageException.class)
                    .hasMessageContaining(url());
            assertThatThrownBy(() -> table.cleanup(Duration.ZERO)).hasMessageContaining(url());
            assertThatThrownBy(() -> table.switchCoordinator("storage")).hasMessageContaining(url());
            assertThat(table.history()).hasSize(2);
            assertThat(table.latest().rowCount()).isEqualTo(1);
        } finally {
            postgres.start();
        }
    }

    @Test
    void aWrongAddressNamesItsCauseAndChangesNothing() {
        Map<String, String> causes = Map.of(
                url() + "_absent",
                "does not exist",
                urlWith("wrong-secret"),
                "PGPASSWORD",
                "postgresql://127.0.0.1:" + Service.closedPort() + "/postgres",
                "refused",
                "postgresql://sarissa:wrong-secret@127.0.0.1",
                "host:port/database");
        causes.forEach((url, cause) -> assertThatThrownBy(() -> session(store)
                        .createTable(
                                location,
                                Longs.schema("x"),
                                TableOptions.defaults().withCoordinator(url)))
                .hasMessageContaining(cause)
                .hasMessageNotContaining("wrong-secret"));
        assertThat(store.list("")).isEmpty();
    }

    @Test
    void theTableRecordsNoCredentials() {
        Table table = session(store)
                .createTable(
                        location, Longs.schema("x"), TableOptions.defaults().withCoordinator(urlWith(Service.SECRET)));
        assertThat(table.coordinator()).isEqualTo(url());
        assertThat(((EngineTable) table).context().log().latest().toString())
                .contains(url())
                .doesNotContain(Service.SECRET);
    }

    private String urlWith(String password) {
        return url().replace("://", "://sarissa:" + password + "@");
    }

    @Test
    void aMistypedLoginIsForgottenAndALaterOneIsUsed() {
        Term term = new Term(location, new ObjectId(1, 2).toString(), 1, 1);
        try (PostgresProvider provider = new PostgresProvider()) {
            assertThatThrownBy(() -> provider.open(urlWith("wrong-secret"), properties()))
                    .hasMessageContaining("login in the URL");
            Coordinator coordinator = provider.open(url(), properties());
            coordinator.enroll(term);
            assertThatThrownBy(() -> provider.open(url() + "?sslmode=require", properties()))
                    .hasMessageContaining("SSL");
            assertThat(coordinator.read(term, 0)).isPresent();

            sql(coordinator, "CREATE ROLE guest LOGIN PASSWORD 'other'");
            provider.open(url() + "?user=guest&password=other", properties());
            assertThatThrownBy(() -> coordinator.read(term, 0)).hasMessageContaining("permission denied");
        }
    }

    private static List<String> sql(Coordinator coordinator, String statement) {
        return ((PostgresCoordinator) coordinator).database().run(statement, row -> row.getString(1));
    }

    @Test
    void claimsGoWhenTheyAreDoneOrAbandoned() {
        create().job("y").writes(Longs.field("y")).begin();
        try (PostgresProvider provider = new PostgresProvider()) {
            Coordinator coordinator = provider.open(url(), properties());
            String names = "SELECT name FROM sarissa_claims WHERE name LIKE '" + location + "%'";
            assertThat(sql(coordinator, names)).isEmpty();
            coordinator.claim(location + "/old", new byte[1]);
            sql(coordinator, "UPDATE sarissa_claims SET claimed = claimed - interval '8 days'");
            coordinator.claim(location + "/new", new byte[1]);
            assertThat(sql(coordinator, names)).containsExactly(location + "/new");
        }
    }

    @Test
    void aRestoredBackupIsNoticedBeforeAnythingIsWritten() {
        Table idle = create();
        append(idle);
        try (PostgresProvider provider = new PostgresProvider()) {
            Coordinator coordinator = provider.open(url(), properties());
            sql(coordinator, "CREATE TABLE backup AS TABLE sarissa_terms");
            append(session(store).open(location));
            sql(coordinator, "TRUNCATE sarissa_terms CASCADE");
            sql(coordinator, "INSERT INTO sarissa_terms OVERRIDING SYSTEM VALUE TABLE backup");
        }
        assertThatThrownBy(() -> appendBlindly(idle))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("lost or restored");
        assertThat(idle.latest().rowCount()).isEqualTo(2);
    }
}
