package dev.sarissa.types;

import dev.sarissa.InvalidInputException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.ExtensionTypeVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Exact casts. Types that hold the same sort of value can be cast, and then each value must survive: casting it back
 * gives the same. Struct fields match by name, and nullable ones may be absent.
 */
public final class Casts {
    private static final String CAST_FIRST = "Cast it first.";

    private enum Family {
        NUMBER,
        TEXT,
        BYTES,
        LOCAL_TIME,
        INSTANT,
        TIME_OF_DAY,
        DURATION,
        LIST,
        STRUCT,
        OTHER
    }

    /** What becomes of a number that a floating-point type cannot hold. */
    public enum Floats {
        /** It is refused. */
        EXACT,
        /** It becomes the nearest one, unless that is infinite. */
        ROUNDED
    }

    private static final int SHOWN_LENGTH_MAX = 200;

    private Casts() {}

    /** Whether only a look at each value can rule out a cast between two {@linkplain PlainTypes plain} types. */
    public static boolean isPossible(Field from, Field to) {
        return obstacle(from, to, to.getName(), false) == null;
    }

    /** Refuses a pair of plain types between which no cast is possible. */
    static void checkPossible(Field from, Field to) {
        String obstacle = obstacle(from, to, to.getName(), false);
        if (obstacle != null) {
            throw new InvalidInputException(obstacle);
        }
    }

    /**
     * Fills an empty vector with {@code count} values of another, from {@code start}. If that changes nothing, the two
     * share their buffers. The cast must be possible, and {@code from} must be valid Arrow data.
     *
     * @throws MisfitException if a value would change
     */
    public static void copy(
            FieldVector from, int start, int count, DictionaryProvider dictionaries, FieldVector to, Floats floats) {
        Field target = to.getField();
        FieldVector source = Layouts.storage(from);
        if (count == source.getValueCount()
                && fitsAsItIs(source, target)
                && !(source instanceof NullVector)
                && source.getAllocator().getRoot() == to.getAllocator().getRoot()) {
            share(source, to);
        } else {
            to.clear();
            to.setInitialCapacity(to instanceof BaseFixedWidthVector ? Math.max(1, count) : Byte.SIZE);
            new VectorCast(dictionaries, floats).copy(source, start, count, to, target);
        }
    }

    /**
     * Gives a vector the buffers of another whose plain layout is the same, whatever their types mean. Nothing is copied,
     * and each is then closed on its own.
     */
    public static void share(FieldVector from, FieldVector to) {
        // Vectors only ask whether there are no nulls or nothing else when they are given no validity buffer.
        to.loadFieldBuffers(new ArrowFieldNode(from.getValueCount(), 0), from.getFieldBuffers());
        List<FieldVector> sources = from.getChildrenFromFields();
        List<FieldVector> targets = to.getChildrenFromFields();
        for (int i = 0; i < sources.size(); i++) {
            share(sources.get(i), targets.get(i));
        }
    }

    /** Sets a slot of a numeric vector, or returns false if that would change the number. */
    public static boolean set(BaseFixedWidthVector to, int slot, BigDecimal value) {
        return NumberCasts.putDecimal(to, to.getField().getType(), slot, value, false);
    }

    /** The same for an integer. */
    public static boolean set(BaseFixedWidthVector to, int slot, long value) {
        return to.getField().getType() instanceof ArrowType.Int type
                ? NumberCasts.putInteger(to, type, slot, value)
                : set(to, slot, BigDecimal.valueOf(value));
    }

    /** The same for a float, and a vector of floats of any width. */
    public static boolean set(BaseFixedWidthVector to, int slot, double value, Floats floats) {
        return NumberCasts.putFloat(to, slot, value, floats == Floats.ROUNDED);
    }

    /** Whether a vector has a field's type, and no null, even a hidden one, where the field allows none. */
    static boolean fitsAsItIs(FieldVector vector, Field field) {
        List<FieldVector> children = vector.getChildrenFromFields();
        boolean fits = !(vector instanceof ExtensionTypeVector)
                && vector.getField().getDictionary() == null
                && vector.getField().getType().equals(field.getType())
                && children.size() == field.getChildren().size()
                && (field.isNullable() || vector.getNullCount() == 0);
        for (int i = 0; fits && i < children.size(); i++) {
            Field child = field.getChildren().get(i);
            fits = (!(vector instanceof StructVector)
                            || Objects.equals(child.getName(), children.get(i).getName()))
                    && fitsAsItIs(children.get(i), child);
        }
        return fits;
    }

