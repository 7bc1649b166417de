package dev.sarissa.types;

import dev.sarissa.InvalidInputException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.BufferLayout;
import org.apache.arrow.vector.TypeLayout;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;

/** Which Arrow types a column may have, and when two are the same. */
public final class ColumnTypes {
    static final long NANOS_PER_DAY = 86_400_000_000_000L;
    private static final int NESTING_MAX = 32;
    /** Arrow counts a fixed width in bits, in an int, and even a null takes the whole width in memory. */
    private static final long FIXED_BYTES_MAX = 64 << 20;

    private static final String NOT_PLAIN = "a table holds only plain values. Use the type of its values";
    private static final Map<Integer, Integer> DECIMAL_PRECISION_MAX = Map.of(128, 38, 256, 76);

    private ColumnTypes() {}

    /**
     * Refuses a column whose values would not come back from a data file as they went in. What users give is first made
     * {@linkplain PlainTypes plain}. Stored schemas are held to this too, so it must never come to refuse more.
     */
    public static void checkStorable(Field field) {
        if (isDeeper(field, NESTING_MAX)) {
            throw tooDeep(field.getName());
        }
        String obstacle = obstacle(field);
        if (obstacle == null && parts(field).anyMatch(ColumnTypes::isTooWide)) {
            obstacle = "a value of a fixed size has at most " + FIXED_BYTES_MAX + " bytes. Use a list or a binary";
        }
        if (obstacle != null) {
            throw new InvalidInputException(
                    "Cannot store column '%s' of type %s: %s.".formatted(field.getName(), describe(field), obstacle));
        }
    }

    static InvalidInputException tooDeep(String column) {
        return new InvalidInputException(
                "Cannot store column '%s': it is nested more than %d deep. Flatten it.".formatted(column, NESTING_MAX));
    }

    /** The bytes that every value of a storable column takes in memory, even a null: at least 1. */
    public static long fixedBytes(Field field) {
        return (long) Math.ceil(nullBits(field, 1) / Byte.SIZE);
    }

    /** Whether a storable column's values can take more than their {@link #fixedBytes}. */
    public static boolean variesInSize(Field field) {
        return parts(field).anyMatch(part -> switch (part.getType().getTypeID()) {
            case Utf8, LargeUtf8, Binary, LargeBinary, List, LargeList, Map -> true;
            default -> false;
        });
    }

    /** Whether values of one field fit the other. Nullability, metadata and all names but struct fields' are ignored. */
    public static boolean sameType(Field a, Field b) {
        List<Field> left = a.getChildren();
        List<Field> right = b.getChildren();
        if (!a.getType().equals(b.getType())
                || !Objects.equals(a.getDictionary(), b.getDictionary())
                || left.size() != right.size()) {
            return false;
        }
        boolean named = a.getType() instanceof ArrowType.Struct;
        for (int i = 0; i < left.size(); i++) {
            if (named && !Objects.equals(left.get(i).getName(), right.get(i).getName())) {
                return false;
            }
            if (!sameType(left.get(i), right.get(i))) {
                return false;
            }
        }
        return true;
    }

    /** Whether a column's values have an order, and so have bounds. */
    public static boolean isComparable(Field field) {
        return field.getDictionary() == null
                && switch (field.getType().getTypeID()) {
                    case Int, FloatingPoint, Decimal, Bool, Date, Time, Timestamp, Duration -> true;
                    case Utf8, LargeUtf8, Binary, LargeBinary, FixedSizeBinary -> true;
                    default -> false;
                };
    }

    /** A field's type for messages, such as {@code list<decimal(10, 2)>}. */
    public static String describe(Field field) {
        ArrowType type = field.getType();
        if (field.getDictionary() != null) {
            return "dictionary";
        }
        if (type instanceof ArrowType.ExtensionType extension) {
            return "extension(" + extension.extensionName() + ")";
        }
        return switch (type.getTypeID()) {
            case List -> "list" + children(field);
            case LargeList -> "large_list" + children(field);
            case ListView -> "list_view" + children(field);
            case LargeListView -> "large_list_view" + children(field);
            case FixedSizeList ->
                "fixed_list" + children(field) + "[" + ((ArrowType.FixedSizeList) type).getListSize() + "]";
            case Struct -> "struct" + children(field);
            case Map -> "map" + entries(field);
            case Union -> "union" + children(field);
            case RunEndEncoded -> "run_end_encoded" + children(field);
            default -> describeScalar(type);
        };
    }

