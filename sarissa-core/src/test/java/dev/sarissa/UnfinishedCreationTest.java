package dev.sarissa;

import static dev.sarissa.testing.TableFixture.LOCATION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sarissa.internal.storage.Faults;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import dev.sarissa.work.NewTable;
import dev.sarissa.work.RemoteWrite;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnfinishedCreationTest {
    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    /** So many columns that the schema is an object of its own. */
    private static final String[] NAMES =
            IntStream.range(0, 300).mapToObj(column -> "column_" + column).toArray(String[]::new);

    private void create(Session session, boolean inParts) {
        ArrowReader rows = fixture.reader(6, row -> (long) row, NAMES);
        if (inParts) {
            RemoteWrite write =
                    session.remoteCreate(LOCATION, Longs.schema(NAMES), List.of(), TableFixture.SMALL_FRAGMENTS);
            write.commit(List.of(write.write(rows)));
        } else {
            session.createTable(LOCATION, rows, TableOptions.defaults(), TableFixture.SMALL_FRAGMENTS);
        }
    }

    private void dropIfAnythingIsThere() {
        if (!fixture.paths("").isEmpty()) {
            fixture.session().dropTable(LOCATION);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDropDeletesAllThatACreationLeavesWhereverItIsKilled(boolean inParts) {
        AtomicInteger requestsLeft = new AtomicInteger();
        int leftovers = 0;
        for (int point = 0; requestsLeft.get() <= 0; point++) {
            requestsLeft.set(point);
            Session dying = fixture.session(
                    (operation, path) -> requestsLeft.decrementAndGet() < 0 ? Faults.Fault.FAIL : Faults.Fault.NONE);
            catchThrowable(() -> create(dying, inParts));
            if (!fixture.session().exists(LOCATION) && !fixture.paths("data").isEmpty()) {
                leftovers++;
            }

            dropIfAnythingIsThere();

            assertThat(fixture.paths("")).as("killed at request %d", point).isEmpty();
        }
        assertThat(leftovers).isGreaterThan(3);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDropAtAnyPointOfACreationLeavesNoTableThatLacksFiles(boolean inParts) {
        Set<Boolean> outcomes = new HashSet<>();
        AtomicInteger requestsLeft = new AtomicInteger();
        for (int point = 1; requestsLeft.get() <= 0; point++) {
            requestsLeft.set(point);
            Session creator = fixture.session((operation, path) -> {
                if (requestsLeft.decrementAndGet() == 0) {
                    dropIfAnythingIsThere();
                }
                return Faults.Fault.NONE;
            });

            Throwable refusal = catchThrowable(() -> create(creator, inParts));

            outcomes.add(refusal == null);
            if (refusal != null) {
                assertThat(refusal).isInstanceOf(ConflictException.class);
                // A drop between the last look and the put leaves the identity, as a drop that is killed does.
                assertThat(fixture.paths("")).as("dropped at request %d", point).isSubsetOf("_sarissa/table");
            } else if (requestsLeft.get() > 0 || !fixture.paths("").isEmpty()) {
                assertThat(fixture.open().verify().problems()).isEmpty();
                assertThat(fixture.open().latest().rowCount()).isEqualTo(6);
            }
            dropIfAnythingIsThere();
            assertThat(fixture.paths("")).as("dropped at request %d", point).isEmpty();
        }
        assertThat(outcomes).containsExactlyInAnyOrder(true, false);
    }

    @Test
    void aCreationThatHasNoFileYetIsNamedAndCanBeDropped() {
        NewTable prepared = fixture.session().prepareTable(LOCATION, Longs.schema("id"), TableOptions.defaults());
        assertThatThrownBy(fixture::open).hasMessageContaining("A creation there has not finished");

        fixture.session().dropTable(LOCATION);

        assertThatThrownBy(() -> prepared.commit(List.of())).isInstanceOf(ConflictException.class);
        assertThat(fixture.paths("")).isEmpty();
    }

    @Test
    void anAbortLeavesNothingOfAPreparedTableAndSparesACommittedOne() {
        NewTable first = fixture.session().prepareTable(LOCATION, Longs.schema(NAMES), TableOptions.defaults());
        first.abort();
        assertThat(fixture.paths("")).isEmpty();
        assertThatThrownBy(() -> first.commit(List.of())).isInstanceOf(InvalidInputException.class);

        NewTable second = fixture.session().prepareTable(LOCATION, Longs.schema(NAMES), TableOptions.defaults());
        second.commit(List.of());
        second.abort();
        assertThat(fixture.open().verify().problems()).isEmpty();
    }

    @Test
    void aDropLeavesFilesThatSarissaDidNotMake() {
        fixture.store.put("data/mine.lance", new byte[1]);

        assertThatThrownBy(() -> fixture.session().dropTable(LOCATION)).isInstanceOf(NotFoundException.class);

        assertThat(fixture.paths("")).containsExactly("data/mine.lance");
    }
}
