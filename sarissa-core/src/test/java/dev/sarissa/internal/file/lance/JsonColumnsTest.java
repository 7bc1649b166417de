package dev.sarissa.internal.file.lance;

import static dev.sarissa.testing.SampleFields.STRING;
import static dev.sarissa.testing.SampleFields.list;
import static dev.sarissa.testing.SampleFields.of;
import static dev.sarissa.testing.SampleFields.required;
import static dev.sarissa.testing.SampleFields.struct;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.file.lance.json.JsonbSamples;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.LocalStore;
import dev.sarissa.testing.FileReads;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.LargeVarBinaryVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

class JsonColumnsTest {
    @TempDir
    Path directory;

    private static Field around(Field leaf) {
        return list(required(struct(leaf)));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void jsonbIsTextOrBytesAsTheTableSays(int minorVersion) throws Exception {
        Field binary = of(ArrowType.LargeBinary.INSTANCE);
        Field jsonb = StockFiles.encoded(binary, Map.of("ARROW:extension:name", "lance.json"));
        try (BufferAllocator allocator = new RootAllocator();
                LanceFormat format = new LanceFormat(() -> allocator, 1 << 20, Runnable::run);
                VectorSchemaRoot batch = VectorSchemaRoot.create(new Schema(List.of(around(jsonb))), allocator)) {
            batch.allocateNew();
            ListVector lists = (ListVector) batch.getVector(0);
            StructVector items = (StructVector) lists.getDataVector();
            lists.startNewValue(1);
            items.setIndexDefined(0);
            items.setIndexDefined(1);
            items.getChild("f0", LargeVarBinaryVector.class).setSafe(1, JsonbSamples.DOCUMENT);
            lists.endValue(1, 2);
            batch.setRowCount(2);
            DataFile file = StockFiles.write(directory, minorVersion, List.of(batch), allocator);
            DataFiles files = format.files(new LocalStore(directory));

            for (Field leaf : List.of(of(STRING), of(ArrowType.LargeUtf8.INSTANCE), binary)) {
                byte[] value = leaf.equals(binary) ? JsonbSamples.DOCUMENT : JsonbSamples.TEXT.getBytes(UTF_8);
                List<Field> fields = List.of(around(leaf));
                assertThat(FileReads.rows(files, file, fields, RoaringBitmap.bitmapOf(0, 1)))
                        .hasToString("[[null], [[[null], [%s]]]]"
                                .formatted(HexFormat.of().formatHex(value)));
                assertThat(FileReads.rows(files, file, fields, RoaringBitmap.bitmapOf(0)))
                        .hasToString("[[null]]");
            }
        }
    }
}
