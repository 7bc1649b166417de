package dev.sarissa.internal.interchange;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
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
    static final String EXTENSION_METADATA_KEY = "ARROW:extension:metadata";
    static final List<String> EXTENSION_KEYS = List.of(EXTENSION_KEY, EXTENSION_METADATA_KEY);
    static final String BLOB_V2_EXTENSION = "lance.blob.v2";
    static final String BLOB_KEY = "lance-encoding:blob";
    static final List<String> PACKED_KEYS = List.of("lance-encoding:packed", "packed");
    static final String STRUCT = "struct";

    /** The type whose values are JSONB in a file, and text to whoever reads them. */
    static final String JSON = "json";

    static final String JSON_TEXT_EXTENSION = "arrow.json";
    static final String JSONB_EXTENSION = "lance.json";
    static final Map<String, String> JSONB_METADATA =
            Map.of(EXTENSION_KEY, JSONB_EXTENSION, EXTENSION_METADATA_KEY, "");

    /** A time zone such as +05:30, within the name of a type. */
    static final Pattern ZONE_OFFSET = Pattern.compile("[+-]\\d\\d:\\d\\d");

    private static final String ENCODING_PREFIX = "lance-encoding:";
    private static final String BFLOAT16 = "lance.bfloat16";
    private static final String ITEM = "item";
    private static final String NO_ZONE = "-";

    private static final Map<String, TimeUnit> UNITS =
            Stream.of(TimeUnit.values()).collect(Collectors.toMap(LanceTypes::name, unit -> unit));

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
        names.put(ArrowType.Struct.INSTANCE, STRUCT);
        names.put(new ArrowType.Map(false), "map");
        names.put(ArrowType.List.INSTANCE, "list");
        names.put(ArrowType.LargeList.INSTANCE, "large_list");
        return names;
    }

    /**
     * A field as a table has it, or nothing if a table has no such type. A dictionary becomes its values, a blob its
     * bytes, and JSON its text. Metadata that chooses an encoding is dropped, as a table's own files do not obey it.
     */
    static Optional<Field> toArrow(FieldTree tree) {
        LanceField field = tree.field();
        Map<String, String> metadata = new TreeMap<>(field.metadata());
        metadata.keySet().removeIf(key -> key.startsWith(ENCODING_PREFIX));
        if (tree.isBlobV2()) {
            metadata.keySet().removeAll(EXTENSION_KEYS);
            FieldType bytes = new FieldType(field.nullable(), ArrowType.LargeBinary.INSTANCE, null, metadata);
            return Optional.of(new Field(field.name(), bytes, List.of()));
        } else if (tree.isPacked()) {
            metadata.keySet().removeAll(PACKED_KEYS);
        } else if (field.type().equals(JSON)) {
            metadata.putAll(Map.of(EXTENSION_KEY, JSON_TEXT_EXTENSION, EXTENSION_METADATA_KEY, ""));
        }
        List<Field> children = tree.children().stream()
                .flatMap(child -> toArrow(child).stream())
                .toList();
        if (children.size() < tree.children().size() || field.type().length() > NAME_CHARS_MAX) {
            return Optional.empty();
        }
        return named(field.type(), children)
                .map(shape -> new Field(
                        field.name(),
                        new FieldType(field.nullable(), shape.getType(), null, metadata),
                        shape.getChildren()));
    }

    /** The item of a list of a named type. Of a vector's own items, Lance records nothing but their type. */
    private static Optional<Field> named(String name, List<Field> children) {
        Matcher list = FIXED_LIST.matcher(name);
        Matcher dictionary = DICTIONARY.matcher(name);
        if (list.matches()) {
            FieldType type = FieldType.nullable(new ArrowType.FixedSizeList(Integer.parseInt(list.group(2))));
            return children.isEmpty()
                    ? named(list.group(1), children).map(item -> new Field(ITEM, type, List.of(item)))
                    : Optional.of(new Field(ITEM, type, children));
        } else if (dictionary.matches()) {
            return named(dictionary.group(1), children);
        } else if (name.equals(BFLOAT16)) {
            Map<String, String> extension = Map.of(EXTENSION_KEY, BFLOAT16, EXTENSION_METADATA_KEY, "");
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

    /** Lance's name for a type that a data file holds. */
    static String name(ArrowType type, List<FieldTree> children) {
        if (type instanceof ArrowType.FixedSizeList list) {
            LanceField item = children.get(0).field();
            boolean isBfloat16 =
                    item.extension().equals(BFLOAT16) && item.type().equals("fixed_size_binary:2");
            return "fixed_size_list:" + (isBfloat16 ? BFLOAT16 : item.type()) + ":" + list.getListSize();
        } else if (type instanceof ArrowType.FixedSizeBinary binary) {
            return "fixed_size_binary:" + binary.getByteWidth();
        } else if (type instanceof ArrowType.Decimal decimal) {
            return "decimal:" + decimal.getBitWidth() + ":" + decimal.getPrecision() + ":" + decimal.getScale();
        } else if (type instanceof ArrowType.Timestamp stamp) {
            return "timestamp:" + name(stamp.getUnit()) + ":"
                    + Objects.requireNonNullElse(stamp.getTimezone(), NO_ZONE);
        }
        String name = requireNonNull(NAMES.get(type));
        boolean ofStructs = name.endsWith("list") && children.get(0).isStruct();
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
