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
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DateMilliVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.Float2Vector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** Reads values out of Arrow vectors of plain types. */
public final class ValueGetter {
    private static final long NANOS_PER_SECOND = 1_000_000_000;

    private ValueGetter() {}

    public static @Nullable Object get(FieldVector vector, int row) {
        if (vector.isNull(row)) {
            return null;
        } else if (vector instanceof BaseIntVector integers) {
            return integer(integers, row);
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
            Map<String, @Nullable Object> pair = new LinkedHashMap<>();
            pair.put(Fields.KEY, key);
            pair.put(Fields.VALUE, value);
            pairs.add(pair);
        }
        return object.size() == pairs.size()
                        && parts.get(0).getChildrenFromFields().isEmpty()
                ? object
                : pairs;
    }

    private static Object integer(BaseIntVector vector, int row) {
        long value = vector.getValueAsLong(row);
        if (value < 0 && vector instanceof UInt8Vector) {
            return new BigDecimal(Long.toUnsignedString(value));
        }
        return value;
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
        if (vector instanceof TimeStampVector times) {
            ArrowType.Timestamp type = (ArrowType.Timestamp) vector.getField().getType();
            long perSecond = NANOS_PER_SECOND / ColumnTypes.tickNanos(type);
            long nanos = Math.floorMod(times.get(row), perSecond) * (NANOS_PER_SECOND / perSecond);
            Instant time = Instant.ofEpochSecond(Math.floorDiv(times.get(row), perSecond), nanos);
            return type.getTimezone() == null ? LocalDateTime.ofInstant(time, ZoneOffset.UTC) : time;
        } else if (vector instanceof DateDayVector days) {
            return LocalDate.ofEpochDay(days.get(row));
        } else if (vector instanceof DateMilliVector millis) {
            return millis.getObject(row).toLocalDate();
        } else if (vector.getField().getType() instanceof ArrowType.Time time) {
            return timeOfDay(Layouts.number((BaseFixedWidthVector) vector, row) * ColumnTypes.tickNanos(time));
        }
        return vector.getObject(row);
    }

    /** SQL allows 24:00:00, which is no LocalTime. */
    private static Object timeOfDay(long nanos) {
        return nanos >= 0 && nanos <= LocalTime.MAX.toNanoOfDay()
                ? LocalTime.ofNanoOfDay(nanos)
                : Duration.ofNanos(nanos);
    }
}
