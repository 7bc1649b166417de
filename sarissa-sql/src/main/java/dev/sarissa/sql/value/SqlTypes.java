package dev.sarissa.sql.value;

import static java.lang.Integer.parseInt;

import dev.sarissa.InvalidInputException;
import dev.sarissa.types.ColumnTypes;
import dev.sarissa.types.Extensions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Scanner;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** SQL names for Arrow types, spelled as in DuckDB where it has the type. Loads no native library. */
public final class SqlTypes {
    private static final Map<String, ArrowType> BY_NAME = new HashMap<>();
    private static final Map<ArrowType, String> NAMES = new HashMap<>();
    private static final String SIZE = "0*[1-9]\\d{0,8}";
    private static final String MEMBER = "\"(?:[^\"]|\"\")++\"|[\\p{L}\\p{N}_]+|\\S";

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

    private SqlTypes() {}

    private static void define(ArrowType type, String... names) {
        for (String name : names) {
            BY_NAME.put(name, type);
            NAMES.putIfAbsent(type, name);
        }
    }

    private static String suffix(TimeUnit unit) {
        return unit == TimeUnit.MICROSECOND ? "" : "_" + ColumnTypes.unit(unit).toUpperCase(Locale.ROOT);
    }

    /** Returns a nullable field of the type that {@code type} names. */
    public static Field parse(String name, String type) {
        try (Scanner text = new Scanner(type)) {
            Field field = field(name, text);
            next(text, "\\z");
            return field;
        } catch (NoSuchElementException malformed) {
            throw new InvalidInputException(
                    Texts.quote(type) + " is not a column type. Use one such as BOOLEAN, INTEGER, BIGINT, DOUBLE, "
                            + "DECIMAL(18,2), VARCHAR, BLOB, DATE, TIMESTAMP, TIMESTAMPTZ, VARCHAR[], FLOAT[768], MAP(VARCHAR, INTEGER) or STRUCT(a INTEGER).");
        }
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
        return NAMES.getOrDefault(type, type.getTypeID().name().toUpperCase(Locale.ROOT));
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

    /** Takes a token, and throws NoSuchElementException if another comes next. */
    private static String next(Scanner text, String regex) {
        return text.skip("\\s*+(" + regex + ")").match().group(1);
    }

    private static Field field(String name, Scanner text) {
        String word = next(text, "[\\w\\s]+").strip().replaceAll("\\s+", " ").toUpperCase(Locale.ROOT);
        Field field;
        if (!next(text, "\\(?").isEmpty()) {
            field = withArguments(word, text);
            next(text, "\\)");
        } else if (word.equals("UUID")) {
            FieldType uuid = new FieldType(true, Extensions.UUID_STORAGE, null, Extensions.metadata(Extensions.UUID));
            field = new Field(Fields.ITEM, uuid, List.of());
        } else {
            field = Field.nullable(
                    Fields.ITEM, Optional.ofNullable(BY_NAME.get(word)).orElseThrow());
        }
        while (!next(text, "\\[?").isEmpty()) {
            String size = next(text, SIZE + "|");
            next(text, "]");
            ArrowType list = size.isEmpty() ? ArrowType.List.INSTANCE : new ArrowType.FixedSizeList(parseInt(size));
            field = Fields.of(Fields.ITEM, list, List.of(field));
        }
        return Fields.named(name, field);
    }

    private static Field withArguments(String word, Scanner text) {
        if (word.equals("MAP")) {
            Field key = field(Fields.KEY, text);
            next(text, ",");
            return Fields.map(Fields.ITEM, key, field(Fields.VALUE, text));
        } else if (word.equals("STRUCT")) {
            List<Field> members = new ArrayList<>();
            do {
                members.add(field(unquoted(next(text, MEMBER)), text));
            } while (!next(text, ",?").isEmpty());
            return Fields.of(Fields.ITEM, ArrowType.Struct.INSTANCE, members);
        }
        int size = parseInt(next(text, SIZE));
        ArrowType type = switch (word) {
            case "DECIMAL", "NUMERIC" -> {
                int scale = next(text, ",?").isEmpty() ? 0 : parseInt(next(text, "\\d{1,9}"));
                if (scale > size || size > 2 * Fields.DECIMAL_DIGITS_MAX) {
                    throw new NoSuchElementException();
                }
                yield new ArrowType.Decimal(size, scale, size <= Fields.DECIMAL_DIGITS_MAX ? 128 : 256);
            }
            case "BLOB", "BINARY" -> new ArrowType.FixedSizeBinary(size);
            // As in DuckDB, a length limits nothing.
            case "VARCHAR", "CHAR" -> ArrowType.Utf8.INSTANCE;
            default -> throw new NoSuchElementException();
        };
        return Field.nullable(Fields.ITEM, type);
    }
}
