package dev.sarissa.internal.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.StorageException;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.internal.coordinator.CoordinatorContract;
import dev.sarissa.internal.coordinator.CoordinatorProvider;
import dev.sarissa.internal.engine.EngineTable;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.Service;
import java.io.IOException;
import java.time.Duration;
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
                } catch (StorageException e) {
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
                url().replace("://", "://sarissa:wrong-secret@"),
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
                        location,
                        Longs.schema("x"),
                        TableOptions.defaults()
                                .withCoordinator(url().replace("://", "://sarissa:" + Service.SECRET + "@")));
        assertThat(table.coordinator()).isEqualTo(url());
        assertThat(((EngineTable) table).context().log().latest().toString())
                .contains(url())
                .doesNotContain(Service.SECRET);
    }
}
