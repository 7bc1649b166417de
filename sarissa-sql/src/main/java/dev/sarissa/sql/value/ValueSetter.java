package dev.sarissa.sql.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.types.Casts;
import dev.sarissa.types.ColumnTypes;
import dev.sarissa.types.Extensions;
import dev.sarissa.types.Layouts;
import java.math.BigDecimal;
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
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.PeriodDuration;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.commons.lang3.BooleanUtils;
import org.jspecify.annotations.Nullable;

/**
 * Writes values, or text that spells them, into Arrow vectors of any type that holds them exactly. Rows must be written
 * in order.
 *
 * @param zone the zone of times that name none, or null if it is not known
 * @param rounds whether a number may be rounded to a floating-point type, or lose a leading zero or plus
 */
public record ValueSetter(
        char decimalMark,
        @Nullable DateOrder dateOrder,
        @Nullable ZoneId zone,
        boolean rounds) {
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
                throw BadValueException.misfit(null, field);
            }
            vector.setNull(row);
            return;
        }
        Kind kind = Kind.of(field);
        Object parsed = value instanceof String text && kind != Kind.TEXT ? parse(Texts.strip(text), field) : value;
        try {
            if (parsed == null || !write(vector, field, kind, row, parsed)) {
                throw new BadValueException("%s is not of type %s".formatted(Texts.quote(value), SqlTypes.name(field)));
            }
        } catch (ArithmeticException | NumberFormatException | DateTimeException inexact) {
            throw BadValueException.misfit(Texts.quote(value), field);
        }
    }

    /** Returns the value of a field's kind that stripped text spells, or null if it spells none. */
    private @Nullable Object parse(String text, Field field) {
        try {
            return switch (Kind.of(field)) {
                case BOOLEAN -> BooleanUtils.toBooleanObject(text);
                case INTEGER, DECIMAL, FLOAT -> {
                    Numeral number = Numeral.parse(text, decimalMark);
                    if (number != null && !rounds && Numeral.isIdentifier(text)) {
                        String loss = " would lose its leading zero or plus as " + SqlTypes.name(field);
                        throw new BadValueException(
                                Texts.quote(text) + loss, "Load it into a text column, or allow that with ");
                    }
                    yield number != null ? number : Numeral.parseNonFinite(text);
                }
                case DATE, TIMESTAMP -> {
                    TimeText.Reading date = TimeText.parse(text, dateOrder == null ? DateOrder.DMY : dateOrder);
                    yield date == null || (dateOrder == null && date.needsOrder()) ? null : date.value();
                }
                case TIME -> TimeText.parseTime(text);
                case DURATION -> Duration.parse(text);
                case BINARY, UUID -> {
                    byte[] id = Extensions.isUuid(field) ? Extensions.uuidBytes(text) : null;
                    yield id != null ? id : Base64.getDecoder().decode(text);
                }
                case LIST, MAP, STRUCT -> JsonValues.parse(text);
                case TEXT, NULL, OTHER -> null;
            };
        } catch (DateTimeException | IllegalArgumentException malformed) {
            return null;
        }
    }

    /** Returns false for a value of another kind, and throws ArithmeticException for one that would change. */
    private boolean write(FieldVector vector, Field field, Kind kind, int row, Object value) {
        return switch (kind) {
            case INTEGER, DECIMAL, FLOAT ->
                (value instanceof Numeral || value instanceof Number)
                        && exactly(writeNumber((BaseFixedWidthVector) vector, row, value));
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
            case TIME -> value instanceof LocalTime time && writeTicks(vector, row, 0, time.toNanoOfDay());
            case DURATION -> {
                Object length =
                        value instanceof PeriodDuration span && span.getPeriod().toTotalMonths() == 0
                                ? span.getDuration().plusDays(span.getPeriod().get(ChronoUnit.DAYS))
                                : value;
                yield length instanceof Duration time && writeTicks(vector, row, time.toSeconds(), time.toNanosPart());
            }
            case LIST -> value instanceof List<?> items && writeList(vector, field, row, items);
            case MAP -> {
                Object entries = value instanceof Map<?, ?> object ? pairs(object) : value;
                yield entries instanceof List<?> pairs
                        && pairs.stream().allMatch(Objects::nonNull)
                        && writeList(vector, Fields.mapLike(field), row, pairs);
            }
            case STRUCT ->
                value instanceof Map<?, ?> members && writeStruct((StructVector) vector, field, row, members);
            case NULL, OTHER -> false;
        };
    }

    private static boolean exactly(boolean unchanged) {
        if (!unchanged) {
            throw new ArithmeticException();
        }
        return true;
    }

    /**
     * A written fraction such as 0.1 means the nearest float, as no float equals it, but that float must keep every
     * digit. Integers, and values that are already binary, must be held exactly.
     */
    private boolean writeNumber(BaseFixedWidthVector vector, int row, Object value) {
        if (value instanceof Double || value instanceof Float) {
            double real = ((Number) value).doubleValue();
            if (vector instanceof FloatingPointVector || !Double.isFinite(real)) {
                return vector instanceof FloatingPointVector && Casts.set(vector, row, real, floats());
            } else if (real == Math.rint(real)) {
                return Casts.set(vector, row, new BigDecimal(real));
            }
        }
        Numeral written = value instanceof Numeral numeral ? numeral : new Numeral(Texts.of(value));
        if (vector instanceof FloatingPointVector reals) {
            double nearest = written.nearestDouble();
            exactly(Double.isFinite(nearest) && Casts.set(vector, row, nearest, Casts.Floats.ROUNDED));
            double held = reals.getValueAsDouble(row);
            return rounds || (written.fitsDouble() && (held == nearest || written.isSpellingOf((float) held)));
        }
        return written.fitsLong()
                ? Casts.set(vector, row, Long.parseLong(written.text()))
                : Casts.set(vector, row, written.exact());
    }

    /** Encoding would turn half of a surrogate pair, which a JSON escape can spell, into a question mark. */
    private static byte[] utf8(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i)) && !Character.isSupplementaryCodePoint(text.codePointAt(i++))) {
                throw new BadValueException("the text holds half of a surrogate pair, which is not Unicode");
            }
        }
        return text.getBytes(UTF_8);
    }

    private static boolean writeBytes(FieldVector vector, int row, byte[] bytes) {
        if (vector instanceof VariableWidthFieldVector varying) {
            varying.setSafe(row, bytes);
        } else if (vector instanceof FixedSizeBinaryVector fixed && bytes.length == fixed.getByteWidth()) {
            fixed.setSafe(row, bytes);
        } else {
            return false;
        }
        return true;
    }

    private boolean writeMoment(FieldVector vector, ArrowType type, int row, Object value) {
        Object moment = value instanceof LocalDate date ? date.atStartOfDay() : value;
        boolean zoned = type instanceof ArrowType.Timestamp timestamp && timestamp.getTimezone() != null;
        if (moment instanceof Instant instant) {
            moment = LocalDateTime.ofInstant(instant, zoned ? ZoneOffset.UTC : zone(instant));
        }
        if (!(moment instanceof LocalDateTime local)) {
            return false;
        }
        exactly(type instanceof ArrowType.Timestamp || local.toLocalTime().equals(LocalTime.MIDNIGHT));
        if (vector instanceof DateDayVector days) {
            days.setSafe(row, Math.toIntExact(local.toLocalDate().toEpochDay()));
            return true;
        }
        Instant time = local.toInstant(zoned && !(value instanceof Instant) ? offset(local) : ZoneOffset.UTC);
        return writeTicks(vector, row, time.getEpochSecond(), time.getNano());
    }

    private ZoneId zone(Object value) {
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
                    .formatted(Texts.quote(local), zone));
        }
        return offsets.get(0);
    }

    /** Sets a slot that counts seconds, or a finer unit. */
    private static boolean writeTicks(FieldVector vector, int row, long seconds, long nanos) {
        long tickNanos = ColumnTypes.tickNanos(vector.getField().getType());
        long ticks = Math.addExact(Math.multiplyExact(seconds, NANOS_PER_SECOND / tickNanos), nanos / tickNanos);
        Layouts.setNumber((BaseFixedWidthVector) vector, row, ticks);
        return exactly(nanos % tickNanos == 0);
    }

    private boolean writeList(FieldVector vector, Field field, int row, List<?> items) {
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

    private static List<?> pairs(Map<?, ?> object) {
        return object.entrySet().stream()
                .map(member -> ValueGetter.pair(member.getKey(), member.getValue()))
                .toList();
    }

    private boolean writeStruct(StructVector vector, Field field, int row, Map<?, ?> members) {
        vector.setIndexDefined(row);
        List<Field> children = field.getChildren();
        int used = 0;
        for (int i = 0; i < children.size(); i++) {
            Field child = children.get(i);
            used += members.containsKey(child.getName()) ? 1 : 0;
            set((FieldVector) vector.getChildByOrdinal(i), child, row, members.get(child.getName()));
        }
        if (used < members.size()) {
            List<Object> extra = new ArrayList<>(members.keySet());
            children.forEach(child -> extra.remove(child.getName()));
            throw new BadValueException("%s has the field %s, which %s lacks"
                    .formatted(Texts.quote(members), Texts.quote(extra.get(0)), SqlTypes.name(field)));
        }
        return true;
    }
}
