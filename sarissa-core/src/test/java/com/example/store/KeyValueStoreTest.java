package com.example.store;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.sarissa.Job;
import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.Table;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.ObjectStoreContract;
import dev.sarissa.testing.Longs;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;

/** A store that is written on the public API alone is found, and carries a table through its life. */
class KeyValueStoreTest extends ObjectStoreContract {
    private final String location = "sorted://" + UUID.randomUUID();

    @Override
    protected ObjectStore newStore() {
        return new KeyValueStore.Provider().open(location, Map.of());
    }

    @Test
    void usesNothingInternal() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.sarissa.internal..")
                .check(new ClassFileImporter().importPackagesOf(KeyValueStore.class));
    }

    @Test
    void aTableLosesAndRepeatsNothingThoughRepliesAreLost() throws IOException {
        try (Session session = Session.create(SessionOptions.defaults().withProperty("sorted.lose-every", "2"))) {
            Table table = session.createTable(location, Longs.schema("id"));
            for (long first : new long[] {0, 10, 20}) {
                try (ArrowReader rows = Longs.reader(
                        Longs.batch(session.allocator(), 10, row -> first + row, "id"), session.allocator())) {
                    table.append(rows);
                }
            }
            assertThat(table.latest().version()).isEqualTo(4);
            Job job = table.job("twice").reads("id").writes(Longs.field("y")).begin();
            job.run(ids -> Longs.batch(
                    session.allocator(),
                    ids.getRowCount(),
                    row -> 2 * (Long) ids.getVector(0).getObject(row),
                    "y"));
            table.publish(job);
            table.delete("id = 7");
            assertThat(table.compact().fragmentsRemoved()).isEqualTo(3);
            assertThat(table.cleanup(Duration.ZERO).filesRemoved()).isPositive();
        }
        try (Session session = Session.create()) {
            Table table = session.open(location);
            assertThat(Longs.byId(table.latest(), "y")).isEqualTo(Longs.expected(30, id -> 2 * id, 7));
            assertThat(table.verify().problems()).isEmpty();
            session.dropTable(location);
            assertThat(session.exists(location)).isFalse();
        }
    }
}
