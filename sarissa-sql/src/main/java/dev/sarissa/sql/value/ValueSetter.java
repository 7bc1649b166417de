package dev.sarissa.sql.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.types.Casts;
import dev.sarissa.types.ColumnTypes;
import dev.sarissa.types.Extensions;
import dev.sarissa.types.Layouts;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.PeriodDuration;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Writes values into Arrow vectors of any type that holds them exactly. Rows must be written in order.
 *
 * @param rounds whether a number may be rounded to a floating-point type, or lose a leading zero or plus
 */
public record ValueSetter(Spelling spelling, boolean rounds) {
    private static final long NANOS_PER_SECOND = 1_000_000_000;

    Casts.Floats floats() {
        return rounds ? Casts.Floats.ROUNDED : Casts.Floats.EXACT;
    }

    /**
     * Writes one value to a vector whose type is that of {@code field}.
     *
     * @throws BadValueException if the type cannot hold the value
     */
    public void set(FieldVector vector, Field field, int row, @Nullable Object value) {
        if (value == null) {
            if (!field.isNullable()) {
                throw BadValueException.missing();
            }
            vector.setNull(row);
            return;
        }
        Kind kind = Kind.of(field);
        Object parsed = value instanceof String text ? spelling.parse(text, kind) : value;
        if (!rounds
                && kind.isNumber()
                && parsed != null
                && value instanceof String text
                && NumberText.isIdentifier(Texts.strip(text))) {
            throw new BadValueException(
                    "%s would lose its leading zero or plus as %s".formatted(Texts.quote(value), SqlTypes.name(field)),
                    true);
        }
        boolean written;
        try {
            written = parsed != null && write(vector, field, kind, row, parsed);
        } catch (ArithmeticException | DateTimeException inexact) {
            throw BadValueException.inexact(Texts.quote(value), field);
        }
        if (!written) {
            throw new BadValueException("%s is not of type %s".formatted(Texts.quote(value), SqlTypes.name(field)));
        }
    }

    /** Returns false for a value of another kind, and throws ArithmeticException for one that would change. */
    private boolean write(FieldVector vector, Field field, Kind kind, int row, Object value) {
        return switch (kind) {
            case INTEGER, FLOAT, DECIMAL -> NumberCells.write((BaseFixedWidthVector) vector, row, value, rounds);
            case TEXT -> writeBytes(vector, row, utf8(Texts.of(value)));
            case BOOLEAN -> {
                if (value instanceof Boolean flag) {
                    ((BitVector) vector).setSafe(row, flag ? 1 : 0);
                }
                yield value instanceof Boolean;
            }
            case BINARY, UUID -> {
                Object stored = value instanceof UUID id ? Extensions.uuidBytes(id.toString()) : value;
                yield stored instanceof byte[] bytes && writeBytes(vector, row, bytes);
            }
            case DATE, TIMESTAMP -> writeMoment(vector, field.getType(), row, value);
            case TIME ->
                value instanceof LocalTime time && writeDuration(vector, row, Duration.ofNanos(time.toNanoOfDay()));
            case DURATION -> writeDuration(vector, row, value);
            case LIST -> writeList(vector, field, row, value);
            case MAP -> writeMap((MapVector) vector, field, row, value);
            case STRUCT -> writeStruct((StructVector) vector, field, row, value);
            case NULL, OTHER -> false;
        };
    }

