package dev.sarissa.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.simulation.LongRows;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Eight writers, a compactor and a cleaner share real Lance files, and are killed at random. */
@Tag("alone")
class KilledProcessesTest {
    private static final Duration LENGTH = Duration.ofSeconds(Long.getLong("sarissa.crash.seconds", 50));
    private static final Duration PATIENCE = Duration.ofMinutes(10);
    private static final int CHILDREN = Child.CLEANER + 1;
    private static final int KILL_PAUSE_MILLIS_MAX = 3000;

    @Test
    void everyAcknowledgedChangeIsThereExactlyOnce(@TempDir Path directory) throws Exception {
        String location = directory.resolve("table").toString();
        try (Session session = Session.create();
                Children children = new Children(directory, location)) {
            Table table = session.createTable(
                    location,
                    new Schema(Script.COLUMNS.stream().map(LongRows::field).toList()),
                    TableOptions.defaults().withMaxNodeBytes(1024).withMaxChildrenPerNode(4));
            int kills = killAtRandom(children);

            SortedMap<Long, Script.Row> expected = new TreeMap<>();
            for (int writer = 0; writer < Child.WRITERS; writer++) {
                // The step that a writer was killed in may have landed or not. Its key settles that.
                Script script = new Script(writer);
                script.perform(children.steps(writer), session, table);
                expected.putAll(script.rowsAfter(children.steps(writer) + 1));
            }
            assertHolds(table, expected);
            assertThat(table.jobs()).isEmpty();
            long versions = table.latest().version();
            table.cleanup(Duration.ZERO);
            assertHolds(table, expected);
            System.out.printf("%d kills, %d versions, %d rows%n", kills, versions, expected.size());
        }
    }

    /** A slow machine gets more time, so that each child does every kind of step and is killed at work. */
    private static int killAtRandom(Children children) throws Exception {
        for (int number = 0; number < CHILDREN; number++) {
            children.start(number);
        }
        Random random = new Random();
        int[] kills = new int[CHILDREN];
        long startNanos = System.nanoTime();
        for (Duration passed = Duration.ZERO;
                passed.compareTo(LENGTH) < 0
                        || IntStream.range(0, CHILDREN)
                                .anyMatch(n -> kills[n] == 0 || children.steps(n) <= Script.cycleLength());
                passed = Duration.ofNanos(System.nanoTime() - startNanos)) {
            assertThat(passed).as("the time that the children need").isLessThan(LENGTH.plus(PATIENCE));
            Thread.sleep(random.nextInt(KILL_PAUSE_MILLIS_MAX));
            children.checkAlive();
            int fewest = Arrays.stream(kills).min().orElseThrow();
            int[] victims = IntStream.range(0, CHILDREN)
                    .filter(n -> kills[n] == fewest && children.isAtWork(n))
                    .toArray();
            if (victims.length > 0) {
                int victim = victims[random.nextInt(victims.length)];
                children.kill(victim);
                kills[victim]++;
                children.start(victim);
            }
        }
        for (int number = 0; number < CHILDREN; number++) {
            children.kill(number);
        }
        return Arrays.stream(kills).sum() + CHILDREN;
    }

    private static void assertHolds(Table table, SortedMap<Long, Script.Row> expected) {
        List<Long[]> rows =
                LongRows.drain(table.latest().scan().select(Script.COLUMNS).read());
        assertThat(rows.stream().map(row -> row[0]).sorted()).containsExactlyElementsOf(expected.keySet());
        for (Long[] row : rows) {
            assertThat(row[1])
                    .as("the updates of row %d", row[0])
                    .isEqualTo(expected.get(row[0]).hits());
            if (row[2] != null || expected.get(row[0]).filled()) {
                assertThat(row[2]).as("the backfill of row %d", row[0]).isEqualTo(3 * row[0]);
            }
        }
        assertThat(table.verify().problems()).isEmpty();
    }
}
