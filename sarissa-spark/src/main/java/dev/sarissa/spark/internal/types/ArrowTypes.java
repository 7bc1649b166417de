package dev.sarissa.spark.internal.types;

import static java.util.Objects.requireNonNull;

import dev.sarissa.InvalidInputException;
import dev.sarissa.types.ColumnTypes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VarcharType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import org.jspecify.annotations.Nullable;

/** The Arrow types in which new Spark columns are stored. */
public final class ArrowTypes {
    /** The types that have no parameters. */
    private static final Map<DataType, ArrowType> PLAIN = Map.ofEntries(
            Map.entry(DataTypes.NullType, ArrowType.Null.INSTANCE),
            Map.entry(DataTypes.BooleanType, ArrowType.Bool.INSTANCE),
            Map.entry(DataTypes.ByteType, new ArrowType.Int(Byte.SIZE, true)),
            Map.entry(DataTypes.ShortType, new ArrowType.Int(Short.SIZE, true)),
            Map.entry(DataTypes.IntegerType, new ArrowType.Int(Integer.SIZE, true)),
            Map.entry(DataTypes.LongType, new ArrowType.Int(Long.SIZE, true)),
            Map.entry(DataTypes.FloatType, new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE)),
            Map.entry(DataTypes.DoubleType, new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE)),
            Map.entry(DataTypes.BinaryType, ArrowType.Binary.INSTANCE),
            Map.entry(DataTypes.DateType, new ArrowType.Date(DateUnit.DAY)),
            Map.entry(DataTypes.TimestampType, new ArrowType.Timestamp(TimeUnit.MICROSECOND, "UTC")),
            Map.entry(DataTypes.TimestampNTZType, new ArrowType.Timestamp(TimeUnit.MICROSECOND, null)));

    private ArrowTypes() {}

    /** Refuses a column that a table cannot store. */
    public static Field field(StructField column) {
        Field field = nested(column, column.name());
        ColumnTypes.checkStorable(field);
        return field;
    }

    /** The same column as a vector of a fixed size. */
    public static StructField asVector(StructField column, int size) {
        Metadata metadata = new MetadataBuilder()
                .withMetadata(column.metadata())
                .putLong(SparkTypes.VECTOR_SIZE, size)
                .build();
        if (!(column.dataType() instanceof ArrayType)) {
            throw new InvalidInputException("The column '%s' is %s, so it cannot have a vector size. Make it an array."
                    .formatted(column.name(), column.dataType().sql()));
        }
        return new StructField(column.name(), column.dataType(), column.nullable(), metadata);
    }

    private static Field nested(StructField field, String column) {
        Map<String, String> metadata = new HashMap<>();
        if (field.getComment().isDefined()) {
            metadata.put(SparkTypes.COMMENT, field.getComment().get());
        }
        DataType type = field.dataType();
        List<StructField> children = List.of();
        ArrowType arrow;
        if (type instanceof StructType struct) {
            arrow = ArrowType.Struct.INSTANCE;
            children = List.of(struct.fields());
        } else if (type instanceof ArrayType array) {
            arrow = field.metadata().contains(SparkTypes.VECTOR_SIZE)
                    ? new ArrowType.FixedSizeList(
                            Math.toIntExact(field.metadata().getLong(SparkTypes.VECTOR_SIZE)))
                    : ArrowType.List.INSTANCE;
            children = List.of(DataTypes.createStructField("item", array.elementType(), array.containsNull()));
        } else if (type instanceof MapType map) {
            arrow = new ArrowType.Map(false);
            StructType entry = new StructType()
                    .add("key", map.keyType(), false)
                    .add("value", map.valueType(), map.valueContainsNull());
            children = List.of(DataTypes.createStructField("entries", entry, false));
        } else {
            arrow = scalar(type);
            if (arrow == null) {
                throw new InvalidInputException(
                        "Cannot store the %s in column '%s'. Cast it to a plain type, such as an array, a struct or a string."
                                .formatted(type.simpleString(), column));
            }
            if (!(type instanceof CharType || type instanceof VarcharType || type.equals(SparkTypes.scalar(arrow)))) {
                metadata.put(SparkTypes.DECLARED, type.sql());
            }
        }
        return new Field(
                field.name(),
                new FieldType(field.nullable(), arrow, null, metadata),
                children.stream().map(child -> nested(child, column)).toList());
    }

    /** The type in which Spark's values of a column go to the core, which casts them exactly to the column's own. */
    static Field carrier(Field field) {
        ArrowType type = field.getType();
        DataType spark = SparkTypes.scalar(type);
        if (type instanceof ArrowType.FixedSizeList) {
            type = ArrowType.List.INSTANCE;
        } else if (spark != null && !isCarriedAsItIs(type)) {
            type = requireNonNull(scalar(spark));
        }
        return new Field(
                field.getName(),
                new FieldType(field.isNullable(), type, null, field.getMetadata()),
                field.getChildren().stream().map(ArrowTypes::carrier).toList());
    }

    /** Half floats are rounded here, as Spark has no type in which a user could. The rest need no cast. */
    private static boolean isCarriedAsItIs(ArrowType type) {
        return switch (type.getTypeID()) {
            case FloatingPoint, LargeUtf8, LargeBinary -> true;
            default -> type instanceof ArrowType.Timestamp stamp && stamp.getUnit() == TimeUnit.MICROSECOND;
        };
    }

    static @Nullable ArrowType scalar(DataType type) {
        if (type instanceof DecimalType decimal && decimal.scale() >= 0) {
            return new ArrowType.Decimal(decimal.precision(), decimal.scale(), 128);
        } else if (type instanceof StringType) {
            return ArrowType.Utf8.INSTANCE;
        } else if (type instanceof YearMonthIntervalType) {
            return PLAIN.get(DataTypes.IntegerType);
        }
        return type instanceof DayTimeIntervalType ? new ArrowType.Duration(TimeUnit.MICROSECOND) : PLAIN.get(type);
    }
}
