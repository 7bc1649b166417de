package dev.sarissa;

import static dev.sarissa.testing.Fills.ONE_THREAD;
import static dev.sarissa.testing.Fills.backfill;
import static dev.sarissa.testing.Fills.job;
import static dev.sarissa.testing.Fills.states;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.internal.storage.Faults;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.SampleFields;
import dev.sarissa.testing.TableFixture;
import dev.sarissa.types.Batches;
import dev.sarissa.work.BackfillOptions;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Computed columns of every type, with row sets too large to be inline, and in long chains. */
class ComputedSizesAndTypesTest {
    private static final int ROWS = 24;

    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    static Stream<Field> types() {
        return SampleFields.all().stream().filter(Field::isNullable);
    }

    private static List<List<Object>> computeRandomly(Table table, Field output, long seed, BufferAllocator allocator) {
        Job job = table.job("y").reads("x").writes(output).recompute().begin();
        job.run(batch -> new RandomBatches(seed, depth -> 0.3, 2).next(List.of(output), ROWS, allocator), ONE_THREAD);
        table.publish(job);
        return Longs.exactRows(table.latest().scan().select("y"));
    }

    @ParameterizedTest
    @MethodSource("types")
    void exactlyTheChangedValuesMakeCellsStaleAndExactlyTheAppendedNullsAreMissing(Field type) throws IOException {
        Field output = SampleFields.named("y", type);
        Table table = fixture.session()
                .createTable(
                        TableFixture.LOCATION, fixture.rows(0, ROWS), TableOptions.defaults(), WriteOptions.defaults());
        try (BufferAllocator allocator = new RootAllocator()) {
            List<List<Object>> first = computeRandomly(table, output, 1, allocator);
            Job reader = table.job("z").reads("x", "y").writes(Longs.field("z")).begin();
            reader.run(fixture.function(x -> x, "z"), ONE_THREAD);
            table.publish(reader);

            computeRandomly(table, output, 1, allocator);
            assertThat(states(table, "z")).isEqualTo(ROWS + " fresh");
            List<List<Object>> second = computeRandomly(table, output, 2, allocator);
            assertThat(Longs.values(table.latest().scan().where("is_stale(z)").select("id")))
                    .isEqualTo(IntStream.range(0, ROWS)
                            .filter(row -> !first.get(row).equals(second.get(row)))
                            .mapToObj(Long::valueOf)
                            .toList());

            try (ArrowReader rows = Longs.reader(
                    new RandomBatches(3, depth -> 0.3, 2).next(List.of(output), ROWS, allocator), allocator)) {
                table.append(rows);
            }
            assertThat(table.latest().scan().where("NOT is_fresh(y)").count())
                    .isEqualTo(table.latest()
                            .scan()
                            .where("id IS NULL AND y IS NULL")
                            .count());
        }
    }

    private static boolean isChosen(long id, int oneIn) {
        return new SplittableRandom(id).nextInt(oneIn) == 0;
    }

    private void cleanUp(Table table) {
        fixture.advance(Duration.ofDays(1));
        table.cleanup(Duration.ZERO);
        assertThat(fixture.open().verify().problems()).isEmpty();
    }

    @Test
    void largeMarksAndFindingsOutliveCleanupsAndCompactions() {
        int rows = 60_000;
        Table table = fixture.session()
                .createTable(
                        TableFixture.LOCATION,
                        fixture.rows(0, rows),
                        TableFixture.TINY_NODES,
                        WriteOptions.defaults().withRowsPerFragment(rows / 2));
        table.update(
                table.latest().scan().select("id"),
                List.of("x"),
                fixture.function(id -> isChosen(id, 2) ? id : -1, "x"));
        Job job = job(table, "y", "id").where("x >= 0").begin();
        job.backfill(BackfillOptions.defaults()
                        .withRecordedErrors(true)
                        .withMaxErrors(rows)
                        .withPublish(false))
                .compute(
                        fixture.function(
                                id -> {
                                    if (isChosen(id, 24)) {
                                        throw new IllegalStateException(id + "!".repeat(600));
                                    }
                                    return id;
                                },
                                "y"),
                        ONE_THREAD);
        cleanUp(table);
        Table reopened = fixture.open();
        reopened.publish(reopened.openJob("y"));
        long passing = IntStream.range(0, rows).filter(id -> isChosen(id, 2)).count();
        long failed = IntStream.range(0, rows)
                .filter(id -> isChosen(id, 2) && isChosen(id, 24))
                .count();
        String expected = "%d fresh, %d failed, %d excluded".formatted(passing - failed, failed, rows - passing);

        cleanUp(table);
        assertThat(states(fixture.open(), "y")).isEqualTo(expected);
        TableFixture.compact(table, rows);
        cleanUp(table);
        assertThat(states(fixture.open(), "y")).isEqualTo(expected);
        AtomicInteger errors = new AtomicInteger();
        Batches.drain(fixture.open().latest().errors("y"), batch -> errors.addAndGet(batch.getRowCount()));
        assertThat(errors).hasValue((int) failed);
        SplitPlan plan = table.latest().scan().where("is_fresh(y)").splits(1 << 30, rows, 1);
        AtomicInteger fresh = new AtomicInteger();
        plan.splits()
                .forEach(split -> Batches.drain(
                        plan.reader().read(fixture.session(), TableFixture.copy(split)),
                        batch -> fresh.addAndGet(batch.getRowCount())));
        assertThat(fresh).hasValue((int) (passing - failed));
    }

    private int dataReadsOfStatus() {
        AtomicInteger reads = new AtomicInteger();
        fixture.open((operation, path) -> {
                    reads.addAndGet(path.startsWith("data/") ? 1 : 0);
                    return Faults.Fault.NONE;
                })
                .latest()
                .status();
        return reads.get();
    }

    @Test
    void statusExaminesAColumnOnceHoweverManyReadIt() {
        Table table = fixture.create(4);
        backfill(fixture, job(table, "c0", "x"), x -> x);
        table.append(fixture.reader(4, row -> row % 2 == 0 ? null : 7L, "id", "x", "c0"));
        int alone = dataReadsOfStatus();
        for (int column = 1; column < 10; column++) {
            backfill(fixture, job(table, "c" + column, "c" + (column - 1)), x -> x);
        }

        assertThat(states(table, "c9")).isEqualTo("6 fresh, 2 waiting");
        assertThat(dataReadsOfStatus()).isPositive().isEqualTo(alone);
    }
}
