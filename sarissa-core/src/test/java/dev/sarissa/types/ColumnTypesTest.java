package dev.sarissa.types;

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
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.InvalidInputException;
import dev.sarissa.testing.SampleFields;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.IntervalUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.UnionMode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ColumnTypesTest {
    static Stream<Field> unstorable() {
        return Stream.of(
                of(new ArrowType.Map(false), struct(of(STRING), of(INT))),
                new Field("d", new FieldType(true, INT, new DictionaryEncoding(0, false, null)), List.of()),
                of(ArrowType.Utf8View.INSTANCE),
                of(ArrowType.BinaryView.INSTANCE),
                of(ArrowType.ListView.INSTANCE, of(INT)),
                of(new ArrowType.Interval(IntervalUnit.MONTH_DAY_NANO)),
                of(new ArrowType.Union(UnionMode.Sparse, new int[] {0}), of(INT)),
                of(ArrowType.RunEndEncoded.INSTANCE, of(INT), of(STRING)),
                of(new ArrowType.Int(24, true)),
                of(new ArrowType.Decimal(39, 0, 128)),
                of(new ArrowType.Decimal(9, 0, 32)),
                of(new ArrowType.Time(TimeUnit.SECOND, 64)),
                of(new ArrowType.FixedSizeBinary(0)),
                of(ArrowType.List.INSTANCE),
                fixedList(of(INT), 0),
                fixedList(fixedList(fixedList(of(INT), 1 << 22), 1 << 22), 1 << 22),
                struct(),
                of(ArrowType.Struct.INSTANCE, of(INT), of(INT)));
    }

    @ParameterizedTest
    @MethodSource("unstorable")
    void refusesByColumnAndType(Field field) {
        for (Field column : List.of(field, list(struct(field)))) {
            assertThatThrownBy(() -> ColumnTypes.checkStorable(named("odd", column)))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContainingAll("'odd'", ColumnTypes.describe(field));
        }
    }

    @Test
    void sameTypeIgnoresOnlyLabels() {
        Field renamed = named("x", required(of(ArrowType.List.INSTANCE, named("element", required(of(INT))))));
        assertThat(ColumnTypes.sameType(list(of(INT)), renamed)).isTrue();
        assertThat(ColumnTypes.sameType(list(of(INT)), list(of(LONG)))).isFalse();
        assertThat(ColumnTypes.sameType(list(of(INT)), largeList(of(INT)))).isFalse();
        assertThat(ColumnTypes.sameType(struct(of(INT)), of(ArrowType.Struct.INSTANCE, of(INT))))
                .isFalse();
    }

    @Test
    void everyTypeHasItsOwnDescription() {
        assertThat(SampleFields.scalars()).map(ColumnTypes::describe).doesNotHaveDuplicates();
        assertThat(ColumnTypes.describe(struct(list(of(STRING)), fixedList(of(INT), 3))))
                .isEqualTo("struct<f0: list<string>, f1: fixed_list<int32>[3]>");
    }
}
