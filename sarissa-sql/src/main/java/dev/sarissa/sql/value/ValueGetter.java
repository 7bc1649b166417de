package dev.sarissa.sql.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sarissa.types.ColumnTypes;
import dev.sarissa.types.Layouts;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.Float2Vector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** Reads values out of Arrow vectors of plain types. */
public final class ValueGetter {
    private static final long NANOS_PER_SECOND = 1_000_000_000;
    private static final long NANOS_PER_DAY = 86_400 * NANOS_PER_SECOND;

    private ValueGetter() {}

    public static @Nullable Object get(FieldVector vector, int row) {
        if (vector.isNull(row)) {
            return null;
        } else if (vector instanceof BaseIntVector integers) {
            long value = integers.getValueAsLong(row);
            return value < 0 && vector instanceof UInt8Vector
                    ? new BigDecimal(Long.toUnsignedString(value))
                    : (Object) value;
        } else if (vector instanceof VariableWidthFieldVector bytes) {
            return Kind.of(vector.getField()) == Kind.TEXT ? new String(bytes.get(row), UTF_8) : bytes.get(row);
        } else if (vector instanceof Float2Vector halves) {
            return halves.getValueAsFloat(row);
        } else if (vector instanceof FixedSizeBinaryVector bytes && Kind.of(vector.getField()) == Kind.UUID) {
            ByteBuffer id = ByteBuffer.wrap(bytes.get(row));
            return new UUID(id.getLong(), id.getLong());
        } else if (vector instanceof MapVector map) {
            return entries(map, row);
        } else if (vector instanceof StructVector struct) {
            return members(struct.getChildrenFromFields(), row);
        } else if (Layouts.isList(vector)) {
            return items(vector, row);
        }
        return timeOrObject(vector, row);
    }

    /** One row of several vectors, by their names. */
    public static Map<String, @Nullable Object> members(List<FieldVector> vectors, int row) {
        Map<String, @Nullable Object> members = new LinkedHashMap<>();
        for (FieldVector vector : vectors) {
            members.put(vector.getName(), get(vector, row));
        }
        return members;
    }

    /** A map as an object, unless a key repeats or is nested: then as a list of keys and values. */
    private static Object entries(MapVector map, int row) {
        List<FieldVector> parts = map.getDataVector().getChildrenFromFields();
        Map<String, @Nullable Object> object = new LinkedHashMap<>();
        List<Object> pairs = new ArrayList<>();
        for (int i = map.getElementStartIndex(row); i < map.getElementEndIndex(row); i++) {
            Object key = requireNonNull(get(parts.get(0), i));
            Object value = get(parts.get(1), i);
            object.put(Texts.of(key), value);
            pairs.add(pair(key, value));
        }
        boolean plainKeys = parts.get(0).getChildrenFromFields().isEmpty();
        return plainKeys && object.size() == pairs.size() ? object : pairs;
    }

    /** An entry of a map, in the form that a list of them has. */
    static Map<String, @Nullable Object> pair(Object key, @Nullable Object value) {
        Map<String, @Nullable Object> pair = new LinkedHashMap<>();
        pair.put(Fields.KEY, key);
        pair.put(Fields.VALUE, value);
        return pair;
    }

    private static List<@Nullable Object> items(FieldVector list, int row) {
        List<@Nullable Object> values = new ArrayList<>();
        FieldVector items = Layouts.items(list);
        for (long i = Layouts.start(list, row), end = Layouts.start(list, row + 1L); i < end; i++) {
            values.add(get(items, Math.toIntExact(i)));
        }
        return values;
    }

    private static Object timeOrObject(FieldVector vector, int row) {
        Kind kind = Kind.of(vector.getField());
        if (!kind.hasDate() && kind != Kind.TIME) {
            return vector.getObject(row);
        }
        ArrowType type = vector.getField().getType();
        long ticks = Layouts.number((BaseFixedWidthVector) vector, row);
        long tickNanos = ColumnTypes.tickNanos(type);
        if (type instanceof ArrowType.Timestamp stamp) {
            long perSecond = NANOS_PER_SECOND / tickNanos;
            Instant time = Instant.ofEpochSecond(ticks / perSecond, ticks % perSecond * tickNanos);
            return stamp.getTimezone() == null ? LocalDateTime.ofInstant(time, ZoneOffset.UTC) : time;
        } else if (kind == Kind.DATE) {
            return LocalDate.ofEpochDay(Math.floorDiv(ticks, NANOS_PER_DAY / tickNanos));
        }
        // SQL allows 24:00:00, which is no LocalTime.
        long nanos = ticks * tickNanos;
        return nanos >= 0 && nanos < NANOS_PER_DAY ? LocalTime.ofNanoOfDay(nanos) : Duration.ofNanos(nanos);
    }
}
