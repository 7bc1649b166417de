package dev.sarissa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.testing.Longs;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.SampleFields;
import dev.sarissa.testing.TableFixture;
import dev.sarissa.types.Batches;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TakeTest {
    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    private static List<Long> values(ArrowReader reader) {
        List<Long> values = new ArrayList<>();
        Batches.drain(
                reader,
                batch -> IntStream.range(0, batch.getRowCount())
                        .forEach(row -> values.add((Long) batch.getVector(0).getObject(row))));
        return values;
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void findsRowsInTheOrderAskedWhateverHasHappenedToThem(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Table table = fixture.create(600);
        int flushDepth = 0;
        for (int step = 0; step < 60; step++) {
            long id = random.nextLong(600);
            switch (random.nextInt(6)) {
                case 0 -> table.append(fixture.rows(1000 + 10L * step, 10), TableFixture.SMALL_FRAGMENTS);
                case 1 -> fixture.set(table, "x", -step, "id BETWEEN %d AND %d".formatted(id, id + 9));
                case 2 ->
                    table.compaction(CompactionOptions.defaults()
                                    .withTargetRows(12)
                                    .withMaxSourceFragments(8))
                            .run();
                default -> table.delete("id IN (%d, %d, %d)".formatted(id, id + 2, random.nextLong(600)));
            }
            flushDepth = Math.max(flushDepth, table.latest().fragmentTree().flushDepth());
            Scan all = table.latest().scan().select("x", Scan.ROW_ADDRESS, "id", Scan.ROW_ID);
            Scan scan = step % 4 == 0 ? all.where("x > 100") : all;
            List<List<Object>> rows = Longs.rows(scan);
            long[] positions = random.longs(step % 9 * 20 + 1, 0, rows.size()).toArray();
            List<List<Object>> exact = Longs.exactRows(scan);
            List<List<Object>> expected =
                    Arrays.stream(positions).mapToObj(at -> exact.get((int) at)).toList();
            IntFunction<long[]> keys = column -> Arrays.stream(positions)
                    .map(at -> (Long) rows.get((int) at).get(column))
                    .toArray();
            assertThat(RandomBatches.rows(scan.take(positions))).isEqualTo(expected);
            assertThat(RandomBatches.rows(scan.takeByAddress(keys.apply(1)))).isEqualTo(expected);
            assertThat(RandomBatches.rows(scan.takeById(keys.apply(3)))).isEqualTo(expected);
        }
        assertThat(flushDepth).isPositive();
    }

    @Test
    void rearrangesEveryType() {
        Session session = fixture.session();
        List<Field> types = SampleFields.all();
        List<Field> fields = IntStream.range(0, types.size())
                .mapToObj(i -> SampleFields.named("c" + i, types.get(i)))
                .toList();
        Table table = session.createTable(TableFixture.LOCATION, new Schema(fields));
        Batches.drain(table.latest().scan().take(), batch -> assertThat(batch).isNull());
        ArrowReader input =
                Longs.reader(new RandomBatches(1).next(fields, 20, session.allocator()), session.allocator());
        table.append(input, TableFixture.SMALL_FRAGMENTS);
        Batches.drain(input, batch -> {});
        List<List<Object>> rows = Longs.exactRows(table.latest().scan());
        assertThat(RandomBatches.rows(table.latest().scan().take(19, 0, 7, 7, 6, 1, 2)))
                .isEqualTo(Stream.of(19, 0, 7, 7, 6, 1, 2).map(rows::get).toList());
    }

    @Test
    void aPositionReadsOnePathOfTheTree() {
        int height = fixture.create(2400).latest().fragmentTree().height();
        Session session = fixture.session();
        assertThat(values(session.open(TableFixture.LOCATION).latest().scan().take(1234)))
                .containsExactly(1234L);
        assertThat(session.io().reads()).isEqualTo(2 + height - 1);
    }

    @Test
    void holdsTheMetadataOfABoundedNumberOfFragments() throws IOException {
        int fragments = 5000;
        Table table = fixture.create(4 * fragments, TableOptions.defaults());
        long[] positions = LongStream.range(0, fragments)
                .map(i -> i * 7 % fragments * 4 + i % 4)
                .toArray();

        assertThat(values(table.latest().scan().take(positions)))
                .isEqualTo(LongStream.of(positions).boxed().toList());
        try (ArrowReader reader = table.latest().scan().take(positions)) {
            assertThat(reader.loadNextBatch()).isTrue();
            assertThat(reader.getVectorSchemaRoot().getRowCount()).isLessThan(fragments);
        }
    }

    @Test
    void refusesRowsThatTheScanLacks() {
        Table table = fixture.create(8);
        table.delete("id = 1");
        Scan scan = table.latest().scan();
        assertThatThrownBy(() -> scan.take(0, 7)).hasMessageContaining("position 7: the scan has 7 rows");
        assertThatThrownBy(() -> scan.take(-1)).isInstanceOf(InvalidInputException.class);
        assertThatThrownBy(() -> scan.limit(2).take(2)).hasMessageContaining("the scan has 2 rows");
        for (long key : new long[] {1, 4, 9L << 32, -1}) {
            assertThatThrownBy(() -> scan.takeByAddress(0, key)).hasMessageContaining("no row at offset");
            assertThatThrownBy(() -> scan.takeById(0, key)).hasMessageContaining("no row with the id " + key);
        }
        assertThatThrownBy(() -> scan.where("id > 2").takeById(2)).hasMessageContaining("filtered out");
        TableFixture.compact(table, 100);
        for (long id : new long[] {1, 2L << 32}) {
            assertThatThrownBy(() -> table.latest().scan().takeById(id)).hasMessageContaining("no row with the id");
        }
    }

    @Test
    void aSampleIsSeededAndHasNoRepeats() {
        Table table = fixture.session()
                .createTable(
                        TableFixture.LOCATION,
                        fixture.rows(0, 70_000),
                        TableOptions.defaults(),
                        WriteOptions.defaults().withRowsPerFragment(20_000));
        table.delete("id BETWEEN 100 AND 199");
        Scan scan = table.latest().scan();
        List<Long> shuffled = values(scan.sample(Long.MAX_VALUE, 7));
        assertThat(shuffled.stream().sorted().toList()).isEqualTo(Longs.values(scan));
        assertThat(values(scan.sample(50, 7)))
                .isEqualTo(shuffled.subList(0, 50))
                .isNotEqualTo(values(scan.sample(50, 8)));
        assertThat(values(scan.where("id < 3").sample(9, 1))).containsExactlyInAnyOrder(0L, 1L, 2L);
        assertThat(values(scan.where("id < 0").sample(9, 1))).isEmpty();
    }

    @Test
    void everyRowIsAsLikelyToBeDrawn() {
        Scan scan = fixture.create(5).latest().scan();
        Map<List<Long>, Long> draws = LongStream.range(0, 2000)
                .mapToObj(seed -> values(scan.sample(2, seed)))
                .collect(Collectors.groupingBy(pair -> pair, Collectors.counting()));
        assertThat(draws.values()).hasSize(20).allMatch(count -> count > 60 && count < 140);
    }
}
