package dev.sarissa.sql.value;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/** Makes and rewrites Arrow fields. */
public final class Fields {
    public static final ArrowType BIGINT = new ArrowType.Int(64, true);
    public static final ArrowType DOUBLE = new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
    public static final ArrowType FLOAT = new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
    public static final ArrowType DATE = new ArrowType.Date(DateUnit.DAY);
    public static final String ITEM = "item";
    public static final String KEY = "key";
    public static final String VALUE = "value";
    public static final String UTC = "UTC";
    public static final int DECIMAL_DIGITS_MAX = 38;

    private Fields() {}

    /** A nullable field. */
    public static Field of(String name, ArrowType type, List<Field> children) {
        return new Field(name, FieldType.nullable(type), children);
    }

    public static Field named(String name, Field field) {
        return new Field(name, field.getFieldType(), field.getChildren());
    }

    /** The same field with another type, which has no children. */
    public static Field retyped(Field field, ArrowType type) {
        return new Field(field.getName(), new FieldType(field.isNullable(), type, null, field.getMetadata()), null);
    }

    /** Applies {@code rule} to a field and to each of its descendants, children first. */
    public static Field rewrite(Field field, UnaryOperator<Field> rule) {
        List<Field> children =
                field.getChildren().stream().map(child -> rewrite(child, rule)).toList();
        return rule.apply(new Field(field.getName(), field.getFieldType(), children));
    }

    /** Whether a field or any of its descendants is of this kind. */
    public static boolean contains(Field field, Kind kind) {
        return Kind.of(field) == kind || field.getChildren().stream().anyMatch(child -> contains(child, kind));
    }

    /** A nullable map, with the names and nullability that Arrow asks of its parts. */
    public static Field map(String name, Field key, Field value) {
        FieldType keys = new FieldType(false, key.getType(), null, key.getMetadata());
        List<Field> parts = List.of(new Field(KEY, keys, key.getChildren()), named(VALUE, value));
        Field entries = new Field("entries", FieldType.notNullable(ArrowType.Struct.INSTANCE), parts);
        return of(name, new ArrowType.Map(false), List.of(entries));
    }

    /** The same as {@link #map}, from the key and value of another. */
    public static Field mapLike(Field map) {
        List<Field> parts = map.getChildren().get(0).getChildren();
        return map(map.getName(), parts.get(0), parts.get(1));
    }

    /** The first name among some fields that SQL cannot tell from an earlier one, as it ignores case. */
    public static Optional<String> caseTwin(List<Field> fields) {
        Set<String> seen = new HashSet<>();
        return fields.stream()
                .map(Field::getName)
                .filter(name -> !seen.add(name.toLowerCase(Locale.ROOT)))
                .findFirst();
    }

    /** The names of a schema's columns. */
    public static List<String> names(Schema schema) {
        return schema.getFields().stream().map(Field::getName).toList();
    }
}
