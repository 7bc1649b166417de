package dev.sarissa;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.testing.Longs;
import dev.sarissa.types.Batches;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Batches are bounded by what their values really take, wherever the large ones lie and however they are stored. */
class BatchBytesTest {
    private static final int MIB = 1 << 20;
    private static final AtomicLong SEEDS = new AtomicLong();

    @TempDir
    Path directory;

    private final Session session = Session.create();

    @AfterEach
    void close() {
        session.close();
    }

    private Table create(int rows, IntFunction<byte[]> value) throws IOException {
        Schema schema = new Schema(List.of(Longs.field("id"), Field.nullable("wide", ArrowType.Binary.INSTANCE)));
        VectorSchemaRoot batch = VectorSchemaRoot.create(schema, session.allocator());
        for (int row = 0; row < rows; row++) {
            ((BigIntVector) batch.getVector(0)).setSafe(row, row);
            ((VarBinaryVector) batch.getVector(1)).setSafe(row, value.apply(row));
        }
        batch.setRowCount(rows);
        try (ArrowReader reader = Longs.reader(batch, session.allocator())) {
            return session.createTable(directory.toString(), reader, TableOptions.defaults(), WriteOptions.defaults());
        }
    }

    private static byte[] noise(int bytes) {
        byte[] value = new byte[bytes];
        new SplittableRandom(SEEDS.incrementAndGet()).nextBytes(value);
        return value;
    }

    /** Checks the rows' order, and returns each batch's bytes. */
    private static List<Long> sizes(ArrowReader reader, LongStream ids) {
        List<Long> sizes = new ArrayList<>();
        LongStream.Builder found = LongStream.builder();
        Batches.drain(reader, batch -> {
            sizes.add(Batches.bytes(batch));
            IntStream.range(0, batch.getRowCount())
                    .forEach(row -> found.add(((BigIntVector) batch.getVector(0)).get(row)));
        });
        assertThat(found.build().toArray()).isEqualTo(ids.toArray());
        return sizes;
    }

    @Test
    void oneLargeValueDoesNotShrinkTheOtherBatches() throws IOException {
        Table table = create(5000, row -> noise(row == 0 ? 5_000_000 : 1000));

        assertThat(sizes(table.latest().scan().read(), LongStream.range(0, 5000)))
                .hasSize(2);
    }

    @Test
    void largeValuesAfterManySmallOnesAreCutWhereTheyLie() throws IOException {
        Table table = create(20_040, row -> noise(row < 20_000 ? 300 : MIB));
        Scan scan = table.latest().scan();

        assertThat(sizes(scan.read(), LongStream.range(0, 20_040)))
                .hasSizeBetween(6, 9)
                .allMatch(bytes -> bytes <= 9 * MIB);
        assertThat(sizes(scan.where("id >= 19990").read(), LongStream.range(19_990, 20_040)))
                .allMatch(bytes -> bytes <= 9 * MIB);
    }

    /** The file is tiny and its index says nothing of their size, whether Lance compresses them or keeps one of each. */
    @ParameterizedTest
    @ValueSource(ints = {70, 150})
    void valuesThatAreAllAlikeAreBoundedFromTheFirst(int rows) throws IOException {
        Table table = create(rows, row -> new byte[MIB]);
        Scan scan = table.latest().scan();

        assertThat(sizes(scan.read(), LongStream.range(0, rows)))
                .hasSizeLessThan(rows / 4)
                .allMatch(bytes -> bytes <= 16 * MIB);
        for (Scan filtered : List.of(scan.where("wide IS NOT NULL"), scan.where("id >= 0"))) {
            assertThat(sizes(filtered.read(), LongStream.range(0, rows))).allMatch(bytes -> bytes <= 16 * MIB);
            assertThat(sizes(filtered.limit(40).read(), LongStream.range(0, 40)))
                    .allMatch(bytes -> bytes <= 16 * MIB);
        }
        assertThat(sizes(scan.take(LongStream.range(0, rows).toArray()), LongStream.range(0, rows)))
                .allMatch(bytes -> bytes <= 64 * MIB);
        assertThat(sizes(scan.select("id").read(), LongStream.range(0, rows))).hasSize(1);
    }

    @Test
    void aRowThatIsTakenManyTimesCountsEachTime() throws IOException {
        Table table = create(3, row -> noise(MIB));

        assertThat(sizes(table.latest().scan().take(new long[200]), LongStream.of(new long[200])))
                .hasSizeLessThan(10)
                .allMatch(bytes -> bytes <= 64 * MIB);
    }

    @Test
    void aRowThatIsLargerThanAnyBatchComesAlone() throws IOException {
        Table table = create(3, row -> row == 1 ? new byte[80 * MIB] : noise(10));

        assertThat(sizes(table.latest().scan().read(), LongStream.range(0, 3))).hasSize(3);
        assertThat(sizes(table.latest().scan().take(2, 1, 0), LongStream.of(2, 1, 0)))
                .hasSize(3);
    }
}
