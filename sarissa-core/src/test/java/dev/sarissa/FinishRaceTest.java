package dev.sarissa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.internal.storage.Faults;
import dev.sarissa.internal.storage.FaultyStore;
import dev.sarissa.testing.DistantStore;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A refresh that races the publish which finishes its job must win or be refused, wherever it falls. */
class FinishRaceTest {
    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    @Test
    void aRefreshBeforeAnyRequestOfAFinishingPublishLosesNoWork() {
        Table table = fixture.create(4);
        int refreshed = 0;
        int refused = 0;
        for (int request = 0; refused == 0; request++) {
            String column = "y" + request;
            AtomicInteger untilRefresh = new AtomicInteger(-1);
            boolean[] won = {false};
            Faults race = (operation, path) -> {
                if (untilRefresh.getAndDecrement() == 0) {
                    won[0] = refreshAndStage(table.openJob(column), column);
                }
                return Faults.Fault.NONE;
            };
            Table distant = fixture.session(new DistantStore(new FaultyStore(fixture.store, race)))
                    .open(TableFixture.LOCATION);
            Job job = fixture.stageTenTimesX(distant, column);
            int rows = (int) table.latest().rowCount();
            table.append(fixture.rows(rows, 1));

            untilRefresh.set(request);
            distant.publish(job);
            assertThat(untilRefresh.get()).isNegative();
            table.publish(table.openJob(column));

            int covered = won[0] ? rows + 1 : rows;
            assertThat(Longs.byId(table.latest(), column))
                    .isEqualTo(Longs.expected(rows + 1, id -> id < covered ? (Long) (10 * id) : null));
            assertThat(job.isOpen()).isFalse();
            refreshed += won[0] ? 1 : 0;
            refused += won[0] ? 0 : 1;
        }
        assertThat(refreshed).isGreaterThan(4);
    }

    @Test
    void workByAddressAfterARefreshThatDiedKeepsTheJobOpen() {
        Table table = fixture.create(4);
        fixture.stageTenTimesX(table, "y");
        table.append(fixture.rows(4, 1));
        AtomicBoolean hasCommitted = new AtomicBoolean();
        Table dying = fixture.open((operation, path) ->
                hasCommitted.getAndSet(hasCommitted.get() || operation == Faults.Operation.PUT_IF_ABSENT)
                        ? Faults.Fault.FAIL
                        : Faults.Fault.NONE);
        AtomicInteger commits = new AtomicInteger();
        Table publisher = fixture.open((operation, path) -> {
            if (operation == Faults.Operation.PUT_IF_ABSENT
                    && path.contains("/versions/")
                    && commits.getAndIncrement() == 0) {
                assertThatThrownBy(dying.openJob("y")::refresh).isInstanceOf(SarissaException.class);
                assertThat(table.openJob("y").remaining().scan().count()).isEqualTo(1);
            }
            return Faults.Fault.NONE;
        });

        publisher.publish(publisher.openJob("y"));

        assertThat(table.openJob("y").isOpen()).isTrue();
    }

    private boolean refreshAndStage(Job job, String column) {
        try {
            job.refresh();
        } catch (InvalidInputException e) {
            assertThat(e).hasMessageContaining("has finished");
            return false;
        }
        assertThat(job.run(fixture.function(x -> 10 * x, column))).isEqualTo(1);
        return true;
    }
}
