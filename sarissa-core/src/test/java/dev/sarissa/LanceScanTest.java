package dev.sarissa;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.internal.data.Batches;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.SampleFields;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LanceScanTest {
    private static final int VALUE_BYTES = 1 << 20;

    /** The values are all alike, so the file is tiny and says nothing of their size. */
    @Test
    void batchesOfWideValuesAreBoundedFromTheFirst(@TempDir Path directory) throws IOException {
        Schema schema = new Schema(
                List.of(Field.nullable("wide", SampleFields.STRING), Field.nullable("narrow", SampleFields.STRING)));
        try (Session writer = Session.create()) {
            VectorSchemaRoot batch = VectorSchemaRoot.create(schema, writer.allocator());
            for (int row = 0; row < 40; row++) {
                ((VarCharVector) batch.getVector(0)).setSafe(row, new byte[VALUE_BYTES]);
                ((VarCharVector) batch.getVector(1)).setSafe(row, new byte[1]);
            }
            batch.setRowCount(40);
            try (ArrowReader rows = Longs.reader(batch, writer.allocator())) {
                writer.createTable(directory.toString(), rows, TableOptions.defaults(), WriteOptions.defaults());
            }
        }
        try (Session session = Session.create()) {
            Table table = session.open(directory.toString());
            assertThat(batchSizes(table.latest().scan().read())).hasSize(6).allMatch(rows -> rows <= 8);
            assertThat(batchSizes(table.latest().scan().sample(40, 1))).hasSize(2);
            assertThat(batchSizes(table.latest().scan().select("narrow").read()))
                    .containsExactly(40);

            table.update(table.latest().scan().select("wide"), List.of("wide"), input -> input.slice(0));
            assertThat(batchSizes(table.latest().scan().read())).hasSize(6);
        }
    }

    private static List<Integer> batchSizes(ArrowReader reader) {
        List<Integer> sizes = new ArrayList<>();
        Batches.drain(reader, batch -> sizes.add(batch.getRowCount()));
        return sizes;
    }
}
