package dev.sarissa.simulation;

import static dev.sarissa.simulation.Journal.check;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.util.Text;

/**
 * The type in which a column spells the model's numbers. A value starts with its number, and all the rest of it follows
 * from that, so a reader that gets any part wrong is caught.
 *
 * <p>The end of a column's name tells its shape. So a name never changes its type, even if it is dropped and used again.
 */
enum Shape {
    NUMBER,
    /** A number so large that a search of the stored bytes can tell it from all else. */
    MARKED,
    /** Sorts as its number does. Some values are long enough for another page layout. */
    TEXT,
    VECTOR,
    /** Lists of lists of floats, some of them empty or null, and with null items. */
    LISTS,
    /** A struct with a list of strings, which may be empty or null. */
    STRUCT;

    /** What {@link #MARKED} adds to a number. */
    static final long MARK = 6_492_871_530_000_000_000L;

    private static final int DIGITS = 9;
    private static final int VECTOR_FLOATS = 4;

    private final String suffix = ordinal() == 0 ? "" : "_" + name().toLowerCase(Locale.ROOT);

    static Shape of(String column) {
        for (Shape shape : List.of(MARKED, TEXT, VECTOR, LISTS, STRUCT)) {
            if (column.endsWith(shape.suffix)) {
                return shape;
            }
        }
        return NUMBER;
    }

    /** The name of a column of this shape. */
    String column(String stem) {
        return stem + suffix;
    }

    Field field(String name) {
        ArrowType list = ArrowType.List.INSTANCE;
        ArrowType int64 = new ArrowType.Int(64, true);
        Field floats = field("item", new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE));
        return switch (this) {
            case NUMBER, MARKED -> field(name, int64);
            case TEXT -> field(name, ArrowType.Utf8.INSTANCE);
            case VECTOR -> field(name, new ArrowType.FixedSizeList(VECTOR_FLOATS), floats);
            case LISTS -> field(name, list, field("item", list, floats));
            case STRUCT ->
                field(
                        name,
                        ArrowType.Struct.INSTANCE,
                        field("number", int64),
                        field("tags", list, field("item", ArrowType.Utf8.INSTANCE)));
        };
    }

    private static Field field(String name, ArrowType type, Field... children) {
        return new Field(name, FieldType.nullable(type), List.of(children));
    }

    /** Whether a predicate can compare the column with a {@link #literal}. */
    boolean isOrdered() {
        return this == NUMBER || this == MARKED || this == TEXT;
    }

    /** A bound that lies above the values of all smaller numbers, and above no other. */
    String literal(long number) {
        return this == TEXT ? "'" + digits(number) + "'" : spell(number).toString();
    }

    private static String digits(long number) {
        return String.format(Locale.ROOT, "%0" + DIGITS + "d", number);
    }

    /** A number's value, as Arrow's {@code getObject} gives it. */
    private Object spell(long number) {
        return switch (this) {
            case NUMBER -> number;
            case MARKED -> MARK + number;
            case TEXT -> new Text(digits(number) + "é".repeat((int) (number % 11 == 0 ? 900 : number % 7)));
            case VECTOR -> floats(number, VECTOR_FLOATS);
            case LISTS -> {
                List<Object> lists = new ArrayList<>(List.of(floats(number, 1 + number % 5)));
                List<Object> more = Arrays.asList(List.of(), null, Arrays.asList(null, 0.5f), floats(-number, 70));
                lists.addAll(more.subList((int) (number % 2), 1 + (int) (number / 2 % 4)));
                yield lists;
            }
            case STRUCT -> {
                Map<String, Object> struct = new LinkedHashMap<>(Map.of("number", number));
                if (number % 5 != 0) {
                    struct.put(
                            "tags",
                            LongStream.range(1, number % 5)
                                    .mapToObj(i -> i == 2 ? null : new Text("tag " + number * i))
                                    .toList());
                }
                yield struct;
            }
        };
    }

    private static List<Float> floats(long first, long count) {
        return LongStream.range(first, first + count).mapToObj(i -> (float) i).toList();
    }

    /** Rows must be written in order. */
    void write(FieldVector vector, int row, Long number) {
        set(vector, row, number == null ? null : spell(number));
    }

    private static void set(FieldVector vector, int row, Object value) {
        if (value == null) {
            vector.setNull(row);
        } else if (vector instanceof ListVector list) {
            list.endValue(row, setItems(list.getDataVector(), list.startNewValue(row), (List<?>) value));
        } else if (vector instanceof FixedSizeListVector list) {
            setItems(list.getDataVector(), list.startNewValue(row), (List<?>) value);
        } else if (vector instanceof StructVector struct) {
            struct.setIndexDefined(row);
            struct.getChildrenFromFields().forEach(child -> set(child, row, ((Map<?, ?>) value).get(child.getName())));
        } else if (vector instanceof VarCharVector strings) {
            strings.setSafe(row, value.toString().getBytes(UTF_8));
        } else if (vector instanceof Float4Vector floats) {
            floats.setSafe(row, (Float) value);
        } else {
            ((BigIntVector) vector).setSafe(row, (Long) value);
        }
    }

    private static int setItems(FieldVector vector, int start, List<?> items) {
        for (int i = 0; i < items.size(); i++) {
            set(vector, start + i, items.get(i));
        }
        return items.size();
    }

    /** The number that a cell spells. It fails unless the whole value is that number's. */
    Long read(FieldVector vector, int row) {
        Object value = vector.getObject(row);
        if (value == null) {
            return null;
        }
        long number = switch (this) {
            case NUMBER -> (Long) value;
            case MARKED -> (Long) value - MARK;
            case TEXT -> Long.parseLong(value.toString().substring(0, DIGITS));
            case VECTOR -> ((Float) first(value)).longValue();
            case LISTS -> ((Float) first(first(value))).longValue();
            case STRUCT -> (Long) ((Map<?, ?>) value).get("number");
        };
        check(spell(number).equals(value), () -> vector.getName() + " has " + value + ", not " + spell(number));
        return number;
    }

    private static Object first(Object list) {
        return ((List<?>) list).get(0);
    }
}
