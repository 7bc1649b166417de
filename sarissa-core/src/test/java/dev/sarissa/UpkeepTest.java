package dev.sarissa;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.internal.storage.MemoryStore;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TestSessions;
import dev.sarissa.types.Batches;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Maintenance costs what has changed. It uses Lance files, whose sizes count here. */
class UpkeepTest {
    private static final String LOCATION = "memory://table";
    private static final int ROWS = 40;

    private final MemoryStore store = new MemoryStore(LOCATION);
    private final Session session = TestSessions.through(SessionOptions.defaults(), any -> store);
    private final Random random = new Random(1);

    @AfterEach
    void close() {
        session.close();
    }

    private static Field blob(String name) {
        return Field.nullable(name, ArrowType.Binary.INSTANCE);
    }

    /** Random values, of one size for each column. */
    private VectorSchemaRoot batch(int rows, List<String> names, int... sizes) {
        VectorSchemaRoot batch = VectorSchemaRoot.create(
                new Schema(names.stream().map(UpkeepTest::blob).toList()), session.allocator());
        for (int column = 0; column < sizes.length; column++) {
            for (int row = 0; row < rows; row++) {
                byte[] value = new byte[sizes[column]];
                random.nextBytes(value);
                ((VarBinaryVector) batch.getVector(column)).setSafe(row, value);
            }
        }
        batch.setRowCount(rows);
        return batch;
    }

    private Table create(int smallBytes, int largeBytes) {
        Table table = session.createTable(LOCATION, new Schema(List.of(blob("small"), blob("large"))));
        append(table, ROWS, smallBytes, largeBytes);
        return table;
    }

    private void append(Table table, int rows, int smallBytes, int largeBytes) {
        try (ArrowReader reader =
                Longs.reader(batch(rows, List.of("small", "large"), smallBytes, largeBytes), session.allocator())) {
            table.append(reader);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static CompactionReport compact(Table table) {
        CompactionReport report = table.compaction(CompactionOptions.defaults()).run();
        assertThat(table.compaction(CompactionOptions.defaults()).dryRun().tasks())
                .as("a second run")
                .isZero();
        return report;
    }

    private long dataBytes(Table table) {
        LockSupport.parkNanos(Duration.ofMillis(3).toNanos());
        table.cleanup(Duration.ZERO);
        return store.list("data")
                .mapToLong(name -> store.size("data/" + name).orElseThrow())
                .sum();
    }

    private static List<String> values(Table table, String column) {
        List<String> values = new ArrayList<>();
        Batches.drain(
                table.latest().scan().select(column).read(),
                batch -> IntStream.range(0, batch.getRowCount())
                        .forEach(row -> values.add(HexFormat.of()
                                .formatHex((byte[]) batch.getVector(0).getObject(row)))));
        return values;
    }

    @Test
    void smallAppendsToALargeFragmentAreRewrittenALogarithmicNumberOfTimes() {
        Table table = create(1, 1 << 20);
        append(table, 1, 1, 0);
        assertThat(compact(table).tasks()).isZero();
        long rewrittenRows = 0;
        for (int i = 0; i < 128; i++) {
            append(table, 1, 1, 4000);
            rewrittenRows += table.compaction(CompactionOptions.defaults())
                    .plan()
                    .mapToLong(Compaction.Task::sourceRows)
                    .sum();
            compact(table);
        }
        assertThat(rewrittenRows).isLessThan(7 * 128);
        assertThat(table.latest().fragmentCount()).isLessThan(8);
        assertThat(table.latest().fragments().findFirst().orElseThrow().id()).isZero();
    }

    @Test
    void aSmallTableEndsAsOneFragment() {
        Table table = create(1, 100_000);
        append(table, 1, 1, 0);
        compact(table);
        assertThat(table.latest().fragmentCount()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFileThatIsMostlyADroppedOrOverwrittenColumnIsReclaimed(boolean drops) {
        Table table = create(100, 10_000);
        List<String> small = values(table, "small");
        if (drops) {
            table.dropColumn("large");
        } else {
            table.update(
                    table.latest().scan().select(),
                    List.of("large"),
                    input -> batch(input.getRowCount(), List.of("large"), 1));
        }
        assertThat(compact(table).fragmentsRemoved()).isEqualTo(1);
        assertThat(dataBytes(table)).isLessThan(10_000);
        assertThat(values(table, "small")).isEqualTo(small);
    }

    @Test
    void aSmallDroppedColumnRewritesNothing() {
        Table table = create(3000, 10_000);
        table.dropColumn("small");
        assertThat(compact(table).tasks()).isZero();
    }

    @Test
    void aBackfillsFileWhoseLargerOutputIsDroppedIsReclaimed() {
        Table table = create(1, 1);
        Job job = table.job("both").writes(blob("a"), blob("b")).begin();
        job.run(input -> batch(input.getRowCount(), List.of("a", "b"), 100, 10_000));
        table.publish(job);
        List<String> kept = values(table, "a");
        assertThat(compact(table).tasks()).isZero();
        table.dropColumn("b");
        assertThat(compact(table))
                .extracting(CompactionReport::tasks, CompactionReport::fragmentsRemoved)
                .containsExactly(1L, 0L);
        assertThat(dataBytes(table)).isLessThan(10_000);
        assertThat(values(table, "a")).isEqualTo(kept);
    }

    @Test
    void aPlanLooksAtFewOfManySoundFiles() {
        Table table = create(100, 2000);
        IntStream.range(1, 64).forEach(i -> append(table, ROWS, 100, 2000));
        table.dropColumn("small");
        try (Session cold = TestSessions.through(SessionOptions.defaults(), any -> store)) {
            assertThat(cold.open(LOCATION)
                            .compaction(CompactionOptions.defaults().withTargetRows(ROWS))
                            .plan())
                    .isEmpty();
            assertThat(cold.io().reads()).isLessThan(20);
        }
    }

    @Test
    void anUpdatedCellDoesNotMakeItsFragmentLookSmall() {
        Table table = create(1, 25_000);
        IntStream.range(1, 4).forEach(i -> append(table, ROWS, 1, 25_000));
        table.update(
                table.latest()
                        .scan()
                        .atAddresses(0, 1L << 32, 2L << 32, 3L << 32)
                        .select(),
                List.of("large"),
                input -> batch(input.getRowCount(), List.of("large"), 1));
        table.compaction(CompactionOptions.defaults().withTargetBytes(1_200_000))
                .run();
        assertThat(table.latest().fragments().map(FragmentInfo::bytes))
                .hasSize(4)
                .allMatch(bytes -> bytes < 1_200_000);
    }
}
