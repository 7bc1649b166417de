package dev.sarissa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.internal.storage.Faults;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import dev.sarissa.work.RemoteWrite;
import java.time.Duration;
import java.util.List;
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

    @Test
    void aDropDeletesTheRecordsOfACreationThatFailedBefore() {
        Session session = fixture.session();
        session.remoteCreate(TableFixture.LOCATION, Longs.schema("id", "x"), List.of(), WriteOptions.defaults())
                .write(fixture.rows(SECRET, 1));
        fixture.create(1);

        session.dropTable(TableFixture.LOCATION);

        assertThat(fixture.paths("")).isEmpty();
    }
}
