package dev.sarissa.internal.file.lance;

import dev.sarissa.internal.file.lance.decode.StoredPart;
import dev.sarissa.internal.file.lance.decode.ValueShape;
import java.util.ArrayList;
import java.util.HashMap;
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
    private static final int NARROW_BITS_MAX = 512;
    private static final Pattern PLAIN_ZONE = Pattern.compile("[A-Za-z][A-Za-z0-9/_+-]*");

    private StoredFields() {}

    /**
     * The fields to write. All are nullable, because Lance refuses a null in a required field even under a null parent.
     * None has metadata, some of which makes Lance pick another encoding or type.
     *
     * @param flags whether the structs that {@linkplain #needsFlag need a flag} get one
     */
    static List<Field> of(List<Field> columns, boolean flags) {
        return of(columns, flags, null);
    }

    private static List<Field> of(List<Field> fields, boolean flags, @Nullable Field column) {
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
            Field top = column == null ? field : column;
            ArrowType type = isStoredAsList(field, top) ? ArrowType.List.INSTANCE : type(field.getType());
            List<Field> children = new ArrayList<>(of(field.getChildren(), flags, top));
            if (flags && needsFlag(new Field(name, FieldType.nullable(type), children))) {
                children.add(Field.nullable(StoredPart.FLAG, ArrowType.Bool.INSTANCE));
            }
            stored.add(new Field(name, FieldType.nullable(type), children));
        }
        return stored;
    }

    /**
     * Lance 2.1 has no maps, and fixed-size lists only of fixed-width scalars. Its writer aborts on one of booleans that
     * it lays out value by value, which it does with wide values and sparse lists.
     */
    private static boolean isStoredAsList(Field field, Field column) {
        if (!(field.getType() instanceof ArrowType.FixedSizeList)) {
            return field.getType() instanceof ArrowType.Map;
        }
        ValueShape shape = ValueShape.of(field);
        return shape == null || shape.sizes().size() > 1 || (shape.bits() == 1 && hasList(column));
    }

    /** Whether a table's field has a part that is stored as a list, whatever its other parts are. */
    private static boolean hasList(Field field) {
        ValueShape shape = ValueShape.of(field);
        return shape == null
                ? !(field.getType() instanceof ArrowType.Struct)
                        || field.getChildren().stream().anyMatch(StoredFields::hasList)
                : shape.sizes().size() > 1 || (shape.bits() == 1 && shape.scalars() > NARROW_BITS_MAX);
    }

    /** Whether a column has a fixed-size list of booleans that is stored as a list. Format 1 stored some as they are. */
    static boolean variesByFile(Field column) {
        return hasList(column) && hasFixedBooleans(column);
    }

    private static boolean hasFixedBooleans(Field field) {
        return field.getChildren().stream()
                .anyMatch(child -> (field.getType() instanceof ArrowType.FixedSizeList
                                && child.getType() instanceof ArrowType.Bool)
                        || hasFixedBooleans(child));
    }

    /**
     * Whether a stored field is a struct that is never null in a table's file. A last field, {@value StoredPart#FLAG},
     * is false where it should be. That is so for one with a list somewhere inside, so that a table has no page that
     * {@linkplain StockReaders Lance's own readers get wrong}, and for one that Lance cannot write as null.
     */
    static boolean needsFlag(Field field) {
        return field.getType() instanceof ArrowType.Struct && (listDepth(field) > 0 || hasNullField(field));
    }

    /** Lance passes a struct's nulls down to its fields, and fails on one of type null. */
    static boolean hasNullField(Field field) {
        return field.getType() instanceof ArrowType.Struct
                && field.getChildren().stream()
                        .anyMatch(child -> child.getType() instanceof ArrowType.Null || hasNullField(child));
    }

    /** Whether a stored field has a struct that needs a flag and has none, as in files that are not a table's own. */
    static boolean lacksFlag(Field stored) {
        List<Field> children = stored.getChildren();
        return (needsFlag(stored)
                        && !children.get(children.size() - 1).getName().equals(StoredPart.FLAG))
                || children.stream().anyMatch(StoredFields::lacksFlag);
    }

    /** Whether a stored field has a fixed-size list anywhere. */
    static boolean hasVectors(Field stored) {
        return stored.getType() instanceof ArrowType.FixedSizeList
                || stored.getChildren().stream().anyMatch(StoredFields::hasVectors);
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
        return with(new Field(column.getName(), column.getFieldType(), children), metadata);
    }

    /** A stored field with further wishes to Lance's writer. */
    static Field with(Field stored, Map<String, String> wishes) {
        Map<String, String> metadata = new HashMap<>(stored.getMetadata());
        metadata.putAll(wishes);
        return new Field(stored.getName(), new FieldType(true, stored.getType(), null, metadata), stored.getChildren());
    }

    /** Lance aborts on a zone with a colon, such as +05:30. The values count from the epoch in UTC in any zone. */
    private static ArrowType type(ArrowType type) {
        if (type instanceof ArrowType.Timestamp stamp
                && stamp.getTimezone() != null
                && !PLAIN_ZONE.matcher(stamp.getTimezone()).matches()) {
            return new ArrowType.Timestamp(stamp.getUnit(), "UTC");
        }
        return type;
    }

    /** Lance reads dots and backticks as a path, takes names such as {@code _rowid} for its own columns, and cannot project a name with a character beyond 16 bits. */
    private static boolean isPlain(@Nullable String name) {
        return name != null
                && !name.isEmpty()
                && !name.startsWith("_row")
                && !name.equals(StoredPart.FLAG)
                && name.chars()
                        .noneMatch(c ->
                                c == '.' || c == '`' || Character.isISOControl(c) || Character.isSurrogate((char) c));
    }
}
