package dev.sarissa.internal.file.lance;

import dev.sarissa.internal.file.lance.decode.StoredPart;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.object.ObjectId;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.lance.file.LanceFileWriter;

/** Files as lance-core writes them when it is left to itself, described as an import would. They have no checksums. */
final class StockFiles {
    static final Map<String, String> BLOB = Map.of("lance-encoding:blob", "true");

    private static final AtomicLong IDS = new AtomicLong();

    private StockFiles() {}

    static DataFile write(Path directory, int minorVersion, List<VectorSchemaRoot> batches, BufferAllocator allocator)
            throws Exception {
        NativeLibraries.loadLance();
        Path path = directory.resolve("stock-" + IDS.incrementAndGet() + ".lance");
        try (LanceFileWriter writer =
                LanceFileWriter.open(path.toString(), allocator, null, Optional.of("2." + minorVersion), Map.of())) {
            for (VectorSchemaRoot batch : batches) {
                writer.write(batch);
            }
        }
        List<List<Integer>> leaves = new ArrayList<>();
        AtomicInteger next = new AtomicInteger();
        for (Field field : batches.get(0).getSchema().getFields()) {
            leaves.add(new ArrayList<>());
            number(field, minorVersion, next, leaves.get(leaves.size() - 1));
        }
        int rows = batches.stream().mapToInt(VectorSchemaRoot::getRowCount).sum();
        return describe(path, rows, Files.size(path), new DataFile.Shape(minorVersion, leaves));
    }

    /** Under a new id, so that nothing of the file is cached. */
    static DataFile describe(Path path, int rows, long bytes, DataFile.Shape shape) {
        return new DataFile(
                new ObjectId(2, IDS.incrementAndGet()),
                rows,
                bytes,
                new DataFile.Foreign(
                        path.getParent().toString(), path.getFileName().toString(), shape));
    }

    private static void number(Field field, int minorVersion, AtomicInteger next, List<Integer> leaves) {
        if (StoredPart.isLeaf(field)) {
            leaves.add(next.getAndIncrement());
        } else if (field.getMetadata().containsKey("packed")) {
            leaves.addAll(Collections.nCopies(field.getChildren().size(), next.getAndIncrement()));
        } else {
            next.addAndGet(minorVersion == 0 ? 1 : 0);
            field.getChildren().forEach(child -> number(child, minorVersion, next, leaves));
        }
    }

    static Field withoutNullStructs(Field field) {
        boolean isNullable = field.isNullable() && !(field.getType() instanceof ArrowType.Struct);
        return new Field(
                field.getName(),
                new FieldType(isNullable, field.getType(), null, field.getMetadata()),
                field.getChildren().stream().map(StockFiles::withoutNullStructs).toList());
    }

    /** A field whose leaves ask Lance for an encoding. */
    static Field encoded(Field field, Map<String, String> metadata) {
        return new Field(
                field.getName(),
                new FieldType(field.isNullable(), field.getType(), null, metadata),
                field.getChildren().stream()
                        .map(child -> encoded(child, metadata))
                        .toList());
    }
}
