package dev.sarissa.spark.internal.types;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VarCharVector;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ColumnsTest {
    private static final int ROWS = 20_000;

    /** The strings differ in little: in their length alone, by zero bytes, or at the edge of a word. */
    @ParameterizedTest
    @ValueSource(ints = {1, 200, ShortStrings.DISTINCT_MAX, ROWS})
    void everyStringKeepsItsValueHoweverManyRepeat(int distinct) {
        SplittableRandom random = new SplittableRandom(distinct);
        List<String> palette = Stream.generate(() -> random.ints(random.nextInt(19), 0, 8)
                        .map(draw -> draw == 0 ? 'é' : draw == 1 ? 'a' : 0)
                        .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                        .toString())
                .limit(distinct)
                .toList();
        List<String> values = random.ints(ROWS, -1, distinct)
                .mapToObj(i -> i < 0 ? null : palette.get(i))
                .toList();

        show(
                values,
                column -> assertThat(IntStream.range(0, ROWS)
                                .mapToObj(row -> Objects.toString(column.getUTF8String(row), null))
                                .toList())
                        .isEqualTo(values));
    }

    @Test
    void equalShortStringsAreOneObjectWhoseBytesTakeNoCopy() {
        show(IntStream.range(0, ROWS).mapToObj(row -> "city-" + row % 200).toList(), column -> {
            assertThat(column.getUTF8String(7)).isSameAs(column.getUTF8String(207));
            assertThat(column.getUTF8String(7).getBytes())
                    .isSameAs(column.getUTF8String(207).getBytes());
        });
    }

    private static void show(List<String> values, Consumer<ColumnVector> check) {
        try (BufferAllocator allocator = new RootAllocator();
                VarCharVector vector = new VarCharVector("text", allocator)) {
            for (int row = 0; row < values.size(); row++) {
                if (values.get(row) != null) {
                    vector.setSafe(row, values.get(row).getBytes(UTF_8));
                }
            }
            vector.setValueCount(values.size());
            check.accept(Columns.of(DataTypes.StringType, vector));
        }
    }
}
