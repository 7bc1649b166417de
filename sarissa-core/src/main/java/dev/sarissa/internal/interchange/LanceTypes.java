package dev.sarissa.internal.interchange;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.lance.PhysicalColumns;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** Translates between Arrow's types and the names that Lance records for them. */
final class LanceTypes {
    static final String EXTENSION_KEY = "ARROW:extension:name";
    static final String JSON = "json";

    private static final String JSON_EXTENSION = "lance.json";
    private static final String BFLOAT16 = "lance.bfloat16";
    private static final String NO_ZONE = "-";

    private static final Map<String, TimeUnit> UNITS =
            Stream.of(TimeUnit.values()).collect(Collectors.toMap(LanceTypes::name, unit -> unit));

    private static final Pattern FIXED_LIST = Pattern.compile("fixed_size_list:(.+):(\\d{1,9})");
    private static final Pattern FIXED_BINARY = Pattern.compile("fixed_size_binary:(\\d{1,9})");
    private static final Pattern DECIMAL = Pattern.compile("decimal:(128|256):(\\d{1,3}):(-?\\d{1,3})");

    /** Lance 7 aborts on a zone with a colon, so such a type has no translation. */
    private static final Pattern TIMESTAMP = Pattern.compile("timestamp:(s|ms|us|ns)(?::([^:]+))?");

    private static final Map<ArrowType, String> NAMES = names();
    private static final Map<String, ArrowType> TYPES =
            NAMES.entrySet().stream().collect(Collectors.toMap(Map.Entry::getValue, Map.Entry::getKey));

    private LanceTypes() {}

    private static Map<ArrowType, String> names() {
        Map<ArrowType, String> names = new HashMap<>();
        names.put(ArrowType.Null.INSTANCE, "null");
        names.put(ArrowType.Bool.INSTANCE, "bool");
        for (int bits = Byte.SIZE; bits <= Long.SIZE; bits *= 2) {
            names.put(new ArrowType.Int(bits, true), "int" + bits);
            names.put(new ArrowType.Int(bits, false), "uint" + bits);
        }
        names.put(new ArrowType.FloatingPoint(FloatingPointPrecision.HALF), "halffloat");
        names.put(new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE), "float");
        names.put(new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE), "double");
        names.put(ArrowType.Utf8.INSTANCE, "string");
        names.put(ArrowType.LargeUtf8.INSTANCE, "large_string");
        names.put(ArrowType.Binary.INSTANCE, "binary");
        names.put(ArrowType.LargeBinary.INSTANCE, "large_binary");
        names.put(new ArrowType.Date(DateUnit.DAY), "date32:day");
        names.put(new ArrowType.Date(DateUnit.MILLISECOND), "date64:ms");
        for (TimeUnit unit : TimeUnit.values()) {
            int bits = unit == TimeUnit.SECOND || unit == TimeUnit.MILLISECOND ? Integer.SIZE : Long.SIZE;
            names.put(new ArrowType.Time(unit, bits), "time" + bits + ":" + name(unit));
            names.put(new ArrowType.Duration(unit), "duration:" + name(unit));
        }
        names.put(ArrowType.Struct.INSTANCE, "struct");
        names.put(ArrowType.List.INSTANCE, "list");
        names.put(ArrowType.LargeList.INSTANCE, "large_list");
        return names;
    }

    /** The Arrow form of a field, or nothing if its type has none that a table can hold. */
    static Optional<Field> toArrow(LanceField field, List<Field> children) {
        Matcher list = FIXED_LIST.matcher(field.type());
        if (list.matches()) {
            ArrowType type = new ArrowType.FixedSizeList(Integer.parseInt(list.group(2)));
            return item(list.group(1)).map(item -> field(field, type, List.of(item)));
        }
        return type(field.type()).map(type -> field(field, type, children));
    }

    private static Field field(LanceField field, ArrowType type, List<Field> children) {
        return new Field(field.name(), new FieldType(field.nullable(), type, null, field.metadata()), children);
    }

    /** Lance records nothing of the items of a fixed-size list but their type. */
    private static Optional<Field> item(String name) {
        if (name.equals(BFLOAT16)) {
            Map<String, String> extension = Map.of(EXTENSION_KEY, BFLOAT16, "ARROW:extension:metadata", "");
            FieldType type = new FieldType(true, new ArrowType.FixedSizeBinary(Short.BYTES), null, extension);
            return Optional.of(new Field("item", type, List.of()));
        }
        return type(name).map(type -> Field.nullable("item", type));
    }

    private static Optional<ArrowType> type(String name) {
        Matcher binary = FIXED_BINARY.matcher(name);
        Matcher decimal = DECIMAL.matcher(name);
        Matcher stamp = TIMESTAMP.matcher(name);
        if (binary.matches()) {
            return Optional.of(new ArrowType.FixedSizeBinary(Integer.parseInt(binary.group(1))));
        } else if (decimal.matches()) {
            return Optional.of(new ArrowType.Decimal(
                    Integer.parseInt(decimal.group(2)),
                    Integer.parseInt(decimal.group(3)),
                    Integer.parseInt(decimal.group(1))));
        } else if (stamp.matches()) {
            TimeUnit unit = requireNonNull(UNITS.get(stamp.group(1)));
            return Optional.of(new ArrowType.Timestamp(unit, NO_ZONE.equals(stamp.group(2)) ? null : stamp.group(2)));
        }
        return Optional.ofNullable(
                name.equals(JSON) ? ArrowType.LargeBinary.INSTANCE : TYPES.get(name.replace("list.struct", "list")));
    }

    /** Lance's name for the type of a storable field. A time zone is named as data files store it. */
    static String name(Field field) {
        ArrowType type = PhysicalColumns.storedType(field.getType());
        String extension = field.getMetadata().getOrDefault(EXTENSION_KEY, "");
        if (type instanceof ArrowType.FixedSizeList list) {
            Field item = field.getChildren().get(0);
            boolean isBfloat16 = BFLOAT16.equals(item.getMetadata().get(EXTENSION_KEY))
                    && item.getType().equals(new ArrowType.FixedSizeBinary(Short.BYTES));
            return "fixed_size_list:" + (isBfloat16 ? BFLOAT16 : name(item)) + ":" + list.getListSize();
        } else if (type instanceof ArrowType.FixedSizeBinary binary) {
            return "fixed_size_binary:" + binary.getByteWidth();
        } else if (type instanceof ArrowType.Decimal decimal) {
            return "decimal:" + decimal.getBitWidth() + ":" + decimal.getPrecision() + ":" + decimal.getScale();
        } else if (type instanceof ArrowType.Timestamp stamp) {
            return "timestamp:" + name(stamp.getUnit()) + ":"
                    + Objects.requireNonNullElse(stamp.getTimezone(), NO_ZONE);
        } else if (type instanceof ArrowType.LargeBinary && extension.equals(JSON_EXTENSION)) {
            return JSON;
        }
        String name = requireNonNull(NAMES.get(type));
        boolean ofStructs = name.endsWith("list") && field.getChildren().get(0).getType() instanceof ArrowType.Struct;
        return ofStructs ? name + ".struct" : name;
    }

    private static String name(TimeUnit unit) {
        return switch (unit) {
            case SECOND -> "s";
            case MILLISECOND -> "ms";
            case MICROSECOND -> "us";
            case NANOSECOND -> "ns";
        };
    }
}
