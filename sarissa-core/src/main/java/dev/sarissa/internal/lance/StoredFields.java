package dev.sarissa.internal.lance;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;

/**
 * The fields as a Lance file holds them. The table's metadata has the real names, nullability and field metadata, so
 * the file keeps only what Lance cannot misread.
 */
final class StoredFields {
    private static final String VALID_FLAG = "_sarissa_valid";
    private static final Pattern PLAIN_ZONE = Pattern.compile("[A-Za-z][A-Za-z0-9/_+-]*");

    private StoredFields() {}

    /**
     * The fields to write. All are nullable, because Lance refuses a null in a required field even under a null parent.
     * None has metadata, some of which makes Lance pick another encoding or type.
     *
     * @param flags whether the structs that {@linkplain #needsFlag need a flag} get one
     */
    static List<Field> of(List<Field> fields, boolean flags) {
        Set<String> taken = fields.stream().map(Field::getName).collect(Collectors.toCollection(HashSet::new));
        Set<String> kept = new HashSet<>();
        List<Field> stored = new ArrayList<>(fields.size());
        for (Field field : fields) {
            String name = field.getName();
            if (!isPlain(name) || !kept.add(name)) {
                name = "column_" + stored.size();
                while (!taken.add(name)) {
                    name += "_";
                }
            }
            List<Field> children = new ArrayList<>(of(field.getChildren(), flags));
            if (flags && needsFlag(field)) {
                children.add(Field.nullable(VALID_FLAG, ArrowType.Bool.INSTANCE));
            }
            stored.add(new Field(name, FieldType.nullable(type(field.getType())), children));
        }
        return stored;
    }

    /**
     * Whether a field is a struct with a list somewhere inside. Such a struct is never null in a file: a last field,
     * {@value #VALID_FLAG}, is false where it should be. Lance 7 returns wrong values, or aborts, when it reads a null
     * struct above a list from a page of wide or sparse values.
     */
    static boolean needsFlag(Field field) {
        return field.getType() instanceof ArrowType.Struct && listDepth(field) > 0;
    }

    /** Whether a stored field has a struct that needs a flag and has none, as in files that are not a table's own. */
    static boolean lacksFlag(Field stored) {
        List<Field> children = stored.getChildren();
        return (needsFlag(stored)
                        && !children.get(children.size() - 1).getName().equals(VALID_FLAG))
                || children.stream().anyMatch(StoredFields::lacksFlag);
    }

    /** The most lists of varying length on any path through a field. */
    static int listDepth(Field field) {
        boolean isList = field.getType() instanceof ArrowType.List || field.getType() instanceof ArrowType.LargeList;
        int inner = 0;
        for (Field child : field.getChildren()) {
            inner = Math.max(inner, listDepth(child));
        }
        return isList ? inner + 1 : inner;
    }

    /** A stored column that Lance lays out value by value, which is larger than blocks but has no {@link ListGaps}. */
    static Field unpacked(Field column) {
        // Lance packs dictionary indexes in blocks whatever the layout, and the divisor rules dictionaries out.
        Map<String, String> metadata =
                Map.of("lance-encoding:structural-encoding", "fullzip", "lance-encoding:dict-divisor", "1000000000000");
        List<Field> children =
                column.getChildren().stream().map(StoredFields::unpacked).toList();
        return new Field(column.getName(), new FieldType(true, column.getType(), null, metadata), children);
    }

    /** Whether a file's field can be read as a table's. */
    static boolean holds(Field stored, Field field) {
        List<Field> children = stored.getChildren();
        int count = field.getChildren().size();
        boolean flagged =
                children.size() == count + 1 && children.get(count).getName().equals(VALID_FLAG);
        boolean holds = type(stored.getType()).equals(type(field.getType())) && (flagged || children.size() == count);
        for (int i = 0; holds && i < count; i++) {
            holds = holds(children.get(i), field.getChildren().get(i));
        }
        return holds;
    }

    /** A column's name as a projection must give it. */
    static String quote(String name) {
        return name.contains(".") || name.contains("`") ? "`" + name.replace("`", "``") + "`" : name;
    }

    /** Lance aborts on a zone with a colon, such as +05:30. The values count from the epoch in UTC in any zone. */
    static ArrowType type(ArrowType type) {
        if (type instanceof ArrowType.Timestamp stamp
                && stamp.getTimezone() != null
                && !PLAIN_ZONE.matcher(stamp.getTimezone()).matches()) {
            return new ArrowType.Timestamp(stamp.getUnit(), "UTC");
        }
        return type;
    }

    /** Lance reads dots and backticks as a path, takes names such as {@code _rowid} for its own columns, and cannot project a name with a character beyond 16 bits. */
    static boolean isPlain(@Nullable String name) {
        return name != null
                && !name.isEmpty()
                && !name.startsWith("_row")
                && !name.equals(VALID_FLAG)
                && name.chars()
                        .noneMatch(c ->
                                c == '.' || c == '`' || Character.isISOControl(c) || Character.isSurrogate((char) c));
    }
}
