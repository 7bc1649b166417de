package dev.sarissa.internal.interchange;

import com.google.protobuf.ByteString;
import dev.sarissa.internal.file.lance.proto.FileProtos.MetadataEntry;
import dev.sarissa.internal.file.lance.proto.FileProtos.SchemaField;
import java.util.Map;
import java.util.TreeMap;

/**
 * A field as Lance's manifests record it. Nested fields have ids of their own, and name their parent's.
 *
 * @param parentId {@link #NO_PARENT} for a column
 * @param type Lance's name for the type, which {@link LanceTypes} translates
 */
record LanceField(int id, int parentId, String name, String type, boolean nullable, Map<String, String> metadata) {
    static final int NO_PARENT = -1;

    static LanceField of(SchemaField field) {
        Map<String, String> metadata = new TreeMap<>();
        if (!field.getExtensionName().isEmpty()) {
            metadata.put(LanceTypes.EXTENSION_KEY, field.getExtensionName());
        }
        field.getMetadataList()
                .forEach(entry -> metadata.put(entry.getKey(), entry.getValue().toStringUtf8()));
        return new LanceField(
                field.getId(),
                field.getParentId(),
                field.getName(),
                field.getLogicalType(),
                field.getNullable(),
                metadata);
    }

    /** The name of its Arrow extension type, or an empty one. */
    String extension() {
        return metadata.getOrDefault(LanceTypes.EXTENSION_KEY, "");
    }

    SchemaField toMessage() {
        SchemaField.Builder field = SchemaField.newBuilder();
        new TreeMap<>(metadata)
                .forEach((key, value) -> field.addMetadata(
                        MetadataEntry.newBuilder().setKey(key).setValue(ByteString.copyFromUtf8(value))));
        return field.setName(name)
                .setId(id)
                .setParentId(parentId)
                .setLogicalType(type)
                .setNullable(nullable)
                .build();
    }
}
