package dev.sarissa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sarissa.internal.storage.Faults;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import dev.sarissa.work.RemoteWrite;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RemoteWriteTest {
    private static final long SECRET = 0x5ec2_e7a1_b3c4_d5e6L;

    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    @Test
    void aPurgeThatDeletesTheFilesOfASlowPartDeletesItsBoundsToo() {
        Table table = fixture.create(1);
        Session session = fixture.session((operation, path) -> {
            if (operation == Faults.Operation.PUT && path.startsWith("data/")) {
                fixture.advance(Duration.ofHours(2));
            }
            return Faults.Fault.NONE;
        });
        RemoteWrite write = session.remoteAppend(session.open(TableFixture.LOCATION), WriteOptions.defaults());
        String part = write.write(fixture.rows(SECRET, 1));
        assertThat(fixture.pathsHolding(SECRET)).hasSize(2);

        PurgeReport report = table.purge(PurgeOptions.defaults().withOlderThan(Duration.ofHours(1)));

        assertThat(report.isComplete()).isTrue();
        assertThat(fixture.pathsHolding(SECRET)).isEmpty();
        assertThatThrownBy(() -> write.commit(List.of(part))).isInstanceOf(ConflictException.class);
    }

    private static RemoteWrite creation(Session session) {
        return session.remoteCreate(TableFixture.LOCATION, Longs.schema("id", "x"), List.of(), WriteOptions.defaults());
    }

    @Test
    void anAbortedCreationLeavesNothingEvenOfAPartThatComesLate() {
        RemoteWrite write = creation(fixture.session());
        String part = write.write(fixture.rows(SECRET, 1));

        write.abort();

        assertThat(fixture.paths("")).isEmpty();
        assertThatThrownBy(() -> write.write(fixture.rows(SECRET, 1))).hasMessageContaining("aborted");
        assertThatThrownBy(() -> write.commit(List.of(part))).hasMessageContaining("aborted");
        assertThat(fixture.paths("")).isEmpty();
    }

    @Test
    void anAbortAtAnyPointOfACommitLeavesAWholeTableOrNone() {
        Set<Boolean> outcomes = new HashSet<>();
        AtomicInteger requestsLeft = new AtomicInteger();
        for (int point = 1; requestsLeft.get() <= 0; point++) {
            RemoteWrite write = creation(fixture.session());
            String part = write.write(fixture.rows(0, 3));
            requestsLeft.set(0);
            RemoteWrite committer = fixture.session((operation, path) -> {
                        if (requestsLeft.decrementAndGet() == 0) {
                            write.abort();
                        }
                        return Faults.Fault.NONE;
                    })
                    .remoteWrite(TableFixture.LOCATION, write.token());
            requestsLeft.set(point);

            Throwable refusal = catchThrowable(() -> committer.commit(List.of(part)));

            outcomes.add(refusal == null);
            if (refusal == null) {
                Table table = fixture.session().open(TableFixture.LOCATION);
                assertThat(table.latest().rowCount()).isEqualTo(3);
                assertThat(fixture.paths("data")).hasSize(1);
                fixture.session().dropTable(TableFixture.LOCATION);
            } else {
                assertThat(refusal).isInstanceOf(ConflictException.class);
            }
            assertThat(fixture.paths("")).isEmpty();
        }
        assertThat(outcomes).containsExactlyInAnyOrder(true, false);
    }

    @Test
    void aDropDeletesTheRecordsOfACreationThatFailedBefore() {
        Session session = fixture.session();
        creation(session).write(fixture.rows(SECRET, 1));
        fixture.create(1);

        session.dropTable(TableFixture.LOCATION);

        assertThat(fixture.paths("")).isEmpty();
    }
}
