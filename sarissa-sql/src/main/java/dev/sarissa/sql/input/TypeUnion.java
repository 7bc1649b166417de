package dev.sarissa.sql.input;

import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.Kind;
import dev.sarissa.types.ColumnTypes;
import dev.sarissa.types.Extensions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/** Finds the type for a column that several files have. Each value is still checked as it is converted. */
final class TypeUnion {
    private TypeUnion() {}

    /** Returns a field like {@code a} that also suits {@code b}, or null if they hold different sorts of value. */
    static @Nullable Field of(Field a, Field b) {
        if (Kind.of(a) == Kind.NULL || Kind.of(b) == Kind.NULL) {
            return ColumnTypes.nullable(Fields.named(a.getName(), Kind.of(a) == Kind.NULL ? b : a));
        }
        ArrowType type = a.getType().equals(b.getType()) ? a.getType() : wider(a, b);
        if (type == null) {
            return null;
        }
        Map<String, Field> children = new LinkedHashMap<>();
        for (Field parent : List.of(a, b)) {
            for (Field child : (Kind.of(parent) == Kind.MAP ? Fields.mapLike(parent) : parent).getChildren()) {
                if (children.merge(Kind.of(a) == Kind.LIST ? Fields.ITEM : child.getName(), child, TypeUnion::of)
                        == null) {
                    return null;
                }
            }
        }
        // An extension type holds only for its own storage type.
        boolean retyped = Extensions.name(a) != null && !type.equals(a.getType());
        FieldType united =
                new FieldType(a.isNullable() || b.isNullable(), type, null, retyped ? null : a.getMetadata());
        return new Field(a.getName(), united, List.copyOf(children.values()));
    }

    private static @Nullable ArrowType wider(Field a, Field b) {
        Kind left = Kind.of(a);
        Kind right = Kind.of(b);
        if (left == Kind.INTEGER && right == Kind.INTEGER) {
            return Fields.BIGINT;
        } else if (left.isNumber() && right.isNumber()) {
            return left == Kind.FLOAT || right == Kind.FLOAT
                    ? Fields.DOUBLE
                    : new ArrowType.Decimal(Fields.DECIMAL_DIGITS_MAX, Math.max(scale(a), scale(b)), 128);
        } else if (a.getType() instanceof ArrowType.Timestamp one && b.getType() instanceof ArrowType.Timestamp other) {
            String zone = one.getTimezone() != null ? one.getTimezone() : other.getTimezone();
            return new ArrowType.Timestamp(ObjectUtils.max(one.getUnit(), other.getUnit()), zone);
        } else if (left.hasDate() && right.hasDate()) {
            return (left == Kind.TIMESTAMP ? a : b).getType();
        }
        return left != right ? null : left == Kind.LIST ? ArrowType.List.INSTANCE : a.getType();
    }

    private static int scale(Field field) {
        return field.getType() instanceof ArrowType.Decimal decimal ? decimal.getScale() : 0;
    }
}
