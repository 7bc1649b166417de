package dev.sarissa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.testing.Longs;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.SampleFields;
import dev.sarissa.testing.TableFixture;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ShuffleTest {
    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    private static List<List<Object>> rows(ArrowReader reader) throws IOException {
        try (reader) {
            return RandomBatches.rows(reader);
        }
    }

    @Test
    void theRanksTogetherGetEachRowOfAScanOnce() throws IOException {
        Table table = fixture.create(1500);
        table.delete("id BETWEEN 100 AND 400 OR id IN (7, 1499)");
        fixture.set(table, "x", -1, "id BETWEEN 390 AND 450");
        Scan all = table.latest().scan().select("x", Scan.ROW_ID, "id");
        for (Scan scan : List.of(all, all.where("x > 500 OR x < 0"), all.limit(20), all.where("id < 0"))) {
            Shuffle shuffle = scan.shuffle();
            List<List<Object>> rows = new ArrayList<>();
            for (int rank = 0; rank < 3; rank++) {
                rows.addAll(rows(
                        shuffle.read(EpochOptions.of(5, 7).withRank(rank, 3).withBlockRows(2))));
            }
            assertThat(shuffle.rows()).isEqualTo(scan.count());
            assertThat(rows).containsExactlyInAnyOrderElementsOf(Longs.exactRows(scan));
        }
    }

    @Test
    void anEpochResumesInTheSameOrderAndTheNextHasAnother() throws IOException {
        Shuffle shuffle = fixture.create(1000).latest().scan().select("id").shuffle();
        EpochOptions options = EpochOptions.of(1, 10).withBlockRows(1);
        List<List<Object>> whole = rows(shuffle.read(options));

        assertThat(rows(shuffle.read(EpochOptions.of(1, 33).withBlockRows(1).withStart(700))))
                .isEqualTo(whole.subList(700, 1000));
        assertThat(rows(shuffle.read(options.withEpoch(1)))).isNotEqualTo(whole).hasSize(1000);
        assertThatThrownBy(() -> shuffle.read(options.withStart(1001))).isInstanceOf(InvalidInputException.class);
    }

    @Test
    void everyTypeIsRearranged() throws IOException {
        Session session = fixture.session();
        List<Field> types = SampleFields.all();
        List<Field> fields = IntStream.range(0, types.size())
                .mapToObj(i -> SampleFields.named("c" + i, types.get(i)))
                .toList();
        Table table = session.createTable(TableFixture.LOCATION, new Schema(fields));
        try (ArrowReader input =
                Longs.reader(new RandomBatches(1).next(fields, 30, session.allocator()), session.allocator())) {
            table.append(input, TableFixture.SMALL_FRAGMENTS);
        }
        Scan scan = table.latest().scan();

        assertThat(rows(scan.shuffle().read(EpochOptions.of(3, 4))))
                .containsExactlyInAnyOrderElementsOf(Longs.exactRows(scan));
    }

    @Test
    void aReaderThatIsClosedEarlyLeavesNoMemory() throws IOException {
        try (ArrowReader reader = fixture.create(2000)
                .latest()
                .scan()
                .shuffle()
                .read(EpochOptions.of(1, 8).withBlockRows(2))) {
            assertThat(reader.loadNextBatch()).isTrue();
        }
        assertThat(fixture.session().allocator().getAllocatedMemory()).isZero();
    }
}
