package dev.sarissa.internal.file.lance.decode;

import static java.util.Objects.requireNonNull;

import dev.sarissa.types.ColumnTypes;
import dev.sarissa.types.Extensions;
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
public final class TypeNames {
    public static final String STRUCT = "struct";
    public static final String JSON = "json";
    public static final String BFLOAT16 = "lance.bfloat16";

    private static final String ITEM = "item";
    private static final String NO_ZONE = "-";

    private static final Map<String, TimeUnit> UNITS =
            Stream.of(TimeUnit.values()).collect(Collectors.toMap(ColumnTypes::unit, unit -> unit));

    private static final Pattern FIXED_LIST = Pattern.compile("fixed_size_list:(.+):(\\d{1,9})");
    private static final Pattern FIXED_BINARY = Pattern.compile("fixed_size_binary:(\\d{1,9})");
    private static final Pattern DECIMAL = Pattern.compile("decimal:(128|256):(\\d{1,3}):(-?\\d{1,3})");
    private static final Pattern DICTIONARY = Pattern.compile("dict:(.+):u?int\\d{1,2}:(?:true|false)");
    private static final Pattern TIMESTAMP = Pattern.compile("timestamp:(s|ms|us|ns)(?::(.+))?");

    /** A vector names the type of its items inside its own, so a longer name could be nested without end. */
    private static final int NAME_CHARS_MAX = 1024;

    private static final Map<ArrowType, String> NAMES = names();
    private static final Map<String, ArrowType> TYPES =
            NAMES.entrySet().stream().collect(Collectors.toMap(Map.Entry::getValue, Map.Entry::getKey));

    private TypeNames() {}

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
            names.put(new ArrowType.Time(unit, bits), "time" + bits + ":" + ColumnTypes.unit(unit));
            names.put(new ArrowType.Duration(unit), "duration:" + ColumnTypes.unit(unit));
        }
        names.put(ArrowType.Struct.INSTANCE, STRUCT);
        names.put(new ArrowType.Map(false), "map");
        names.put(ArrowType.List.INSTANCE, "list");
        names.put(ArrowType.LargeList.INSTANCE, "large_list");
        return names;
    }

    /** The item of a list of a named type. Of a vector's own items, Lance records nothing but their type. */
    public static Optional<Field> parse(String name, List<Field> children) {
        if (name.length() > NAME_CHARS_MAX) {
            return Optional.empty();
        }
        Matcher list = FIXED_LIST.matcher(name);
        Matcher dictionary = DICTIONARY.matcher(name);
        if (list.matches()) {
            FieldType type = FieldType.nullable(new ArrowType.FixedSizeList(Integer.parseInt(list.group(2))));
            return children.isEmpty()
                    ? parse(list.group(1), children).map(item -> new Field(ITEM, type, List.of(item)))
                    : Optional.of(new Field(ITEM, type, children));
        } else if (dictionary.matches()) {
            return parse(dictionary.group(1), children);
        } else if (name.equals(BFLOAT16)) {
            Map<String, String> extension = Extensions.metadata(BFLOAT16);
            FieldType type = new FieldType(true, new ArrowType.FixedSizeBinary(Short.BYTES), null, extension);
            return Optional.of(new Field(ITEM, type, List.of()));
        }
        return type(name).map(type -> new Field(ITEM, FieldType.nullable(type), children));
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
                name.equals(JSON) ? ArrowType.Utf8.INSTANCE : TYPES.get(name.replace("list.struct", "list")));
    }

    /** Lance's name for a type other than a fixed-size list, whose name holds that of its items. */
    public static String name(ArrowType type) {
        if (type instanceof ArrowType.FixedSizeBinary binary) {
            return "fixed_size_binary:" + binary.getByteWidth();
        } else if (type instanceof ArrowType.Decimal decimal) {
            return "decimal:" + decimal.getBitWidth() + ":" + decimal.getPrecision() + ":" + decimal.getScale();
        } else if (type instanceof ArrowType.Timestamp stamp) {
            return "timestamp:" + ColumnTypes.unit(stamp.getUnit()) + ":"
                    + Objects.requireNonNullElse(stamp.getTimezone(), NO_ZONE);
        }
        return requireNonNull(NAMES.get(type));
    }

    /** Whether the values of a leaf whose type has this name can be read as those of a field. */
    static boolean holds(String name, Field leaf) {
        return name.equals(NAMES.get(leaf.getType()))
                || (name.equals(JSON) && leaf.getType() instanceof ArrowType.LargeBinary)
                || parse(name, List.of())
                        .filter(stored -> isAlike(stored, leaf))
                        .isPresent();
    }

    /** A time zone is the table's to say, and the size of offsets is not stored. */
    private static boolean isAlike(Field stored, Field field) {
        ArrowType one = stored.getType();
        ArrowType other = field.getType();
        boolean same = (one instanceof ArrowType.Timestamp stamp && other instanceof ArrowType.Timestamp wanted)
                ? stamp.getUnit() == wanted.getUnit()
                : one.equals(other) || (one instanceof ArrowType.Utf8 && other instanceof ArrowType.LargeUtf8);
        return same
                && (field.getChildren().isEmpty()
                        || isAlike(
                                stored.getChildren().get(0), field.getChildren().get(0)));
    }
}