    private static String describeScalar(ArrowType type) {
        if (type instanceof ArrowType.Int integer) {
            return (integer.getIsSigned() ? "int" : "uint") + integer.getBitWidth();
        } else if (type instanceof ArrowType.FloatingPoint number) {
            return switch (number.getPrecision()) {
                case HALF -> "float16";
                case SINGLE -> "float32";
                case DOUBLE -> "float64";
            };
        } else if (type instanceof ArrowType.Decimal decimal) {
            String name = decimal.getBitWidth() == 128 ? "decimal" : "decimal" + decimal.getBitWidth();
            return name + "(" + decimal.getPrecision() + ", " + decimal.getScale() + ")";
        } else if (type instanceof ArrowType.Date date) {
            return date.getUnit() == DateUnit.DAY ? "date" : "date(ms)";
        } else if (type instanceof ArrowType.Time time) {
            return "time(" + unit(time.getUnit()) + ")";
        } else if (type instanceof ArrowType.Timestamp stamp) {
            return "timestamp(" + unit(stamp.getUnit())
                    + (stamp.getTimezone() == null ? "" : ", " + stamp.getTimezone()) + ")";
        } else if (type instanceof ArrowType.Duration duration) {
            return "duration(" + unit(duration.getUnit()) + ")";
        } else if (type instanceof ArrowType.FixedSizeBinary binary) {
            return "binary(" + binary.getByteWidth() + ")";
        }
        return switch (type.getTypeID()) {
            case Bool -> "boolean";
            case Utf8 -> "string";
            case LargeUtf8 -> "large_string";
            case Utf8View -> "string_view";
            case LargeBinary -> "large_binary";
            case BinaryView -> "binary_view";
            default -> type.getTypeID().name().toLowerCase(Locale.ROOT);
        };
    }

    /** The nanoseconds for which a stored 1 stands in a date, a time, a timestamp or a duration. */
    public static long tickNanos(ArrowType type) {
        if (type instanceof ArrowType.Date date) {
            return date.getUnit() == DateUnit.DAY ? NANOS_PER_DAY : tickNanos(TimeUnit.MILLISECOND);
        } else if (type instanceof ArrowType.Time time) {
            return tickNanos(time.getUnit());
        }
        return tickNanos(
                type instanceof ArrowType.Timestamp stamp ? stamp.getUnit() : ((ArrowType.Duration) type).getUnit());
    }

    private static long tickNanos(TimeUnit unit) {
        return switch (unit) {
            case SECOND -> 1_000_000_000;
            case MILLISECOND -> 1_000_000;
            case MICROSECOND -> 1_000;
            case NANOSECOND -> 1;
        };
    }

    /** A unit's symbol, as Arrow and Lance spell it. */
    public static String unit(TimeUnit unit) {
        return switch (unit) {
            case SECOND -> "s";
            case MILLISECOND -> "ms";
            case MICROSECOND -> "us";
            case NANOSECOND -> "ns";
        };
    }

    private static String children(Field field) {
        boolean named = field.getType() instanceof ArrowType.Struct;
        return field.getChildren().stream()
                .map(child -> (named ? child.getName() + ": " : "") + describe(child))
                .collect(Collectors.joining(", ", "<", ">"));
    }

    private static String entries(Field map) {
        return map.getChildren().stream()
                .flatMap(entry -> entry.getChildren().stream())
                .map(ColumnTypes::describe)
                .collect(Collectors.joining(", ", "<", ">"));
    }

    /** Looks no deeper than it must, so that no type overflows the stack. */
    private static boolean isDeeper(Field field, int levels) {
        return levels < 0 || field.getChildren().stream().anyMatch(child -> isDeeper(child, levels - 1));
    }

    /** Why a field cannot be stored and what to use instead, or null if it can. */
    private static @Nullable String obstacle(Field field) {
        String obstacle = ownObstacle(field);
        for (Field child : field.getChildren()) {
            obstacle = obstacle == null ? obstacle(child) : obstacle;
        }
        return obstacle;
    }

