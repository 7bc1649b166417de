package dev.sarissa.types;

import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Arrow parses a field into an extension type if the JVM has registered the one that its metadata names. This undoes
 * that, so a stored schema means the same in every process.
 */
final class StorageTypes {
    private StorageTypes() {}

    static Schema of(Schema schema) {
        return new Schema(schema.getFields().stream().map(StorageTypes::of).toList(), schema.getCustomMetadata());
    }

    private static Field of(Field field) {
        ArrowType type = field.getType() instanceof ArrowType.ExtensionType extension
                ? extension.storageType()
                : field.getType();
        return new Field(
                field.getName(),
                new FieldType(field.isNullable(), type, field.getDictionary(), field.getMetadata()),
                field.getChildren().stream().map(StorageTypes::of).toList());
    }
}
