package dev.sarissa.types;

import static dev.sarissa.testing.SampleFields.INT;
import static dev.sarissa.testing.SampleFields.STRING;
import static dev.sarissa.testing.SampleFields.list;
import static dev.sarissa.testing.SampleFields.named;
import static dev.sarissa.testing.SampleFields.of;
import static dev.sarissa.testing.SampleFields.required;
import static dev.sarissa.testing.SampleFields.struct;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.InvalidInputException;
import dev.sarissa.testing.RandomBatches;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnMatcherTest {
    private static final Field ID = named("id", required(of(INT)));
    private static final Field TEXT = named("text", of(STRING));
    private static final Field SCORE = named("score", of(INT));
    private static final List<Field> TARGET = List.of(ID, TEXT, SCORE);

    private final BufferAllocator allocator = new RootAllocator();

    @AfterEach
    void close() {
        allocator.close();
    }

    @Test
    void arrangesByNameWithoutOwning() {
        try (VectorSchemaRoot batch = new RandomBatches(1).next(List.of(SCORE, ID), 5, allocator)) {
            ColumnMatcher matcher = subset(batch.getSchema(), TARGET);
            matcher.arrange(batch, 0, allocator, view -> {
                assertThat(view.getSchema().getFields()).containsExactly(ID, SCORE);
                assertThat(view.getVector(0)).isSameAs(batch.getVector(1));
                assertThat(view.getRowCount()).isEqualTo(5);
            });
            assertThat(matcher.present()).containsExactly(0, 2);
            assertThat(batch.getVector(0).getValueCount()).isEqualTo(5);
        }
    }

    @Test
    void refusesASchemaThatDoesNotFit() {
        assertRefused(() -> all(schema(ID, TEXT), TARGET), "lacks column 'score'");
        assertRefused(() -> subset(schema(TEXT), TARGET), "lacks column 'id'");
        assertRefused(() -> subset(schema(ID, ID), TARGET), "two columns named 'id'");
        assertRefused(() -> subset(schema(ID, named("txet", TEXT)), TARGET), "Did you mean 'text'?");
        assertRefused(() -> subset(schema(named("id", of(STRING))), TARGET), "'id' is int32, but the data has string");
    }

    @Test
    void refusesABatchThatDepartsFromItsSchema() {
        ColumnMatcher matcher = subset(schema(ID, SCORE), TARGET);
        try (VectorSchemaRoot swapped = new RandomBatches(1).next(List.of(SCORE, ID), 5, allocator);
                VectorSchemaRoot ragged = new RandomBatches(1).next(List.of(ID, SCORE), 5, allocator)) {
            ragged.getVector(1).setValueCount(4);
            assertRefused(() -> rows(matcher, swapped), "['score', 'id']");
            assertRefused(() -> rows(matcher, ragged), "'score' has 4 values in a batch of 5 rows");
        }
    }

    @Test
    void refusesANullAtAnyDepthUnlessANullHidesIt() {
        Field strict = named("c", list(struct(required(of(INT)))));
        Field loose = named("c", list(struct(of(INT))));
        ColumnMatcher matcher = all(schema(loose), List.of(strict));
        try (VectorSchemaRoot hidden = new RandomBatches(1).next(List.of(strict), 50, allocator);
                VectorSchemaRoot visible = new RandomBatches(1).next(List.of(loose), 50, allocator)) {
            assertThat(rows(matcher, hidden)).isEqualTo(50);
            assertRefused(() -> rows(matcher, visible), "'c[].f0' is NOT NULL");
            assertRefused(() -> rows(all(schema(loose), List.of(required(loose))), visible), "'c' is NOT NULL");
        }
    }

    @ParameterizedTest
    @CsvSource({"embeding, embedding", "ID, id", "di, id", "x, ''", "unrelated, ''"})
    void suggestsOnlyNearNames(String name, String near) {
        assertThat(NearNames.suggest(name, List.of("id", "y", "embedding")))
                .isEqualTo(near.isEmpty() ? "" : " Did you mean '" + near + "'?");
    }

    private static Schema schema(Field... fields) {
        return new Schema(List.of(fields));
    }

    private static void assertRefused(ThrowingCallable call, String message) {
        assertThatThrownBy(call).isInstanceOf(InvalidInputException.class).hasMessageContaining(message);
    }

    private static ColumnMatcher all(Schema incoming, List<Field> target) {
        return ColumnMatcher.all(incoming, PlainTypes.NO_DICTIONARIES, target);
    }

    private static ColumnMatcher subset(Schema incoming, List<Field> target) {
        return ColumnMatcher.subset(incoming, PlainTypes.NO_DICTIONARIES, target);
    }

    private int rows(ColumnMatcher matcher, VectorSchemaRoot batch) {
        AtomicInteger rows = new AtomicInteger();
        matcher.arrange(batch, 0, allocator, piece -> rows.addAndGet(piece.getRowCount()));
        return rows.get();
    }
}