    /** For each field of a struct, the position of its source among the names given, or -1. */
    static int[] sources(List<String> given, Field struct, boolean isMapEntry) {
        List<String> wanted = struct.getChildren().stream().map(Field::getName).toList();
        // Libraries differ in what they call a map's key and value.
        if (isMapEntry && given.size() == 2 && wanted.size() == 2 && !wanted.containsAll(given)) {
            return new int[] {0, 1};
        }
        Map<String, Integer> positions = new HashMap<>();
        for (int i = 0; i < given.size(); i++) {
            positions.put(given.get(i), i);
        }
        return wanted.stream()
                .mapToInt(name -> positions.getOrDefault(name, -1))
                .toArray();
    }

    private static @Nullable String obstacle(Field from, Field to, String path, boolean isMapEntry) {
        if (from.getType() instanceof ArrowType.Null) {
            return null;
        } else if (Extensions.clash(from, to)) {
            return mismatch(path, Extensions.meaning(to), Extensions.meaning(from), CAST_FIRST);
        }
        Family family = family(from.getType());
        boolean alike = family == family(to.getType())
                && (family != Family.OTHER || from.getType().equals(to.getType()))
                && (family != Family.LIST || from.getChildren().size() == 1);
        if (!alike) {
            return mismatch(
                    path, ColumnTypes.describe(to), ColumnTypes.describe(from), remedy(family, family(to.getType())));
        } else if (family == Family.LIST) {
            boolean isMap = from.getType() instanceof ArrowType.Map || to.getType() instanceof ArrowType.Map;
            return obstacle(from.getChildren().get(0), to.getChildren().get(0), path + "[]", isMap);
        }
        return family == Family.STRUCT ? structObstacle(from, to, path, isMapEntry) : null;
    }

    private static String mismatch(String path, String wanted, String given, String remedy) {
        return "Column '%s' is %s, but the data has %s. %s".formatted(path, wanted, given, remedy);
    }

    /** Arrow's own cast takes a local time for one in UTC, so advising it would shift the values with no word. */
    private static String remedy(Family from, Family to) {
        if (from == Family.LOCAL_TIME && to == Family.INSTANT) {
            return "Give the values the time zone that they are in.";
        } else if (from == Family.INSTANT && to == Family.LOCAL_TIME) {
            return "Convert the values to local times in the zone that the column stands for.";
        }
        return CAST_FIRST;
    }

    private static @Nullable String structObstacle(Field from, Field to, String path, boolean isMapEntry) {
        List<String> names = from.getChildren().stream().map(Field::getName).toList();
        int[] sources = sources(names, to, isMapEntry);
        BitSet used = new BitSet();
        Arrays.stream(sources).filter(source -> source >= 0).forEach(used::set);
        if (used.cardinality() < names.size()) {
            return "Column '%s' is %s, which has no place for the field '%s' of the data. Remove or rename it."
                    .formatted(path, ColumnTypes.describe(to), names.get(used.nextClearBit(0)));
        }
        String obstacle = null;
        for (int i = 0; obstacle == null && i < sources.length; i++) {
            Field child = to.getChildren().get(i);
            String childPath = path + "." + child.getName();
            if (sources[i] >= 0) {
                obstacle = obstacle(from.getChildren().get(sources[i]), child, childPath, false);
            } else if (!child.isNullable()) {
                obstacle = "The data lacks the field '%s', which is NOT NULL. Add it.".formatted(childPath);
            }
        }
        return obstacle;
    }

    private static Family family(ArrowType type) {
        return switch (type.getTypeID()) {
            case Int, FloatingPoint, Decimal -> Family.NUMBER;
            case Utf8, LargeUtf8 -> Family.TEXT;
            case Binary, LargeBinary, FixedSizeBinary -> Family.BYTES;
            case Date -> Family.LOCAL_TIME;
            case Timestamp -> hasZone((ArrowType.Timestamp) type) ? Family.INSTANT : Family.LOCAL_TIME;
            case Time -> Family.TIME_OF_DAY;
            case Duration -> Family.DURATION;
            case List, LargeList, FixedSizeList, Map -> Family.LIST;
            case Struct -> Family.STRUCT;
            default -> Family.OTHER;
        };
    }

    static boolean hasZone(ArrowType.Timestamp type) {
        return type.getTimezone() != null && !type.getTimezone().isEmpty();
    }

    /** A scalar that is not null, in a few words for a message. */
    public static String show(FieldVector vector, int slot) {
        return switch (vector.getField().getType().getTypeID()) {
            case Bool -> String.valueOf(vector.getObject(slot));
            case Utf8, LargeUtf8 -> {
                String text = String.valueOf(vector.getObject(slot));
                yield text.length() > SHOWN_LENGTH_MAX
                        ? "a text of %d characters".formatted(text.length())
                        : "'" + text + "'";
            }
            default -> ScalarCasts.show(vector, slot);
        };
    }
}
