package dev.sarissa.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.InvalidInputException;
import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.StorageException;
import dev.sarissa.Table;
import dev.sarissa.WriteOptions;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TestSessions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A table on a {@linkplain SimulatedMount simulated} mount, which another machine has as its own disk. */
class MountTest {
    @TempDir
    Path directory;

    private final SimulatedMount nfs = new SimulatedMount(true);

    private static Session sessionOn(Path location) {
        return TestSessions.through(SessionOptions.defaults(), any -> new LocalStore(location));
    }

    @Test
    void theSimulationRemembersAnAbsentName() throws IOException {
        Path file = directory.resolve("file");
        assertThat(Files.exists(nfs.path(file))).isFalse();
        Files.createFile(file);
        assertThat(Files.exists(nfs.path(file))).isFalse();
    }

    @Test
    void theLatestVersionIsNotHiddenByARememberedAbsence() {
        try (Session server = sessionOn(directory);
                Session client = sessionOn(nfs.path(directory))) {
            assertThat(client.exists(directory.toString())).isFalse();
            Table there = server.createTable(directory.toString(), Longs.schema("x"));
            Table here = client.open(directory.toString());
            for (int rows = 0; rows < 3; rows++) {
                assertThat(here.latest().rowCount()).isEqualTo(rows);
                assertThat(here.latest().rowCount()).isEqualTo(rows);
                there.appendEmpty(1, WriteOptions.defaults());
            }
            here.appendEmpty(1, WriteOptions.defaults());
            assertThat(there.latest().rowCount()).isEqualTo(4);
        }
    }

    /** A version can be the first of its directory. */
    @Test
    void anObjectIsFoundThoughItsDirectoriesWereAbsent() {
        LocalStore there = new LocalStore(directory);
        LocalStore here = new LocalStore(nfs.path(directory));

        assertThat(here.size("a/b/c")).isEmpty();
        there.put("a/b/c", new byte[2]);
        assertThat(here.size("a/b/c")).hasValue(2);

        assertThat(here.read("d/e/f")).isEmpty();
        there.put("d/e/f", new byte[2]);
        assertThat(here.read("d/e/f")).isPresent();

        assertThat(here.list("g/h")).isEmpty();
        there.put("g/h/i", new byte[2]);
        assertThat(here.list("g/h")).containsExactly("i");

        assertThat(here.size("j")).isEmpty();
        there.put("j", new byte[2]);
        assertThat(here.read("j", 1, 1)).hasSize(1);
    }

    @Test
    void aMountWithoutHardLinksIsRefusedBeforeAnythingIsWritten() {
        Path location = new SimulatedMount(false).path(directory.resolve("new/table"));
        try (Session session = sessionOn(location)) {
            assertThatThrownBy(() -> session.createTable(location.toString(), Longs.schema("x")))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining("new/table has no hard links");
        }
        assertThat(directory).isEmptyDirectory();
        // A table can also be copied there.
        assertThatThrownBy(() -> new LocalStore(location).putIfAbsent("a", new byte[1]))
                .isInstanceOf(StorageException.class)
                .hasMessageContaining("has no hard links");
    }
}
