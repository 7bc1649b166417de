package dev.sarissa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.engine.EngineTable;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.SampleFields;
import dev.sarissa.testing.TableFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compaction of many tiny Lance files, each with a layout of its own. */
class TinyFragmentsTest {
    @TempDir
    Path directory;

    private final Session session = Session.create();

    @AfterEach
    void close() {
        session.close();
    }

    /** Each append has its own share of nulls and size of fragment, so that neighbouring pages differ in layout. */
    private Table create(List<Field> fields) throws IOException {
        Table table = session.createTable(directory.toString(), new Schema(fields));
        double[] nullShares = {0, 0.3, 1, 0, 0.99};
        int[] sizes = {16, 7, 3, 300, 1};
        for (int i = 0; i < sizes.length; i++) {
            double nulls = nullShares[i];
            VectorSchemaRoot batch =
                    new RandomBatches(i, depth -> nulls, 5).next(fields, 6 * sizes[i], session.allocator());
            try (ArrowReader rows = Longs.reader(batch, session.allocator())) {
                table.append(rows, WriteOptions.defaults().withRowsPerFragment(sizes[i]));
            }
        }
        return table;
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void valuesAndRowIdsSurvive(int third) throws IOException {
        List<Field> scalars = SampleFields.scalars();
        List<Field> fields = IntStream.range(0, scalars.size())
                .filter(i -> i % 3 == third)
                .mapToObj(i -> SampleFields.named("c" + i, scalars.get(i)))
                .toList();
        Table table = create(fields);
        table.delete(table.latest().scan().atAddresses(9L << 32));
        table.update(
                table.latest().scan().atAddresses(29L << 32),
                List.of(fields.get(0).getName()),
                input -> new VectorSchemaRoot(List.of(input.getVector(0))));
        List<String> columns = Stream.concat(fields.stream().map(Field::getName), Stream.of(Scan.ROW_ID))
                .toList();
        List<List<Object>> rows = Longs.exactRows(table.latest().scan().select(columns));

        TableFixture.compact(table, 100_000);
        assertThat(table.latest().fragmentCount()).isEqualTo(1);
        assertThat(Longs.exactRows(table.latest().scan().select(columns))).isEqualTo(rows);

        // A deletion makes compaction split the fragment into tiny ones, which store their row ids.
        table.delete(table.latest().scan().limit(1));
        TableFixture.compact(table, 150);
        assertThat(table.latest().fragmentCount()).isGreaterThan(8);
        TableFixture.compact(table, 100_000);
        assertThat(Longs.exactRows(table.latest().scan().select(columns))).isEqualTo(rows.subList(1, rows.size()));
    }

    @Test
    void eachFileIsChecked() throws IOException {
        List<Field> fields = List.of(SampleFields.of(SampleFields.INT), SampleFields.of(SampleFields.STRING));
        Table table = create(fields);
        TableContext context = ((EngineTable) table).context();
        List<DataFile> files = context.latest()
                .fragmentsFrom(0)
                .map(entry -> entry.value().files().get(0).file())
                .toList();

        Files.write(
                directory.resolve(files.get(5).path()),
                new byte[(int) files.get(5).bytes()]);
        assertThatThrownBy(() -> TableFixture.compact(table, 100_000))
                .isInstanceOf(CorruptTableException.class)
                .hasMessageContaining(files.get(5).path());
    }
}
