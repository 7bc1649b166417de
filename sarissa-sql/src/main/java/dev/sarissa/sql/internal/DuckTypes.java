package dev.sarissa.sql.internal;

import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.Kind;
import dev.sarissa.sql.value.ValueSetter;
import dev.sarissa.types.ColumnTypes;
import dev.sarissa.types.PlainTypes;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** Bridges the differences between a table's Arrow types and those that DuckDB takes and gives. */
public final class DuckTypes {
    /** Expressions run in UTC, so that a result does not depend on the machine. */
    public static final ValueSetter WRITER = new ValueSetter('.', null, ZoneOffset.UTC, false);

    private DuckTypes() {}

    /** The type in which a column is handed to DuckDB, which has no half floats, 256-bit decimals or negative scales. */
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
                int digits = decimal.getPrecision() - Math.min(0, decimal.getScale());
                type = digits <= Fields.DECIMAL_DIGITS_MAX
                        ? new ArrowType.Decimal(digits, Math.max(0, decimal.getScale()), 128)
                        : ArrowType.Utf8.INSTANCE;
            }
            return Kind.of(part) == Kind.MAP
                    ? Fields.mapLike(part)
                    : Fields.of(part.getName(), type, part.getChildren());
        });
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