    private static @Nullable String ownObstacle(Field field) {
        if (field.getDictionary() != null || field.getType() instanceof ArrowType.ExtensionType) {
            return NOT_PLAIN;
        }
        if (!field.getType().isComplex() && !field.getChildren().isEmpty()) {
            return "only a list or a struct has child fields. Remove them";
        }
        return switch (field.getType().getTypeID()) {
            case Null, Int, FloatingPoint, Bool, Date, Time, Timestamp, Duration, Decimal, FixedSizeBinary ->
                isWellFormed(field) ? null : "its width, unit or precision is not one that Arrow allows. Correct it";
            case Utf8, LargeUtf8, Binary, LargeBinary -> null;
            case List, LargeList -> field.getChildren().size() == 1 ? null : "a list needs one item type. Give it";
            case FixedSizeList -> fixedListObstacle(field);
            case Struct -> structObstacle(field);
            case Map -> mapObstacle(field);
            case Interval -> "Lance 2.1 files hold no intervals. Use a duration or a struct";
            case Union -> "Lance 2.1 files hold no unions. Use a struct";
            case Utf8View, BinaryView, ListView, LargeListView, RunEndEncoded, NONE -> NOT_PLAIN;
        };
    }

    private static boolean isWellFormed(Field scalar) {
        ArrowType type = scalar.getType();
        if (type instanceof ArrowType.Int integer) {
            return List.of(8, 16, 32, 64).contains(integer.getBitWidth());
        } else if (type instanceof ArrowType.Decimal decimal) {
            int precisionMax = DECIMAL_PRECISION_MAX.getOrDefault(decimal.getBitWidth(), 0);
            return decimal.getPrecision() >= 1
                    && decimal.getPrecision() <= precisionMax
                    && decimal.getScale() <= decimal.getPrecision()
                    && decimal.getScale() >= Byte.MIN_VALUE;
        } else if (type instanceof ArrowType.Time time) {
            boolean coarse = time.getUnit() == TimeUnit.SECOND || time.getUnit() == TimeUnit.MILLISECOND;
            return time.getBitWidth() == (coarse ? Integer.SIZE : Long.SIZE);
        }
        return !(type instanceof ArrowType.FixedSizeBinary binary) || binary.getByteWidth() > 0;
    }

    private static @Nullable String fixedListObstacle(Field list) {
        return list.getChildren().size() == 1 && ((ArrowType.FixedSizeList) list.getType()).getListSize() >= 1
                ? null
                : "a fixed-size list needs one item type and a size of at least 1. Use a list";
    }

    private static @Nullable String mapObstacle(Field map) {
        Field entries = map.getChildren().size() == 1 ? map.getChildren().get(0) : null;
        boolean wellFormed = entries != null
                && entries.getType() instanceof ArrowType.Struct
                && !entries.isNullable()
                && entries.getChildren().size() == 2
                && !entries.getChildren().get(0).isNullable();
        return wellFormed
                ? null
                : "a map needs NOT NULL entries, each a struct of a NOT NULL key and a value. Give them";
    }

    private static boolean isTooWide(Field field) {
        return (field.getType() instanceof ArrowType.FixedSizeList
                        || field.getType() instanceof ArrowType.FixedSizeBinary)
                && nullBits(field, 0) > FIXED_BYTES_MAX * Byte.SIZE;
    }

    /**
     * The memory that even a null of a well-formed field takes. Nested sizes multiply past what a long holds.
     *
     * @param validityBits what to count for the validity of each item of a fixed-size list
     */
    private static double nullBits(Field field, int validityBits) {
        ArrowType type = field.getType();
        if (type instanceof ArrowType.FixedSizeList list) {
            return list.getListSize() * (nullBits(field.getChildren().get(0), validityBits) + validityBits);
        } else if (type instanceof ArrowType.FixedSizeBinary binary) {
            return (double) binary.getByteWidth() * Byte.SIZE;
        } else if (type instanceof ArrowType.Struct) {
            return field.getChildren().stream()
                    .mapToDouble(child -> nullBits(child, validityBits))
                    .sum();
        }
        List<BufferLayout> buffers = TypeLayout.getTypeLayout(type).getBufferLayouts();
        return buffers.isEmpty() ? 1 : buffers.get(1).getTypeBitWidth();
    }

    private static Stream<Field> parts(Field field) {
        return Stream.concat(Stream.of(field), field.getChildren().stream().flatMap(ColumnTypes::parts));
    }

    private static @Nullable String structObstacle(Field struct) {
        if (struct.getChildren().isEmpty()) {
            return "Lance 2.1 files lose the nulls of a struct with no fields. Give it a field";
        }
        Set<String> names = new HashSet<>();
        for (Field child : struct.getChildren()) {
            if (child.getName() == null || !names.add(child.getName())) {
                return "the fields of a struct need distinct names. Rename them";
            }
        }
        return null;
    }

    /** The same column, which may hold nulls. */
    public static Field nullable(Field field) {
        return new Field(
                field.getName(),
                new FieldType(true, field.getType(), field.getDictionary(), field.getMetadata()),
                field.getChildren());
    }
}
