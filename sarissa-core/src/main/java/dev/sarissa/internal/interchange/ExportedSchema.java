package dev.sarissa.internal.interchange;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.file.lance.proto.FileProtos.SchemaField;
import dev.sarissa.internal.metadata.model.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** A table's schema as a Lance manifest records it, with an id for each field. */
final class ExportedSchema {
    private static final Set<String> RESERVED_NAMES =
            Set.of("_rowid", "_rowaddr", "_rowoffset", "_row_created_at_version", "_row_last_updated_at_version");

    private final List<FieldTree> columns = new ArrayList<>();

    /** For each column, the ids that a file lists in version 2.0, and in later ones. */
    private final List<List<Integer>> allStoredIds = new ArrayList<>();

    private final List<List<Integer>> leafIds = new ArrayList<>();
    private int nextId;

    ExportedSchema(List<FieldTree> described) {
        for (FieldTree tree : described) {
            FieldTree column = numbered(tree, FieldTree.NO_PARENT);
            columns.add(column);
            allStoredIds.add(column.stored(0).map(FieldTree::id).toList());
            leafIds.add(column.stored(1).map(FieldTree::id).toList());
        }
    }

    static void checkName(Column column) {
        String name = column.name();
        if (name.contains(".") || name.contains("`") || RESERVED_NAMES.contains(name)) {
            throw new InvalidInputException(
                    "Lance allows no column named '%s': it reserves dots, backticks and the names of its own columns. Rename the column."
                            .formatted(name));
        }
    }

    private FieldTree numbered(FieldTree field, int parentId) {
        int id = nextId++;
        List<FieldTree> children = new ArrayList<>();
        field.children().forEach(child -> children.add(numbered(child, id)));
        return new FieldTree(id, parentId, field.name(), field.type(), field.nullable(), field.metadata(), children);
    }

    /** All fields, depth first. */
    List<SchemaField> fields() {
        return columns.stream()
                .flatMap(FieldTree::all)
                .map(FieldTree::toMessage)
                .toList();
    }

    FieldTree column(int index) {
        return columns.get(index);
    }

    /** The ids of the {@linkplain FieldTree#stored stored fields} of the column at an index. */
    List<Integer> storedIds(int index, int minorVersion) {
        return (minorVersion == 0 ? allStoredIds : leafIds).get(index);
    }
}