    /** Encoding would turn half of a surrogate pair, which a JSON escape can spell, into a question mark. */
    private static byte[] utf8(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                if (!Character.isSupplementaryCodePoint(text.codePointAt(i))) {
                    throw new BadValueException("the text holds half of a surrogate pair, which is not Unicode");
                }
                i++;
            }
        }
        return text.getBytes(UTF_8);
    }

    private static boolean writeBytes(FieldVector vector, int row, byte[] bytes) {
        if (vector instanceof FixedSizeBinaryVector fixed) {
            if (bytes.length != fixed.getByteWidth()) {
                return false;
            }
            fixed.setSafe(row, bytes);
        } else {
            ((VariableWidthFieldVector) vector).setSafe(row, bytes);
        }
        return true;
    }

    private boolean writeMoment(FieldVector vector, ArrowType type, int row, Object value) {
        if (value instanceof LocalDate date && vector instanceof DateDayVector days) {
            // The general case gives the same, with three objects for each value.
            days.setSafe(row, Math.toIntExact(date.toEpochDay()));
            return true;
        }
        Object moment = value instanceof LocalDate date ? date.atStartOfDay() : value;
        boolean zoned = type instanceof ArrowType.Timestamp timestamp && timestamp.getTimezone() != null;
        Instant time;
        if (moment instanceof LocalDateTime local) {
            time = local.toInstant(zoned ? offset(local) : ZoneOffset.UTC);
        } else if (moment instanceof Instant instant) {
            time = zoned
                    ? instant
                    : LocalDateTime.ofInstant(instant, zone(instant)).toInstant(ZoneOffset.UTC);
        } else {
            return false;
        }
        if (type instanceof ArrowType.Timestamp) {
            writeTicks(vector, row, time.getEpochSecond(), time.getNano());
        } else if (time.getNano() != 0 || time.getEpochSecond() % 86_400 != 0) {
            throw new ArithmeticException();
        } else if (vector instanceof DateDayVector days) {
            days.setSafe(row, Math.toIntExact(time.getEpochSecond() / 86_400));
        } else {
            writeTicks(vector, row, time.getEpochSecond(), 0);
        }
        return true;
    }

    private ZoneId zone(Object value) {
        ZoneId zone = spelling.zone();
        if (zone == null) {
            String clash = value instanceof Instant
                    ? "has a time zone, but the column has none"
                    : "has no time zone, but the column has one";
            throw new BadValueException(
                    "%s %s (--time-zone names the zone of local times)".formatted(Texts.quote(value), clash));
        }
        return zone;
    }

    private ZoneOffset offset(LocalDateTime local) {
        List<ZoneOffset> offsets = zone(local).getRules().getValidOffsets(local);
        if (offsets.size() != 1) {
            throw new BadValueException("%s is skipped or repeated when the clocks change in %s, so it needs an offset"
                    .formatted(Texts.quote(local), zone(local)));
        }
        return offsets.get(0);
    }

    /** Sets a slot that counts seconds, or a finer unit. */
    private static void writeTicks(FieldVector vector, int row, long seconds, long nanos) {
        long tickNanos = ColumnTypes.tickNanos(vector.getField().getType());
        if (nanos % tickNanos != 0) {
            throw new ArithmeticException();
        }
        long ticks = Math.addExact(Math.multiplyExact(seconds, NANOS_PER_SECOND / tickNanos), nanos / tickNanos);
        Layouts.setNumber((BaseFixedWidthVector) vector, row, ticks);
    }

    private static boolean writeDuration(FieldVector vector, int row, Object value) {
        Object length =
                value instanceof PeriodDuration interval && interval.getPeriod().toTotalMonths() == 0
                        ? interval.getDuration().plusDays(interval.getPeriod().get(ChronoUnit.DAYS))
                        : value;
        if (!(length instanceof Duration duration)) {
            return false;
        }
        writeTicks(vector, row, duration.toSeconds(), duration.toNanosPart());
        return true;
    }

    private boolean writeList(FieldVector vector, Field field, int row, Object value) {
        if (!(value instanceof List<?> items)) {
            return false;
        }
        if (vector instanceof FixedSizeListVector list && items.size() != list.getListSize()) {
            throw new BadValueException("a list of %s is not of type %s"
                    .formatted(Texts.count(items.size(), "item"), SqlTypes.name(field)));
        }
        FieldVector values = Layouts.items(vector);
        int start = Layouts.addList(vector, row, items.size());
        for (int i = 0; i < items.size(); i++) {
            set(values, field.getChildren().get(0), start + i, items.get(i));
        }
        return true;
    }

    /** Takes an object, or a list of objects that each have a key and a value. */
    private boolean writeMap(MapVector vector, Field field, int row, Object value) {
        List<Field> parts = field.getChildren().get(0).getChildren();
        List<Object> entries = new ArrayList<>();
        if (value instanceof Map<?, ?> object) {
            object.forEach((key, member) -> entries.add(entry(parts, key, member)));
        } else if (value instanceof List<?> pairs) {
            for (Object item : pairs) {
                if (!(item instanceof Map<?, ?> pair
                        && Set.of(Fields.KEY, Fields.VALUE).containsAll(pair.keySet()))) {
                    return false;
                }
                entries.add(entry(parts, pair.get(Fields.KEY), pair.get(Fields.VALUE)));
            }
        } else {
            return false;
        }
        return writeList(vector, field, row, entries);
    }

    private static Object entry(List<Field> parts, @Nullable Object key, @Nullable Object value) {
        Map<String, @Nullable Object> entry = new HashMap<>();
        entry.put(parts.get(0).getName(), key);
        entry.put(parts.get(1).getName(), value);
        return entry;
    }

    private boolean writeStruct(StructVector vector, Field field, int row, Object value) {
        if (!(value instanceof Map<?, ?> members)) {
            return false;
        }
        vector.setIndexDefined(row);
        List<Field> children = field.getChildren();
        int used = 0;
        for (int i = 0; i < children.size(); i++) {
            Field child = children.get(i);
            used += members.containsKey(child.getName()) ? 1 : 0;
            set((FieldVector) vector.getChildByOrdinal(i), child, row, members.get(child.getName()));
        }
        if (used < members.size()) {
            Object extra = members.keySet().stream()
                    .filter(name ->
                            children.stream().noneMatch(child -> child.getName().equals(name)))
                    .findFirst()
                    .orElseThrow();
            throw new BadValueException("%s has the field %s, which %s lacks"
                    .formatted(Texts.quote(members), Texts.quote(extra), SqlTypes.name(field)));
        }
        return true;
    }
}
