package dev.sarissa.types;

import static dev.sarissa.testing.SampleFields.FLOAT;
import static dev.sarissa.testing.SampleFields.INT;
import static dev.sarissa.testing.SampleFields.LONG;
import static dev.sarissa.testing.SampleFields.STRING;
import static dev.sarissa.testing.SampleFields.fixedList;
import static dev.sarissa.testing.SampleFields.largeList;
import static dev.sarissa.testing.SampleFields.list;
import static dev.sarissa.testing.SampleFields.named;
import static dev.sarissa.testing.SampleFields.of;
import static dev.sarissa.testing.SampleFields.required;
import static dev.sarissa.testing.SampleFields.struct;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.InvalidInputException;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.SampleFields;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CastsTest {
    private final BufferAllocator allocator = new RootAllocator();

    @AfterEach
    void leaksNothing() {
        allocator.close();
    }

    private FieldVector cast(FieldVector from, int start, int count, Field field) {
        FieldVector to = field.createVector(allocator);
        try {
            Casts.copy(from, start, count, PlainTypes.NO_DICTIONARIES, to, Casts.Floats.EXACT);
            return to;
        } catch (RuntimeException e) {
            to.close();
            throw e;
        }
    }

    /** What a number or a time stands for, worked out apart from the casts. Null for NaN and the infinities. */
    private static BigDecimal meaning(FieldVector vector, int slot) {
        ArrowType type = vector.getField().getType();
        if (vector instanceof UInt8Vector unsigned) {
            return new BigDecimal(unsigned.getObjectNoOverflow(slot));
        } else if (vector instanceof BaseIntVector integers) {
            return BigDecimal.valueOf(integers.getValueAsLong(slot));
        } else if (vector instanceof FloatingPointVector floats) {
            double value = floats.getValueAsDouble(slot);
            return Double.isFinite(value) ? new BigDecimal(value) : null;
        } else if (type instanceof ArrowType.Decimal) {
            return (BigDecimal) vector.getObject(slot);
        }
        String name = ColumnTypes.describe(vector.getField());
        BigDecimal ticks = BigDecimal.valueOf(
                ((BaseFixedWidthVector) vector).getTypeWidth() == 4
                        ? vector.getDataBuffer().getInt(slot * 4L)
                        : vector.getDataBuffer().getLong(slot * 8L));
        return name.equals("date")
                ? ticks.multiply(BigDecimal.valueOf(86_400))
                : ticks.movePointLeft(
                        name.contains("(ms") ? 3 : name.contains("(us") ? 6 : name.contains("(ns") ? 9 : 0);
    }

    @Test
    void everyNumberAndTimeIsKeptOrRefused() {
        List<Field> types = SampleFields.scalars().stream()
                .filter(field -> !ColumnTypes.describe(field).matches(".*(string|binary|boolean).*"))
                .toList();
        int kept = 0;
        int refused = 0;
        for (Field from : types) {
            try (VectorSchemaRoot batch = new RandomBatches(7, depth -> 0, 1).next(List.of(from), 40, allocator)) {
                for (Field to : types) {
                    for (int row = 0; Casts.isPossible(from, to) && row < batch.getRowCount(); row++) {
                        try (FieldVector cast = cast(batch.getVector(0), row, 1, to)) {
                            checkSame(batch.getVector(0), row, cast);
                            kept++;
                        } catch (MisfitException e) {
                            assertThat(e.row()).isEqualTo(row);
                            refused++;
                        }
                    }
                }
            }
        }
        assertThat(kept).isGreaterThan(3000);
        assertThat(refused).isGreaterThan(3000);
    }

    private void checkSame(FieldVector from, int row, FieldVector cast) {
        BigDecimal before = meaning(from, row);
        BigDecimal after = meaning(cast, 0);
        String what = "%s from %s to %s".formatted(before, from.getName(), cast.getName());
        if (before == null || after == null) {
            assertThat(((FloatingPointVector) cast).getValueAsDouble(0))
                    .as(what)
                    .isEqualTo(Double.valueOf(((FloatingPointVector) from).getValueAsDouble(row)));
        } else if (before.compareTo(after) != 0) {
            assertThat(from.getName() + cast.getName()).as(what).contains("float", "decimal");
            try (FieldVector back = cast(cast, 0, 1, from.getField())) {
                assertThat(meaning(back, 0)).as(what).isEqualByComparingTo(before);
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            127                  | int8           | true
            128                  | int8           | false
            -1                   | uint64         | false
            18446744073709551615 | uint64         | true
            18446744073709551616 | uint64         | false
            -9223372036854775808 | int64          | true
            2.5                  | int32          | false
            16777216             | float32        | true
            16777217             | float32        | false
            9007199254740993     | float64        | false
            0.1                  | float32        | true
            1234567.89           | float32        | false
            65504                | float16        | true
            70000                | float16        | false
            99999999.99          | decimal(10, 2) | true
            100000000            | decimal(10, 2) | false
            0.001                | decimal(10, 2) | false
            """)
    void edgesOfTheNumberTypes(BigDecimal value, String type, boolean fits) {
        Field to = SampleFields.scalars().stream()
                .filter(field -> field.getName().equals(type))
                .findFirst()
                .orElseThrow();
        try (DecimalVector from = new DecimalVector("d", allocator, 38, 10)) {
            from.setSafe(0, value.setScale(10));
            from.setValueCount(1);
            if (!fits) {
                assertThatThrownBy(() -> cast(from, 0, 1, to)).isInstanceOf(MisfitException.class);
                return;
            }
            try (FieldVector there = cast(from, 0, 1, to);
                    FieldVector back = cast(there, 0, 1, from.getField())) {
                assertThat(back.getObject(0)).isEqualTo(from.getObject(0));
            }
        }
    }

    private static Field widened(Field field) {
        if (field.getType() instanceof ArrowType.Map) {
            return named(field.getName(), largeList(widened(field.getChildren().get(0))));
        }
        List<Field> children = new ArrayList<>(
                field.getChildren().stream().map(CastsTest::widened).toList());
        ArrowType type = switch (field.getType().getTypeID()) {
            case List, FixedSizeList -> ArrowType.LargeList.INSTANCE;
            case LargeList -> ArrowType.List.INSTANCE;
            case Utf8 -> ArrowType.LargeUtf8.INSTANCE;
            case Binary, FixedSizeBinary -> ArrowType.LargeBinary.INSTANCE;
            case Int -> new ArrowType.Decimal(20, 0, 128);
            default -> field.getType();
        };
        Collections.reverse(children);
        return new Field(field.getName(), FieldType.nullable(type), children);
    }

    @Test
    void everyNestedTypeComesBackFromAnotherLayout() {
        for (Field field : SampleFields.all()) {
            try (VectorSchemaRoot batch = new RandomBatches(3).next(List.of(field), 100, allocator);
                    FieldVector there = cast(batch.getVector(0), 9, 90, widened(field));
                    FieldVector back = cast(there, 0, 90, field)) {
                BatchCheck.check(VectorSchemaRoot.of(there), PlainTypes.NO_DICTIONARIES);
                assertThat(RandomBatches.rows(VectorSchemaRoot.of(back)))
                        .as(field.getName())
                        .isEqualTo(RandomBatches.rows(batch).subList(9, 99));
            }
        }
    }

    @Test
    void typesOfAnotherSortAreRefusedByTheirPath() {
        Field local = of(new ArrowType.Timestamp(TimeUnit.SECOND, null));
        Field zoned = of(new ArrowType.Timestamp(TimeUnit.SECOND, "+05:30"));
        assertRefused(local, zoned, "is timestamp(s, +05:30), but the data has timestamp(s). Give the values the time");
        assertRefused(zoned, local, "has timestamp(s, +05:30). Convert the values to local times");
        assertRefused(
                list(struct(of(STRING))), largeList(struct(of(INT))), "'c[].f0' is int32, but the data has string");
        assertRefused(struct(of(INT), of(INT)), struct(of(INT)), "no place for the field 'f1'");
        assertRefused(struct(of(INT)), struct(of(INT), required(of(INT))), "lacks the field 'c.f1'");
        assertRefused(tensor("{\"shape\": [3, 2]}"), tensor("{\"shape\":[2,3]}"), "[2,3], but the data has");
        assertThat(Casts.isPossible(tensor("{\"permutation\":[0,1], \"shape\":[2, 3]}"), tensor("{\"shape\":[2,3]}")))
                .isTrue();
        assertThat(Casts.isPossible(list(of(LONG)), tensor("{\"shape\":[2,3]}")))
                .isTrue();
    }

    private static Field tensor(String parameters) {
        Field storage = fixedList(of(FLOAT), 6);
        Map<String, String> metadata =
                Map.of("ARROW:extension:name", "arrow.fixed_shape_tensor", "ARROW:extension:metadata", parameters);
        return new Field("t", new FieldType(true, storage.getType(), null, metadata), storage.getChildren());
    }

    private static void assertRefused(Field from, Field to, String message) {
        assertThatThrownBy(() -> Casts.checkPossible(from, named("c", to)))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(message);
    }

    @Test
    void utf8IsCheckedAsTheJdkChecksIt() {
        SplittableRandom random = new SplittableRandom(5);
        byte[] edges = HexFormat.of().parseHex("007f808f909fa0bfc0c1c2dfe0e1edeff0f4f5ff");
        byte[] sound = "plain text of some length, \u00e9 \u8a9e \ud83d\ude00 and more".getBytes(UTF_8);
        int valid = 0;
        try (ArrowBuf buffer = allocator.buffer(sound.length)) {
            for (int round = 0; round < 100_000; round++) {
                byte[] bytes = Arrays.copyOf(sound, random.nextInt(1, sound.length + 1));
                for (int at = random.nextInt(bytes.length); at < bytes.length && random.nextInt(4) > 0; at++) {
                    bytes[at] = edges[random.nextInt(edges.length)];
                }
                buffer.setBytes(0, bytes);
                boolean expected = !UTF_8.newDecoder()
                        .decode(ByteBuffer.wrap(bytes), CharBuffer.allocate(bytes.length), true)
                        .isError();
                assertThat(Utf8.isValid(buffer, 0, bytes.length)).isEqualTo(expected);
                valid += expected ? 1 : 0;
            }
        }
        assertThat(valid).isBetween(10_000, 90_000);
    }
}
