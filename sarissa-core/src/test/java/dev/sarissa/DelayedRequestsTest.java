package dev.sarissa;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.internal.storage.StoreWrapper;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.PutResult;
import dev.sarissa.testing.Fills;
import dev.sarissa.testing.TableFixture;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Requests that arrive again after the table has moved on. */
class DelayedRequestsTest {
    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    private final Table table = fixture.create(4);

    @Test
    void aDefinitionThatLostItsPlaceAndArrivesAgainIsNotTakenForAnOpenJob() {
        ObjectStore delaying = new StoreWrapper() {
            private boolean hasLost;
            private Runnable delayed;

            @Override
            public ObjectStore delegate() {
                return fixture.store;
            }

            @Override
            public PutResult putIfAbsent(String path, byte[] content) {
                if (path.contains("/jobs/") && !hasLost) {
                    hasLost = true;
                    Job rival = Fills.job(table, "y", "id").begin();
                    delayed = () -> {
                        rival.abort();
                        fixture.advance(Duration.ofMinutes(1));
                        table.cleanup(Duration.ZERO);
                        assertThat(fixture.store.putIfAbsent(path, content)).isEqualTo(PutResult.CREATED);
                    };
                }
                return fixture.store.putIfAbsent(path, content);
            }

            @Override
            public Stream<String> list(String directory) {
                Runnable due = delayed;
                if (due != null && directory.contains("/jobs/")) {
                    delayed = null;
                    due.run();
                }
                return fixture.store.list(directory);
            }
        };

        Job job = Fills.job(fixture.session(delaying).open(TableFixture.LOCATION), "y", "x")
                .begin();

        assertThat(table.jobs()).hasSize(1);
        assertThat(job.isOpen()).isTrue();
    }
}
