package dev.sarissa.internal.interchange;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.lance.PhysicalColumns;
import dev.sarissa.internal.model.Column;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** A table's schema as a Lance manifest records it. */
final class ExportedSchema {
    /** Lance would expect data files to be encoded as such metadata says. */
    private static final Set<String> LAYOUT_KEYS = Set.of("lance-encoding:blob", "lance-encoding:packed", "packed");

    private static final Set<String> RESERVED_NAMES =
            Set.of("_rowid", "_rowaddr", "_rowoffset", "_row_created_at_version", "_row_last_updated_at_version");

    private final List<LanceField> fields = new ArrayList<>();
    private final List<List<Integer>> leafIds = new ArrayList<>();
    private final Set<String> warnings = new LinkedHashSet<>();
    private final BitSet altered = new BitSet();

    ExportedSchema(List<Column> columns) {
        for (Column column : columns) {
            String name = column.name();
            if (name.contains(".") || name.contains("`") || RESERVED_NAMES.contains(name)) {
                throw new InvalidInputException(
                        "Lance allows no column named '%s': it reserves dots, backticks and the names of its own columns. Rename the column."
                                .formatted(name));
            }
            leafIds.add(new ArrayList<>());
            add(column.field(), LanceField.NO_PARENT, name);
        }
    }

    private void add(Field field, int parentId, String column) {
        Map<String, String> metadata = new TreeMap<>(field.getMetadata());
        if (metadata.keySet().removeAll(LAYOUT_KEYS)) {
            altered.set(leafIds.size() - 1);
            warnings.add(
                    "Column '%s' is exported with Lance's plain layout, not as blobs or packed.".formatted(column));
        }
        boolean isVector = field.getType() instanceof ArrowType.FixedSizeList;
        ArrowType type = (isVector ? field.getChildren().get(0) : field).getType();
        if (!PhysicalColumns.storedType(type).equals(type)) {
            warnings.add("Column '%s' has the same instants in UTC, since Lance takes no offset as a time zone."
                    .formatted(column));
        }
        int id = fields.size();
        String name = Objects.requireNonNullElse(field.getName(), "item");
        fields.add(new LanceField(id, parentId, name, LanceTypes.name(field), field.isNullable(), metadata));
        if (isVector || field.getChildren().isEmpty()) {
            leafIds.get(leafIds.size() - 1).add(id);
        } else {
            field.getChildren().forEach(child -> add(child, id, column));
        }
    }

    /** All fields, depth first. */
    List<LanceField> fields() {
        return fields;
    }

    /** The ids of the leaf fields of the column at an index. */
    List<Integer> leafIds(int column) {
        return leafIds.get(column);
    }

    /** Whether an imported file lays out the column at an index as the exported schema says. */
    boolean keepsLayout(int column) {
        return !altered.get(column);
    }

    Set<String> warnings() {
        return warnings;
    }
}
