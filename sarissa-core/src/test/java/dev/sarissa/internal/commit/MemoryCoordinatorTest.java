package dev.sarissa.internal.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.CommitUnknownException;
import dev.sarissa.CorruptTableException;
import dev.sarissa.StorageException;
import dev.sarissa.Table;
import dev.sarissa.internal.engine.EngineTable;
import dev.sarissa.internal.metadata.CoordinatorConfig;
import dev.sarissa.internal.metadata.Identity;
import dev.sarissa.internal.metadata.Layout;
import dev.sarissa.internal.storage.Faults;
import dev.sarissa.internal.storage.Faults.Fault;
import dev.sarissa.internal.storage.FaultyStore;
import dev.sarissa.spi.Coordinator;
import dev.sarissa.spi.CoordinatorContract;
import dev.sarissa.spi.CoordinatorProvider;
import dev.sarissa.testing.DistantStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryCoordinatorTest extends CoordinatorContract {
    private final MemoryCoordinator coordinator = new MemoryCoordinator();

    @Override
    protected CoordinatorProvider newProvider() {
        return coordinator;
    }

    @Override
    protected String url() {
        return MemoryCoordinator.URL;
    }

    @Test
    void aTableWhoseRowsAreLostKeepsItsCommits() {
        Table table = create();
        append(table);
        coordinator.retire(location, Identity.read(store).orElseThrow().toString(), Long.MAX_VALUE);
        assertThatThrownBy(() -> append(table)).hasMessageContaining("no current record");
        table.switchCoordinator("storage");
        append(table);
        assertThat(table.latest().rowCount()).isEqualTo(2);
    }

    /** A session that has made {@code commits} appends, and then stays idle. */
    private Table idleWriter(boolean conditional, int commits) {
        Table idle = session(new DistantStore(store, location, conditional)).open(location);
        IntStream.range(0, commits).forEach(i -> append(idle));
        return idle;
    }

    @ParameterizedTest
    @CsvSource({"false, 1, ''", "false, 8, ''", "true, 1, ''", "true, 8, ''", "false, 1, restored"})
    void aDatabaseThatWentBackInTimeReplacesNoRoot(boolean conditional, int commits, String life) {
        Table table = create();
        Table idle = idleWriter(conditional, commits);
        long lost = append(table).version();
        String path = new Layout(Identity.read(store).orElseThrow()).root(lost);
        byte[] acknowledged = store.read(path).orElseThrow();
        coordinator.rollBack(lost - 1, life);

        assertThatThrownBy(() -> appendBlindly(idle)).hasMessageContaining("read-only");

        assertThat(store.read(path)).hasValueSatisfying(root -> assertThat(root).isEqualTo(acknowledged));
        table.switchCoordinator(url());
        append(table);
        assertThat(table.latest().rowCount()).isEqualTo(commits + 2);
        assertThat(table.verify().problems()).isEmpty();
    }

    @Test
    void aNumberThatCleanupHasFreedIsNotAcknowledgedAgain() {
        Table table = create();
        Table idle = idleWriter(true, 1);
        IntStream.range(0, 3).forEach(i -> append(table));
        table.cleanup(Duration.ZERO);
        coordinator.rollBack(2, "");

        assertThatThrownBy(() -> appendBlindly(idle)).hasMessageContaining("no current record");

        assertThat(session(store).open(location).latest().rowCount()).isEqualTo(4);
    }

    @Test
    void aCommitThatCleanupOvertakesIsReportedOnce() {
        Table table = create();
        AtomicInteger listings = new AtomicInteger();
        Table other = session(store).open(location);
        // An append lists the marks a second time after its swap, so the others go on from the ratified version.
        Table overtaken = session(new FaultyStore(store, (operation, path) -> {
                    if (path.endsWith("/marks") && listings.decrementAndGet() == 0) {
                        append(other);
                        other.cleanup(Duration.ZERO);
                    }
                    return Fault.NONE;
                }))
                .open(location);
        long before = append(overtaken).version();
        listings.set(2);

        assertThat(append(overtaken).version()).isEqualTo(before + 1);

        assertThat(listings).hasNegativeValue();
        assertThat(table.latest().rowCount()).isEqualTo(3);
    }

    @Test
    void theNextWriterNotesWhatWasMirroredUnnoted() {
        Table table = create();
        coordinator.inject((operation, path) -> operation == Faults.Operation.PUT ? Fault.FAIL : Fault.NONE);
        append(table);
        coordinator.inject((operation, path) -> Fault.NONE);
        append(table);
        CoordinatorConfig named = ((EngineTable) table).context().log().latest().coordinator();
        Coordinator.Term term = new Coordinator.Term(
                location, Identity.read(store).orElseThrow().toString(), named.since(), named.token());
        assertThat(coordinator.markMirrored(term, List.of())).hasValue(3);
    }

    @Test
    void aRootAboveAGapIsNotSeen() {
        Table table = create();
        IntStream.range(0, 4).forEach(i -> append(table));
        store.delete(List.of(new Layout(Identity.read(store).orElseThrow()).root(3)));
        Table copy = session(new DistantStore(store, location + "-copy", true)).open(location + "-copy");
        assertThat(copy.latest().version()).isEqualTo(2);
        copy.switchCoordinator("storage");
        assertThat(copy.latest().rowCount()).isEqualTo(4);
        assertThat(copy.verify().problems()).isEmpty();
    }

    /** Three sessions append, switch and clean up, while the store and the coordinator fail in every way. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
    void everyKeyedChangeLandsOnceUnderFaults(long seed) {
        Table table = create();
        Random random = new Random(seed);
        Faults faults =
                (operation, path) -> random.nextInt(20) == 0 ? Fault.values()[1 + random.nextInt(3)] : Fault.NONE;
        FaultyStore faulty = new FaultyStore(store, faults);
        List<Table> writers = new ArrayList<>();
        while (writers.size() < 3) {
            attempt(() -> writers.add(session(new DistantStore(faulty)).open(location)));
        }
        coordinator.inject(faults);
        for (int rows = 0; rows < 80; rows++) {
            String key = "row " + rows;
            boolean landed = false;
            while (!landed) {
                Table writer = writers.get(random.nextInt(3));
                switch (random.nextInt(12)) {
                    case 0 -> attempt(() -> writer.switchCoordinator(random.nextInt(3) > 0 ? url() : "storage"));
                    case 1 -> attempt(() -> writer.cleanup(Duration.ZERO));
                    case 2, 3 -> attempt(random.nextBoolean() ? faulty::deliverLate : coordinator::deliverLate);
                    default -> landed = attempt(() -> append(writer.withKey(key)));
                }
            }
            assertThat(session(store).open(location).latest().rowCount()).isEqualTo(rows + 1);
        }
        assertThat(table.verify().problems()).isEmpty();
    }

    private static boolean attempt(Runnable work) {
        try {
            work.run();
            return true;
        } catch (CorruptTableException e) {
            throw e;
        } catch (StorageException | CommitUnknownException e) {
            return false;
        }
    }
}
