package dev.sarissa.sql.value;

import dev.sarissa.InvalidInputException;
import dev.sarissa.types.ColumnTypes;
import dev.sarissa.types.Extensions;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** SQL names for Arrow types, spelled as in DuckDB where it has the type. Loads no native library. */
public final class SqlTypes {
    private static final Map<String, ArrowType> BY_NAME = new LinkedHashMap<>();
    private static final Pattern TOKEN = Pattern.compile("\\s*(\"(?:[^\"]|\"\")++\"|[\\p{L}\\p{N}_]+|\\S)");

    static {
        define(ArrowType.Bool.INSTANCE, "BOOLEAN", "BOOL");
        define(new ArrowType.Int(8, true), "TINYINT");
        define(new ArrowType.Int(16, true), "SMALLINT", "INT16");
        define(new ArrowType.Int(32, true), "INTEGER", "INT", "INT32");
        define(Fields.BIGINT, "BIGINT", "INT64", "LONG");
        define(new ArrowType.Int(8, false), "UTINYINT", "UINT8");
        define(new ArrowType.Int(16, false), "USMALLINT", "UINT16");
        define(new ArrowType.Int(32, false), "UINTEGER", "UINT32");
        define(new ArrowType.Int(64, false), "UBIGINT", "UINT64");
        define(new ArrowType.FloatingPoint(FloatingPointPrecision.HALF), "FLOAT16");
        define(Fields.FLOAT, "FLOAT", "REAL", "FLOAT4", "FLOAT32");
        define(Fields.DOUBLE, "DOUBLE", "DOUBLE PRECISION", "FLOAT8", "FLOAT64");
        define(ArrowType.Utf8.INSTANCE, "VARCHAR", "TEXT", "STRING");
        define(ArrowType.LargeUtf8.INSTANCE, "LARGE_VARCHAR");
        define(ArrowType.Binary.INSTANCE, "BLOB", "BINARY", "VARBINARY", "BYTEA");
        define(ArrowType.LargeBinary.INSTANCE, "LARGE_BLOB");
        define(Fields.DATE, "DATE");
        define(new ArrowType.Date(DateUnit.MILLISECOND), "DATE_MS");
        for (TimeUnit unit : TimeUnit.values()) {
            int bits = unit == TimeUnit.SECOND || unit == TimeUnit.MILLISECOND ? 32 : 64;
            define(new ArrowType.Time(unit, bits), "TIME" + suffix(unit));
            define(new ArrowType.Timestamp(unit, null), "TIMESTAMP" + suffix(unit));
            define(new ArrowType.Timestamp(unit, Fields.UTC), "TIMESTAMPTZ" + suffix(unit));
            define(new ArrowType.Duration(unit), "DURATION" + suffix(unit));
        }
        define(new ArrowType.Timestamp(TimeUnit.MICROSECOND, null), "DATETIME", "TIMESTAMP WITHOUT TIME ZONE");
        define(new ArrowType.Timestamp(TimeUnit.MICROSECOND, Fields.UTC), "TIMESTAMP WITH TIME ZONE");
    }

    private final String text;
    private final Deque<String> tokens = new ArrayDeque<>();

    private SqlTypes(String text) {
        this.text = text;
        TOKEN.matcher(text).results().forEach(token -> tokens.add(token.group(1)));
    }

    private static void define(ArrowType type, String... names) {
        for (String name : names) {
            BY_NAME.put(name, type);
        }
    }

    private static String suffix(TimeUnit unit) {
        return unit == TimeUnit.MICROSECOND ? "" : "_" + ColumnTypes.unit(unit).toUpperCase(Locale.ROOT);
    }

    /** Returns a nullable field of the type that {@code type} names. */
    public static Field parse(String name, String type) {
        SqlTypes parser = new SqlTypes(type);
        Field field = parser.field(name);
        parser.require(parser.tokens.isEmpty());
        return field;
    }

