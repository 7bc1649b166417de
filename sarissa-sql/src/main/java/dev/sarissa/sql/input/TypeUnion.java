package dev.sarissa.sql.input;

import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.Kind;
import dev.sarissa.types.Extensions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;

/** Finds the type for a column that several files have. Each value is still checked as it is converted. */
final class TypeUnion {
    private TypeUnion() {}

    /** Returns a field like {@code a} that also suits {@code b}, or null if they hold different sorts of value. */
    static @Nullable Field of(Field a, Field b) {
        Kind left = Kind.of(a);
        Kind right = Kind.of(b);
        if (left == Kind.NULL || right == Kind.NULL) {
            Field known = left == Kind.NULL ? b : a;
            return Fields.withNulls(Fields.named(a.getName(), known), true);
        }
        ArrowType type = type(a, b);
        List<Field> children = left != right
                ? List.of()
                : left == Kind.MAP ? children(Fields.mapLike(a), Fields.mapLike(b)) : children(a, b);
        if (type == null || children == null) {
            return null;
        }
        // An extension type holds only for its own storage type.
        boolean retyped = Extensions.name(a) != null && !type.equals(a.getType());
        return new Field(
                a.getName(),
                new FieldType(a.isNullable() || b.isNullable(), type, null, retyped ? null : a.getMetadata()),
                children);
    }

    private static @Nullable ArrowType type(Field a, Field b) {
        Kind left = Kind.of(a);
        Kind right = Kind.of(b);
        if (a.getType().equals(b.getType())) {
            return a.getType();
        } else if (left.isNumber() && right.isNumber()) {
            if (left == Kind.FLOAT || right == Kind.FLOAT) {
                return Fields.DOUBLE;
            }
            return left == Kind.INTEGER && right == Kind.INTEGER
                    ? Fields.BIGINT
                    : new ArrowType.Decimal(Fields.DECIMAL_DIGITS_MAX, Math.max(scale(a), scale(b)), 128);
        } else if (a.getType() instanceof ArrowType.Timestamp first
                && b.getType() instanceof ArrowType.Timestamp second) {
            TimeUnit unit = first.getUnit().compareTo(second.getUnit()) > 0 ? first.getUnit() : second.getUnit();
            return new ArrowType.Timestamp(
                    unit, first.getTimezone() != null ? first.getTimezone() : second.getTimezone());
        } else if (left.hasDate() && right.hasDate()) {
            return (left == Kind.TIMESTAMP ? a : b).getType();
        } else if (left != right) {
            return null;
        }
        return left == Kind.LIST ? ArrowType.List.INSTANCE : a.getType();
    }

    private static int scale(Field field) {
        return field.getType() instanceof ArrowType.Decimal decimal ? decimal.getScale() : 0;
    }

    private static @Nullable List<Field> children(Field a, Field b) {
        Map<String, Field> children = new LinkedHashMap<>();
        for (Field child : Stream.concat(a.getChildren().stream(), b.getChildren().stream())
                .toList()) {
            String key = Kind.of(a) == Kind.LIST ? Fields.ITEM : child.getName();
            Field earlier = children.get(key);
            Field united = earlier == null ? child : of(earlier, child);
            if (united == null) {
                return null;
            }
            children.put(key, united);
        }
        return List.copyOf(children.values());
    }
}
