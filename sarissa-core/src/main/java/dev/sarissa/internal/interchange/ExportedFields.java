package dev.sarissa.internal.interchange;

import dev.sarissa.internal.file.lance.PhysicalColumns;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Describes a table's fields to Lance in the plain layout, which the table's own files and an export's have. */
final class ExportedFields {
    /** Lance would take a field that names one of these for its own blob or JSONB, whatever its files hold. */
    private static final Set<String> LAYOUT_EXTENSIONS =
            Set.of(LanceTypes.BLOB_V2_EXTENSION, LanceTypes.JSON_TEXT_EXTENSION, LanceTypes.JSONB_EXTENSION);

    private ExportedFields() {}

    /** A column as written files hold it. Each way in which Lance then shows it otherwise is reported. */
    static FieldTree plain(Field column, Consumer<String> differences) {
        return plain(column, PhysicalColumns.stored(column), differences);
    }

    private static FieldTree plain(Field field, Field stored, Consumer<String> differences) {
        Map<String, String> metadata = metadata(field);
        String extension = field.getMetadata().getOrDefault(LanceTypes.EXTENSION_KEY, "");
        boolean isJsonb = field.getType() instanceof ArrowType.LargeBinary
                && (extension.equals(LanceTypes.JSONB_EXTENSION) || extension.equals(LanceTypes.JSON_TEXT_EXTENSION));
        if (isJsonb) {
            metadata.putAll(LanceTypes.JSONB_METADATA);
        } else if (!metadata.keySet().containsAll(field.getMetadata().keySet())) {
            differences.accept(
                    extension.equals(LanceTypes.JSON_TEXT_EXTENSION)
                            ? "has its JSON as plain strings, since Lance expects JSONB in a column of that type"
                            : "has Lance's plain layout, without the metadata that marks it as blobs, JSON or packed");
        }
        if (field.getType().getTypeID() != stored.getType().getTypeID()) {
            metadata.keySet().removeAll(LanceTypes.EXTENSION_KEYS);
            differences.accept(
                    field.getType() instanceof ArrowType.Map
                            ? "has each map as a list of its entries, since the files that a table writes hold no maps"
                            : "has a list in place of a fixed-size list, as the files that a table writes hold none of such items");
        }
        boolean isVector = stored.getType() instanceof ArrowType.FixedSizeList;
        List<FieldTree> children = new ArrayList<>();
        for (int i = 0; i < field.getChildren().size(); i++) {
            children.add(plain(field.getChildren().get(i), stored.getChildren().get(i), differences));
        }
        if (field.getType() instanceof ArrowType.Timestamp && !field.getType().equals(stored.getType())) {
            differences.accept("has the same instants in UTC, since older Lance takes no offset as a time zone");
        }
        String type = isJsonb ? LanceTypes.JSON : LanceTypes.name(stored.getType(), children);
        return tree(field, type, metadata, isVector ? List.of() : children);
    }

    /** A field's metadata, without what would make Lance expect a layout. */
    static Map<String, String> metadata(Field field) {
        Map<String, String> metadata = new HashMap<>(field.getMetadata());
        metadata.remove(LanceTypes.BLOB_KEY);
        metadata.keySet().removeAll(LanceTypes.PACKED_KEYS);
        if (LAYOUT_EXTENSIONS.contains(metadata.getOrDefault(LanceTypes.EXTENSION_KEY, ""))) {
            metadata.keySet().removeAll(LanceTypes.EXTENSION_KEYS);
        }
        return metadata;
    }

    static FieldTree tree(Field field, String type, Map<String, String> metadata, List<FieldTree> children) {
        return FieldTree.of(
                Objects.requireNonNullElse(field.getName(), "item"), type, field.isNullable(), metadata, children);
    }
}