    /** The SQL name of a field's type. */
    public static String name(Field field) {
        ArrowType type = field.getType();
        List<Field> children = field.getChildren();
        if (Kind.of(field) == Kind.UUID) {
            return "UUID";
        } else if (Kind.of(field) == Kind.MAP) {
            return children.get(0).getChildren().stream()
                    .map(SqlTypes::name)
                    .collect(Collectors.joining(", ", "MAP(", ")"));
        } else if (type instanceof ArrowType.Decimal decimal) {
            return "DECIMAL(%d,%d)".formatted(decimal.getPrecision(), decimal.getScale());
        } else if (type instanceof ArrowType.Timestamp timestamp && timestamp.getTimezone() != null) {
            return "TIMESTAMPTZ" + suffix(timestamp.getUnit());
        } else if (type instanceof ArrowType.FixedSizeBinary binary) {
            return "BLOB(%d)".formatted(binary.getByteWidth());
        } else if (type instanceof ArrowType.FixedSizeList list) {
            return "%s[%d]".formatted(name(children.get(0)), list.getListSize());
        } else if (Kind.of(field) == Kind.LIST) {
            return name(children.get(0)) + "[]";
        } else if (Kind.of(field) == Kind.STRUCT) {
            return children.stream()
                    .map(child -> (child.getName().matches("\\w+") ? child.getName() : identifier(child.getName()))
                            + " " + name(child))
                    .collect(Collectors.joining(", ", "STRUCT(", ")"));
        }
        return BY_NAME.entrySet().stream()
                .filter(entry -> entry.getValue().equals(type))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(type.getTypeID().name().toUpperCase(Locale.ROOT));
    }

    /** A name in double quotes. */
    public static String identifier(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /** The name that an identifier, quoted or not, stands for. */
    public static String unquoted(String identifier) {
        return identifier.length() > 1 && identifier.startsWith("\"") && identifier.endsWith("\"")
                ? identifier.substring(1, identifier.length() - 1).replace("\"\"", "\"")
                : identifier;
    }

    private Field field(String name) {
        Field field = element();
        while (take("[")) {
            ArrowType list =
                    "]".equals(tokens.peek()) ? ArrowType.List.INSTANCE : new ArrowType.FixedSizeList(number(1));
            require(take("]"));
            field = Fields.of(Fields.ITEM, list, List.of(field));
        }
        return Fields.named(name, field);
    }

    private Field element() {
        List<String> words = new ArrayList<>();
        while (!tokens.isEmpty() && Character.isLetter(tokens.element().charAt(0))) {
            words.add(tokens.remove().toUpperCase(Locale.ROOT));
        }
        String name = String.join(" ", words);
        if (name.equals("UUID")) {
            return new Field(
                    Fields.ITEM,
                    new FieldType(true, Extensions.UUID_STORAGE, null, Extensions.metadata(Extensions.UUID)),
                    List.of());
        } else if (name.equals("MAP")) {
            return map();
        }
        List<Field> children = new ArrayList<>();
        ArrowType type = BY_NAME.get(name);
        if (take("(")) {
            type = switch (name) {
                case "DECIMAL", "NUMERIC" -> decimal();
                case "BLOB", "BINARY" -> new ArrowType.FixedSizeBinary(number(1));
                case "VARCHAR", "CHAR" -> {
                    // As in DuckDB, a length limits nothing.
                    number(1);
                    yield ArrowType.Utf8.INSTANCE;
                }
                case "STRUCT" -> {
                    do {
                        require(!tokens.isEmpty());
                        children.add(field(unquoted(tokens.remove())));
                    } while (take(","));
                    yield ArrowType.Struct.INSTANCE;
                }
                default -> throw unknown();
            };
            require(take(")"));
        }
        if (type == null) {
            throw unknown();
        }
        return Fields.of(Fields.ITEM, type, children);
    }

    private Field map() {
        require(take("("));
        Field key = field(Fields.KEY);
        require(take(","));
        Field value = field(Fields.VALUE);
        require(take(")"));
        return Fields.map(Fields.ITEM, key, value);
    }

    private ArrowType decimal() {
        int precision = number(1);
        int scale = take(",") ? number(0) : 0;
        require(scale <= precision && precision <= 2 * Fields.DECIMAL_DIGITS_MAX);
        return new ArrowType.Decimal(precision, scale, precision <= Fields.DECIMAL_DIGITS_MAX ? 128 : 256);
    }

    private int number(int min) {
        require(!tokens.isEmpty() && tokens.element().matches("[0-9]{1,9}"));
        int number = Integer.parseInt(tokens.remove());
        require(number >= min);
        return number;
    }

    private boolean take(String token) {
        return token.equals(tokens.peek()) && tokens.poll() != null;
    }

    private void require(boolean wellFormed) {
        if (!wellFormed) {
            throw unknown();
        }
    }

    private InvalidInputException unknown() {
        return new InvalidInputException(
                Texts.quote(text) + " is not a column type. Use one such as BOOLEAN, INTEGER, BIGINT, DOUBLE, "
                        + "DECIMAL(18,2), VARCHAR, BLOB, DATE, TIMESTAMP, TIMESTAMPTZ, VARCHAR[], FLOAT[768], MAP(VARCHAR, INTEGER) or STRUCT(a INTEGER).");
    }
}
