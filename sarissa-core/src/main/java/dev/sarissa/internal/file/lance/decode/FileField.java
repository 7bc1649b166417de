package dev.sarissa.internal.file.lance.decode;

import dev.sarissa.internal.file.lance.proto.FileProtos.MetadataEntry;
import dev.sarissa.internal.file.lance.proto.FileProtos.SchemaField;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A field of a file's own schema, and the physical columns that hold it. Those are numbered depth first. In 2.0 every
 * field has one, and from 2.1 on only leaves do. A packed struct and a blob are leaves, whatever fields they have.
 *
 * @param column the first of its physical columns
 * @param columns how many it has, with those of its children
 */
public record FileField(SchemaField declared, int column, int columns, List<FileField> children) {
    private static final int NESTING_MAX = 64;
    private static final int NO_PARENT = -1;

    static List<FileField> tree(List<SchemaField> fields, int minorVersion) {
        Deque<SchemaField> rest = new ArrayDeque<>(fields);
        // The parts of a blob's description are listed with no id, and are no fields of their own.
        rest.removeIf(field -> field.getId() == NO_PARENT);
        List<FileField> columns = siblings(rest, NO_PARENT, 0, minorVersion, 0);
        if (!rest.isEmpty()) {
            throw new MalformedException("a field of its schema has no parent");
        }
        return columns;
    }

    private static List<FileField> siblings(
            Deque<SchemaField> rest, int parent, int firstColumn, int minorVersion, int depth) {
        if (depth > NESTING_MAX) {
            throw new MalformedException("its schema is nested too deep");
        }
        List<FileField> siblings = new ArrayList<>();
        int next = firstColumn;
        while (!rest.isEmpty() && rest.element().getParentId() == parent) {
            SchemaField field = rest.remove();
            int own = minorVersion == 0 ? 1 : 0;
            List<FileField> children = siblings(rest, field.getId(), next + own, minorVersion, depth + 1);
            FileField whole = new FileField(field, next, 1, children);
            int columns = whole.isOneColumn()
                    ? 1
                    : own + children.stream().mapToInt(FileField::columns).sum();
            siblings.add(columns == 1 ? whole : new FileField(field, next, columns, children));
            next += columns;
        }
        return siblings;
    }

    /** The fields from one of a file's own down to the one with a physical column; none if it has no such column. */
    public static List<FileField> path(List<FileField> fields, int number) {
        List<FileField> path = new ArrayList<>();
        for (FileField field : fields) {
            if (field.holds(number)) {
                path.add(field);
                path.addAll(field.isOneColumn() ? List.of() : path(field.children, number));
                break;
            }
        }
        return path;
    }

    /** Whether it lies in one physical column, with all that is nested in it. */
    public boolean isOneColumn() {
        return children.isEmpty() || isPacked() || isBlob();
    }

    public String name() {
        return declared.getName();
    }

    /** Lance's name for its type, such as {@code fixed_size_list:float:128}. */
    public String type() {
        return declared.getLogicalType();
    }

    public boolean isList() {
        return type().startsWith("list") || type().startsWith("large_list") || type().equals("map");
    }

    /** Whether it is a struct whose fields lie side by side in one column. */
    public boolean isPacked() {
        return declared.getMetadataCount() > 0
                && type().equals(TypeNames.STRUCT)
                && (isSet("packed") || isSet("lance-encoding:packed"));
    }

    public boolean isBlob() {
        return declared.getMetadataCount() > 0
                && (metadata("lance-encoding:blob") != null
                        || "lance.blob.v2".equals(metadata("ARROW:extension:name")));
    }

    /** Whether it is a blob of the second version, which is stored as a struct that describes it. */
    public boolean mayHaveSidecars() {
        return isBlob() && type().equals(TypeNames.STRUCT);
    }

    boolean holds(int number) {
        return column <= number && number < column + columns;
    }

    private boolean isSet(String key) {
        String value = metadata(key);
        return value != null && Set.of("true", "1", "yes").contains(value.toLowerCase(Locale.ROOT));
    }

    private @Nullable String metadata(String key) {
        for (MetadataEntry entry : declared.getMetadataList()) {
            if (entry.getKey().equals(key)) {
                return entry.getValue().toStringUtf8();
            }
        }
        return null;
    }
}
