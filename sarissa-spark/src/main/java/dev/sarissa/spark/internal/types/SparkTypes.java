package dev.sarissa.spark.internal.types;

import dev.sarissa.InvalidInputException;
import dev.sarissa.spark.internal.session.Settings;
import dev.sarissa.types.ColumnTypes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The Spark types in which Arrow columns are read. Each holds every value exactly. */
public final class SparkTypes {
    /** Field metadata for a Spark type that Arrow's does not imply: {@link #MAP}, or a scalar type's SQL. */
    static final String DECLARED = "spark.type";

    /** Marks a list of keys and values as a map. Only stored tables have it: a new map column is Arrow's own. */
    static final String MAP = "map";

    static final String COMMENT = "comment";

    /** Spark field metadata that makes an array a fixed-size list. */
    public static final String VECTOR_SIZE = "sarissa.vector_size";

    private static final int UINT64_DIGITS = 20;

    private SparkTypes() {}

    /** The column as Spark's, or nothing if Spark cannot hold its values. */
    public static Optional<StructField> field(Field field) {
        MetadataBuilder metadata = new MetadataBuilder();
        if (field.getType() instanceof ArrowType.FixedSizeList list) {
            metadata.putLong(VECTOR_SIZE, list.getListSize());
        }
        String comment = field.getMetadata().get(COMMENT);
        if (comment != null) {
            metadata.putString(COMMENT, comment);
        }
        return Optional.ofNullable(type(field))
                .map(type -> new StructField(field.getName(), type, field.isNullable(), metadata.build()));
    }

    /** The types of columns that Spark must be able to hold. */
    public static DataType[] requireAll(List<Field> fields) {
        return fields.stream().map(field -> require(field).dataType()).toArray(DataType[]::new);
    }

    public static StructType require(Schema schema) {
        return new StructType(
                schema.getFields().stream().map(SparkTypes::require).toArray(StructField[]::new));
    }

    public static StructField require(Field field) {
        return field(field)
                .orElseThrow(() -> new InvalidInputException(
                        "Spark has no type that holds the column '%s', which is %s. Store it as another type, or set %s to true to hide such columns."
                                .formatted(
                                        field.getName(),
                                        ColumnTypes.describe(field),
                                        Settings.PREFIX + Settings.SKIP_UNSUPPORTED)));
    }

    private static @Nullable DataType type(Field field) {
        String declared = field.getMetadata().get(DECLARED);
        return switch (field.getType().getTypeID()) {
            case Struct -> struct(field);
            case List, LargeList, FixedSizeList -> list(field.getChildren().get(0), MAP.equals(declared));
            case Map -> list(field.getChildren().get(0), true);
            default -> {
                DataType type = declared == null ? null : DataType.fromDDL(declared);
                yield type != null && field.getType().equals(ArrowTypes.scalar(type)) ? type : scalar(field.getType());
            }
        };
    }

    private static @Nullable StructType struct(Field struct) {
        StructField[] fields = struct.getChildren().stream()
                .flatMap(child -> field(child).stream())
                .toArray(StructField[]::new);
        return fields.length == struct.getChildren().size() ? new StructType(fields) : null;
    }

    private static @Nullable DataType list(Field item, boolean isMap) {
        DataType type = type(item);
        if (isMap && type instanceof StructType entry && entry.size() == 2) {
            StructField value = entry.apply(1);
            return new MapType(entry.apply(0).dataType(), value.dataType(), value.nullable());
        }
        return type == null ? null : new ArrayType(type, item.isNullable());
    }

    static @Nullable DataType scalar(ArrowType type) {
        if (type instanceof ArrowType.Int integer) {
            return switch (integer.getBitWidth() * (integer.getIsSigned() ? 1 : 2)) {
                case Byte.SIZE -> DataTypes.ByteType;
                case Short.SIZE -> DataTypes.ShortType;
                case Integer.SIZE -> DataTypes.IntegerType;
                case Long.SIZE -> DataTypes.LongType;
                default -> new DecimalType(UINT64_DIGITS, 0);
            };
        } else if (type instanceof ArrowType.FloatingPoint real) {
            return real.getPrecision() == FloatingPointPrecision.DOUBLE ? DataTypes.DoubleType : DataTypes.FloatType;
        } else if (type instanceof ArrowType.Decimal decimal) {
            return decimal.getPrecision() <= DecimalType.MAX_PRECISION() && decimal.getScale() >= 0
                    ? new DecimalType(decimal.getPrecision(), decimal.getScale())
                    : null;
        } else if (type instanceof ArrowType.Timestamp stamp && stamp.getUnit() != TimeUnit.NANOSECOND) {
            return stamp.getTimezone() == null ? DataTypes.TimestampNTZType : DataTypes.TimestampType;
        } else if (type instanceof ArrowType.Duration duration && duration.getUnit() != TimeUnit.NANOSECOND) {
            return DataTypes.createDayTimeIntervalType();
        }
        return switch (type.getTypeID()) {
            case Null -> DataTypes.NullType;
            case Bool -> DataTypes.BooleanType;
            case Date -> DataTypes.DateType;
            case Utf8, LargeUtf8 -> DataTypes.StringType;
            case Binary, LargeBinary, FixedSizeBinary -> DataTypes.BinaryType;
            default -> null;
        };
    }
}
