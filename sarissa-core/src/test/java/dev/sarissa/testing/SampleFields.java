package dev.sarissa.testing;

import dev.sarissa.types.ColumnTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** Fields of every type that a column may have. */
public final class SampleFields {
    public static final ArrowType INT = new ArrowType.Int(32, true);
    public static final ArrowType LONG = new ArrowType.Int(64, true);
    public static final ArrowType FLOAT = new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
    public static final ArrowType STRING = ArrowType.Utf8.INSTANCE;

    private SampleFields() {}

    /** A nullable field of each comparable type. */
    public static List<Field> scalars() {
        List<ArrowType> types = new ArrayList<>();
        for (int bits = 8; bits <= 64; bits *= 2) {
            types.add(new ArrowType.Int(bits, true));
            types.add(new ArrowType.Int(bits, false));
        }
        Stream.of(FloatingPointPrecision.values())
                .map(ArrowType.FloatingPoint::new)
                .forEach(types::add);
        Stream.of(DateUnit.values()).map(ArrowType.Date::new).forEach(types::add);
        for (TimeUnit unit : TimeUnit.values()) {
            types.add(new ArrowType.Time(unit, unit == TimeUnit.SECOND || unit == TimeUnit.MILLISECOND ? 32 : 64));
            types.add(new ArrowType.Timestamp(unit, null));
            types.add(new ArrowType.Duration(unit));
        }
        types.addAll(List.of(
                new ArrowType.Timestamp(TimeUnit.SECOND, "UTC"),
                new ArrowType.Timestamp(TimeUnit.MICROSECOND, "Europe/Berlin"),
                new ArrowType.Timestamp(TimeUnit.NANOSECOND, "+05:30"),
                new ArrowType.Decimal(10, 2, 128),
                new ArrowType.Decimal(38, -3, 128),
                new ArrowType.Decimal(76, 20, 256),
                ArrowType.Bool.INSTANCE,
                STRING,
                ArrowType.LargeUtf8.INSTANCE,
                ArrowType.Binary.INSTANCE,
                ArrowType.LargeBinary.INSTANCE,
                new ArrowType.FixedSizeBinary(3),
                new ArrowType.FixedSizeBinary(300)));
        return types.stream().map(SampleFields::of).toList();
    }

    /** Every scalar type, and every kind of nesting. */
    public static List<Field> all() {
        List<Field> fields = new ArrayList<>(scalars());
        Field nothing = of(ArrowType.Null.INSTANCE);
        Field flag = of(ArrowType.Bool.INSTANCE);
        Field[] scalars = scalars().toArray(Field[]::new);
        fields.addAll(List.of(
                nothing,
                list(nothing),
                list(of(STRING)),
                list(required(of(LONG))),
                largeList(list(flag)),
                fixedList(of(FLOAT), 128),
                required(fixedList(required(of(FLOAT)), 4)),
                fixedList(flag, 3),
                fixedList(of(new ArrowType.Decimal(10, 2, 128)), 2),
                list(fixedList(of(INT), 2)),
                fixedList(fixedList(of(FLOAT), 3), 2),
                fixedList(struct(of(STRING), list(of(INT))), 2),
                list(fixedList(flag, 3)),
                map(of(STRING), list(of(INT))),
                required(struct(nothing, map(of(INT), fixedList(of(STRING), 2)))),
                struct(required(of(INT)), struct(of(STRING), fixedList(of(FLOAT), 2))),
                struct(list(of(STRING)), struct(largeList(of(INT)), flag)),
                list(struct(list(of(INT)), of(STRING))),
                named("every scalar", list(struct(scalars)))));
        return fields;
    }

    /**
     * A field of a random type.
     *
     * @param any whether it may be any that a table stores, rather than only one that Lance itself takes
     */
    public static Field random(SplittableRandom random, int depth, boolean any) {
        List<Field> scalars = scalars().stream()
                .filter(field -> any || !field.getName().contains("+"))
                .toList();
        Supplier<Field> inner = () -> random(random, depth - 1, any);
        Field field = switch (random.nextInt(depth == 0 ? 4 : any ? 12 : 9)) {
            case 0, 1 -> scalars.get(random.nextInt(scalars.size()));
            case 2 ->
                of(List.of(STRING, INT, any ? ArrowType.Null.INSTANCE : LONG).get(random.nextInt(3)));
            case 3 ->
                fixedList(
                        of(any && random.nextInt(3) == 0 ? ArrowType.Bool.INSTANCE : FLOAT),
                        List.of(1, 3, 8, 70, any ? 600 : 128).get(random.nextInt(5)));
            case 4, 5 -> list(inner.get());
            case 6 -> largeList(inner.get());
            case 7, 8 -> struct(inner.get(), inner.get());
            case 9 -> map(of(STRING), inner.get());
            default -> fixedList(inner.get(), 1 + random.nextInt(3));
        };
        return random.nextInt(5) == 0 && !(field.getType() instanceof ArrowType.Null) ? required(field) : field;
    }

    /** A nullable field named after its type. */
    public static Field of(ArrowType type, Field... children) {
        Field field = new Field("", FieldType.nullable(type), List.of(children));
        return named(ColumnTypes.describe(field), field);
    }

    public static Field named(String name, Field field) {
        return new Field(name, field.getFieldType(), field.getChildren());
    }

    public static Field required(Field field) {
        return new Field(field.getName(), FieldType.notNullable(field.getType()), field.getChildren());
    }

    public static Field list(Field item) {
        return of(ArrowType.List.INSTANCE, named("item", item));
    }

    public static Field largeList(Field item) {
        return of(ArrowType.LargeList.INSTANCE, named("item", item));
    }

    public static Field fixedList(Field item, int size) {
        return of(new ArrowType.FixedSizeList(size), named("item", item));
    }

    public static Field map(Field key, Field value) {
        Field entries = of(ArrowType.Struct.INSTANCE, named("key", required(key)), named("value", value));
        return of(new ArrowType.Map(false), named("entries", required(entries)));
    }

    /** A struct whose fields are named f0, f1 and so on. */
    public static Field struct(Field... children) {
        return of(
                ArrowType.Struct.INSTANCE,
                IntStream.range(0, children.length)
                        .mapToObj(i -> named("f" + i, children[i]))
                        .toArray(Field[]::new));
    }
}
