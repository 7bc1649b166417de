package dev.sarissa;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.testing.Longs;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.SampleFields;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.ExtensionTypeRegistry;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A column that names an extension type reads the same in a program that has registered that type. */
class ExtensionTypeTest {
    private static final class Label extends ArrowType.ExtensionType {
        @Override
        public ArrowType storageType() {
            return SampleFields.STRING;
        }

        @Override
        public String extensionName() {
            return "test.label";
        }

        @Override
        public boolean extensionEquals(ExtensionType other) {
            return other instanceof Label;
        }

        @Override
        public String serialize() {
            return "";
        }

        @Override
        public ArrowType deserialize(ArrowType storageType, String serialized) {
            return this;
        }

        @Override
        public FieldVector getNewVector(String name, FieldType type, BufferAllocator allocator) {
            throw new AssertionError("Batches have the storage type.");
        }
    }

    @Test
    void aRegisteredTypeChangesNeitherTheSchemaNorTheRows(@TempDir Path directory) throws IOException {
        Label type = new Label();
        Map<String, String> tag = Map.of("ARROW:extension:name", type.extensionName(), "ARROW:extension:metadata", "");
        Field label = new Field("label", new FieldType(true, type.storageType(), null, tag), List.of());
        List<Field> fields = List.of(label, SampleFields.named("labels", SampleFields.list(label)));
        List<List<Object>> written;
        try (Session session = Session.create()) {
            VectorSchemaRoot batch = new RandomBatches(1).next(fields, 20, session.allocator());
            written = RandomBatches.rows(batch);
            try (ArrowReader rows = Longs.reader(batch, session.allocator())) {
                session.createTable(directory.toString(), rows);
            }
        }

        ExtensionTypeRegistry.register(type);
        try (Session session = Session.create()) {
            Snapshot latest = session.open(directory.toString()).latest();
            assertThat(latest.schema().findField("label")).isEqualTo(label);
            assertThat(Longs.exactRows(latest.scan())).isEqualTo(written);
        } finally {
            ExtensionTypeRegistry.unregister(type);
        }
    }
}
