package dev.sarissa.internal.file.lance;

import static dev.sarissa.testing.SampleFields.STRING;

import dev.sarissa.internal.metadata.model.DataFile;
import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.LargeVarBinaryVector;
import org.apache.arrow.vector.UInt1Vector;
import org.apache.arrow.vector.UInt4Vector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.arrow.vector.util.Text;

/** Writes a file with a column of blobs of the second version. Lance's datasets place the blobs; here their size does. */
final class SidecarBlobs {
    static final Field FIELD = Field.nullable("blob", ArrowType.LargeBinary.INSTANCE);
    static final int INLINE_BYTES_MAX = 100;
    static final int PACKED_BYTES_MAX = 6000;

    /** The sidecar that packed blobs share. Dedicated ones are numbered from the next on. */
    static final int PACK = 1;

    /** A blob of just this size is written as a URI. */
    static final int EXTERNAL_BYTES = 6666;

    private static final Field PREPARED = new Field(
            "blob",
            new FieldType(true, ArrowType.Struct.INSTANCE, null, Map.of("ARROW:extension:name", "lance.blob.v2")),
            List.of(
                    Field.nullable("kind", new ArrowType.Int(8, false)),
                    Field.nullable("data", ArrowType.LargeBinary.INSTANCE),
                    Field.nullable("uri", STRING),
                    Field.nullable("blob_id", new ArrowType.Int(32, false)),
                    Field.nullable("blob_size", new ArrowType.Int(64, false)),
                    Field.nullable("position", new ArrowType.Int(64, false))));

    private SidecarBlobs() {}

    /** Random bytes of these sizes, and a null for each that is negative. */
    static List<byte[]> values(int... sizes) {
        SplittableRandom random = new SplittableRandom(sizes.length);
        List<byte[]> values = new ArrayList<>();
        for (int size : sizes) {
            byte[] value = new byte[Math.max(0, size)];
            random.nextBytes(value);
            values.add(size < 0 ? null : value);
        }
        return values;
    }

    /** The values in the form of {@link RandomBatches#rows}. */
    static List<List<Object>> rows(List<byte[]> values) {
        return values.stream()
                .map(value ->
                        List.<Object>of(value == null ? "null" : HexFormat.of().formatHex(value)))
                .toList();
    }

    /** Writes {@code NAME.lance}, and its sidecars in the directory {@code NAME}. */
    static DataFile write(Path sidecars, List<byte[]> values, BufferAllocator allocator) throws Exception {
        Files.createDirectories(sidecars);
        ByteArrayOutputStream pack = new ByteArrayOutputStream();
        int dedicated = PACK;
        try (VectorSchemaRoot batch = VectorSchemaRoot.create(new Schema(List.of(PREPARED)), allocator)) {
            batch.allocateNew();
            StructVector blobs = (StructVector) batch.getVector(0);
            for (int row = 0; row < values.size(); row++) {
                byte[] value = values.get(row);
                if (value == null) {
                    continue;
                }
                blobs.setIndexDefined(row);
                if (value.length <= INLINE_BYTES_MAX) {
                    describe(blobs, row, 0, 0, 0, 0);
                    blobs.getChild("data", LargeVarBinaryVector.class).setSafe(row, value);
                } else if (value.length == EXTERNAL_BYTES) {
                    describe(blobs, row, 3, 0, 0, value.length);
                    Path outside = Files.write(sidecars.resolveSibling("outside"), value);
                    blobs.getChild("uri", VarCharVector.class)
                            .setSafe(row, new Text(outside.toUri().toString()));
                } else if (value.length <= PACKED_BYTES_MAX) {
                    describe(blobs, row, 1, PACK, pack.size(), value.length);
                    pack.writeBytes(value);
                } else {
                    describe(blobs, row, 2, ++dedicated, 0, value.length);
                    Files.write(sidecar(sidecars, dedicated), value);
                }
            }
            batch.setRowCount(values.size());
            Files.write(sidecar(sidecars, PACK), pack.toByteArray());
            DataFile written = StockFiles.write(sidecars.getParent(), 2, List.of(batch), allocator);
            Path path = Files.move(
                    sidecars.resolveSibling(written.path()),
                    sidecars.resolveSibling(sidecars.getFileName() + ".lance"));
            return StockFiles.describe(
                    path, values.size(), written.bytes(), new DataFile.Shape(2, List.of(List.of(0))));
        }
    }

    private static void describe(StructVector blobs, int row, int kind, int sidecar, long position, long size) {
        blobs.getChild("kind", UInt1Vector.class).setSafe(row, kind);
        blobs.getChild("blob_id", UInt4Vector.class).setSafe(row, sidecar);
        blobs.getChild("position", UInt8Vector.class).setSafe(row, position);
        blobs.getChild("blob_size", UInt8Vector.class).setSafe(row, size);
    }

    static Path sidecar(Path sidecars, int number) {
        return sidecars.resolve("%32s.blob"
                .formatted(Integer.toBinaryString(Integer.reverse(number)))
                .replace(' ', '0'));
    }
}
