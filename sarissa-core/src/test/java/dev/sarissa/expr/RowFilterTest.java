package dev.sarissa.expr;

import static dev.sarissa.testing.SampleFields.named;
import static dev.sarissa.testing.SampleFields.of;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.internal.filter.Filter;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.testing.SampleFields;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.TimeNanoVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.junit.jupiter.api.Test;

class RowFilterTest {
    private static final String NAME = "it's \"a\".b -- AND";
    private static final Term X = Term.column(NAME);

    /** The rows that pass a filter, of a column that has these values and then a null. */
    @SuppressWarnings("unchecked")
    private static <V, T> int[] matches(RowFilter filter, ArrowType type, List<T> values, Setter<V, T> setter) {
        Column column = new Column(1, named(NAME, of(type)));
        try (BufferAllocator allocator = new RootAllocator();
                FieldVector vector = column.field().createVector(allocator)) {
            IntStream.range(0, values.size()).forEach(row -> setter.set((V) vector, row, values.get(row)));
            vector.setValueCount(values.size() + 1);
            Filter parsed = Filter.parse(filter.sql(), List.of(column));
            return parsed.matches(parsed.columns().isEmpty() ? List.of() : List.of(vector), values.size() + 1)
                    .toArray();
        }
    }

    private interface Setter<V, T> {
        void set(V vector, int row, T value);
    }

    private static int[] amongLongs(RowFilter filter) {
        return matches(
                filter,
                SampleFields.LONG,
                List.of(Long.MIN_VALUE, -1L, 0L, 7L),
                (BigIntVector v, int row, Long n) -> v.setSafe(row, n));
    }

    /** Each value equals its own term, and no other's. */
    private static <V, T> void assertExact(ArrowType type, List<T> values, List<Term> terms, Setter<V, T> setter) {
        for (int i = 0; i < terms.size(); i++) {
            assertThat(matches(X.equalTo(terms.get(i)), type, values, setter))
                    .as("%s", terms.get(i))
                    .containsExactly(i);
        }
    }

    @Test
    void comparisonsAndLogic() {
        Term zero = Term.of(0);
        assertThat(amongLongs(X.equalTo(Term.of(Long.MIN_VALUE)))).containsExactly(0);
        assertThat(amongLongs(X.lessThan(zero))).containsExactly(0, 1);
        assertThat(amongLongs(X.atMost(Term.of(-1)).not())).containsExactly(2, 3);
        assertThat(amongLongs(X.greaterThan(zero).or(X.isNull()))).containsExactly(3, 4);
        assertThat(amongLongs(X.isNull().or(X.atLeast(zero)).and(X.atMost(zero))))
                .containsExactly(2);
        assertThat(amongLongs(X.atLeast(zero).and(X.atMost(zero)).not())).containsExactly(0, 1, 3);
        assertThat(amongLongs(X.in(List.of(zero, Term.NULL)).not())).isEmpty();
        assertThat(amongLongs(X.in(List.of()).not())).hasSize(5);
        RowFilter chain =
                LongStream.range(0, 1000).mapToObj(n -> X.equalTo(Term.of(n))).reduce(RowFilter.FALSE, RowFilter::or);
        assertThat(amongLongs(chain)).containsExactly(2, 3);
    }

    @Test
    void textStaysText() {
        List<String> texts = List.of("a%b", "a_b", "a!b", "a\\b", "' OR TRUE --", "", "é");
        Setter<VarCharVector, String> setter = (vector, row, text) -> vector.setSafe(row, text.getBytes(UTF_8));
        assertExact(SampleFields.STRING, texts, texts.stream().map(Term::of).toList(), setter);
        for (int i = 0; i < 5; i++) {
            String text = texts.get(i);
            for (RowFilter filter :
                    List.of(X.startsWith(text.substring(0, 2)), X.endsWith(text.substring(1)), X.contains(text))) {
                assertThat(matches(filter, SampleFields.STRING, texts, setter))
                        .as("%s", filter)
                        .containsExactly(i);
            }
        }
        List<byte[]> bytes = List.of(new byte[0], new byte[] {0}, new byte[] {'\'', -1});
        assertExact(
                ArrowType.Binary.INSTANCE,
                bytes,
                bytes.stream().map(Term::of).toList(),
                (VarBinaryVector v, int row, byte[] b) -> v.setSafe(row, b));
    }

    @Test
    void numbersAreExact() {
        List<Double> doubles = List.of(
                0.1, Math.nextUp(0.1), -Double.MIN_VALUE, Double.MAX_VALUE, Double.NaN, Double.NEGATIVE_INFINITY);
        assertExact(
                new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE),
                doubles,
                doubles.stream().map(d -> Term.of(d)).toList(),
                (Float8Vector v, int row, Double d) -> v.setSafe(row, d));
        Setter<Float4Vector, Float> floats = (vector, row, value) -> vector.setSafe(row, value);
        assertExact(SampleFields.FLOAT, List.of(0.1f), List.of(Term.of(0.1f)), floats);
        assertThat(matches(X.equalTo(Term.of(0.1)), SampleFields.FLOAT, List.of(0.1f), floats))
                .isEmpty();
        List<BigDecimal> decimals = List.of(new BigDecimal("1E-38"), new BigDecimal("-0." + "9".repeat(38)));
        assertExact(
                new ArrowType.Decimal(38, 38, 128),
                decimals,
                decimals.stream().map(Term::of).toList(),
                (DecimalVector v, int row, BigDecimal d) -> v.setSafe(row, d));
    }

    @Test
    void timesAreExact() {
        List<Integer> days = List.of(Integer.MIN_VALUE, -719_600, 0, Integer.MAX_VALUE);
        assertExact(
                new ArrowType.Date(DateUnit.DAY),
                days,
                days.stream().map(day -> Term.of(LocalDate.ofEpochDay(day))).toList(),
                (DateDayVector v, int row, Integer day) -> v.setSafe(row, day));
        List<Long> nanos = List.of(0L, 1L, 86_399_999_999_999L);
        assertExact(
                new ArrowType.Time(TimeUnit.NANOSECOND, 64),
                nanos,
                nanos.stream().map(n -> Term.of(LocalTime.ofNanoOfDay(n))).toList(),
                (TimeNanoVector v, int row, Long n) -> v.setSafe(row, n));
        assertExact(
                new ArrowType.Timestamp(TimeUnit.NANOSECOND, "Asia/Tokyo"),
                List.of(-1L, 60_000_000_000L),
                List.of(Term.of(Instant.EPOCH.minusNanos(1)), Term.of(LocalDateTime.of(1970, 1, 1, 0, 1))),
                (TimeStampVector v, int row, Long n) -> v.setSafe(row, n));
    }
}
