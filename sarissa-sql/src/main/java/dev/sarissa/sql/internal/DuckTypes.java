package dev.sarissa.sql.internal;

import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.Kind;
import dev.sarissa.sql.value.ValueSetter;
import dev.sarissa.types.ColumnTypes;
import dev.sarissa.types.PlainTypes;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** Bridges the differences between a table's Arrow types and those that DuckDB takes and gives. */
public final class DuckTypes {
    /** Expressions run in UTC, so that a result does not depend on the machine. */
    public static final ValueSetter WRITER = new ValueSetter('.', null, ZoneOffset.UTC, false);

    private DuckTypes() {}

    /**
     * The type in which a column is handed to DuckDB, which has no half floats, 256-bit decimals, negative scales or
     * durations in nanoseconds.
     */
    public static Field input(Field field) {
        return input(field, false);
    }

    /** The same for a filter, where a UUID is no BLOB, so that it equals its text as in the core's own conditions. */
    static Field filterInput(Field field) {
        return input(field, true);
    }

    private static Field input(Field field, boolean keepsUuids) {
        return Fields.rewrite(field, part -> {
            if (keepsUuids && Kind.of(part) == Kind.UUID) {
                return ColumnTypes.nullable(part);
            }
            ArrowType type = part.getType();
            if (type instanceof ArrowType.FloatingPoint number
                    && number.getPrecision() == FloatingPointPrecision.HALF) {
                type = Fields.FLOAT;
            } else if (type instanceof ArrowType.Decimal decimal) {
                type = isText(part)
                        ? ArrowType.Utf8.INSTANCE
                        : new ArrowType.Decimal(digits(decimal), Math.max(0, decimal.getScale()), 128);
            } else if (type instanceof ArrowType.Duration length && length.getUnit() == TimeUnit.NANOSECOND) {
                type = new ArrowType.Duration(TimeUnit.MICROSECOND);
            }
            return Kind.of(part) == Kind.MAP
                    ? Fields.mapLike(part)
                    : Fields.of(part.getName(), type, part.getChildren());
        });
    }

    private static int digits(ArrowType.Decimal decimal) {
        return decimal.getPrecision() - Math.min(0, decimal.getScale());
    }

    /** Whether it is or holds a decimal that DuckDB gets as text. */
    private static boolean isText(Field field) {
        return field.getType() instanceof ArrowType.Decimal decimal
                ? digits(decimal) > Fields.DECIMAL_DIGITS_MAX
                : field.getChildren().stream().anyMatch(DuckTypes::isText);
    }

    /** Refuses to compute with a decimal's text, in which 10 comes before 9. */
    public static void checkOperands(ExpressionSyntax syntax, List<Field> columns) throws SQLException {
        for (List<String> path : syntax.operands()) {
            if (leadsToText(path, columns)) {
                throw new SQLException(
                        "'%s' has decimals of over %d digits, which SQL would take for text. Cast it first, to DOUBLE or to a narrower DECIMAL"
                                .formatted(String.join(".", path), Fields.DECIMAL_DIGITS_MAX));
            }
        }
    }

    private static boolean leadsToText(List<String> path, List<Field> fields) {
        List<String> rest = path.subList(1, path.size());
        return fields.stream()
                .filter(field -> field.getName().equalsIgnoreCase(path.get(0)))
                .anyMatch(field -> (Kind.of(field) == Kind.STRUCT && !rest.isEmpty())
                        ? leadsToText(rest, field.getChildren())
                        : isText(field));
    }

    /** Parquet has no durations, so Arrow's tools store their ticks as integers. */
    static Field withTicks(Field field) {
        return Fields.rewrite(
                field, part -> Kind.of(part) == Kind.DURATION ? Fields.retyped(part, Fields.BIGINT) : part);
    }

    /** The type in which a table keeps a column that DuckDB gave, with the item names that Arrow's tools use. */
    static Field output(Field field, DictionaryProvider dictionaries) {
        return Fields.rewrite(PlainTypes.of(field, dictionaries), part -> {
            if (Kind.of(part) == Kind.MAP) {
                return Fields.mapLike(part);
            }
            boolean list = Kind.of(part) == Kind.LIST;
            List<Field> children =
                    list ? List.of(Fields.named(Fields.ITEM, part.getChildren().get(0))) : part.getChildren();
            return new Field(part.getName(), new FieldType(part.isNullable(), narrow(part.getType()), null), children);
        });
    }

    private static ArrowType narrow(ArrowType type) {
        return switch (type.getTypeID()) {
            case LargeUtf8 -> ArrowType.Utf8.INSTANCE;
            case LargeBinary -> ArrowType.Binary.INSTANCE;
            case LargeList -> ArrowType.List.INSTANCE;
            default -> type;
        };
    }
}
