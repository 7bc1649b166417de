package dev.sarissa.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.InvalidInputException;
import dev.sarissa.sql.value.SqlTypes;
import dev.sarissa.sql.value.ValueGetter;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlFunctionTest {
    private static final Schema TABLE = new Schema(SqlTypes.parse(
                    "row",
                    "STRUCT(id BIGINT, x INTEGER, text VARCHAR, \"it's \"\"odd\"\"\" DOUBLE, s STRUCT(x INTEGER), f FLOAT, day DATE)")
            .getChildren());

    private final BufferAllocator allocator = new RootAllocator();

    @AfterEach
    void leaksNothing() {
        allocator.close();
    }

    private SqlFunction compile(String... assignments) {
        return SqlFunction.compile(List.of(assignments), TABLE, allocator);
    }

    /** Computes an assignment for the ids from 0 up. */
    private List<Object> compute(String assignment, int rows) {
        SqlFunction function = compile(assignment);
        try (VectorSchemaRoot input = VectorSchemaRoot.create(new Schema(List.of(TABLE.findField("id"))), allocator)) {
            for (int row = 0; row < rows; row++) {
                ((BigIntVector) input.getVector(0)).setSafe(row, row);
            }
            input.setRowCount(rows);
            try (VectorSchemaRoot output = function.apply(input)) {
                assertThat(output.getSchema()).isEqualTo(function.outputs());
                return IntStream.range(0, output.getRowCount())
                        .mapToObj(row -> ValueGetter.get(output.getVector(0), row))
                        .toList();
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ID + 1 -- not x                           | [id]         | BIGINT
            'id and x'                                | []           | VARCHAR
            s.x                                       | [s]          | INTEGER
            text.upper()                              | [text]       | VARCHAR
            list_transform([id], lambda x: x + 1)     | [id]         | BIGINT[]
            [x * 2 for x in [id]]                     | [id]         | BIGINT[]
            text -> 'a'                               | [text]       | VARCHAR
            "it's ""odd""\" * 2                       | [it's "odd"] | DOUBLE
            {'text': x}                               | [x]          | STRUCT(text INTEGER)
            map([text], [x])                          | [x, text]    | MAP(VARCHAR, INTEGER)
            [f, 1]::FLOAT[2]                          | [f]          | FLOAT[2]
            """)
    void readsOnlyTheColumnsThatItUses(String expression, String inputs, String type) {
        SqlFunction function = compile("out = " + expression);
        assertThat(function.inputs()).hasToString(inputs);
        assertThat(SqlTypes.name(function.outputs().findField("out"))).isEqualTo(type);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            out = 1; SELECT 2                        | one expression
            out = 1, 2                               | one expression
            out = id FROM other                      | one expression
            out = 1 UNION SELECT 2                   | one expression
            out = id AS other                        | one expression
            out = 1) + (2                            | syntax error
            out = sum(id)                            | aggregate
            out = geomean(id)                        | aggregate
            out = unnest([1, 2])                     | UNNEST
            out = row_number() OVER ()               | window
            out = (FROM read_text('notes.txt'))      | subquery
            out = current_setting('threads')         | only its row
            out = COLUMNS(*)                         | COLUMNS
            out = missing + 1                        | no column 'missing'
            out = id + missing                       | no column 'missing'
            out = NULL                               | Cast it
            day = id                                 | the column is DATE
            out                                      | not an assignment
            """)
    void refusesAllButOneRowWiseExpression(String assignment, String reason) {
        assertThatThrownBy(() -> compile(assignment))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void keepsRowOrder() {
        assertThat(compute("out = id * 2", 200_000))
                .isEqualTo(
                        LongStream.range(0, 200_000).map(id -> id * 2).boxed().toList());
        assertThat(compute("out = array_to_string([id, 1], '-')", 5000))
                .isEqualTo(IntStream.range(0, 5000).mapToObj(id -> id + "-1").toList());
        assertThat(compute("out = 'same'", 2)).containsExactly("same", "same");
    }

    @Test
    void castsToAnExistingColumnOnlyWithoutLoss() {
        assertThat(compute("x = id * 2.0", 2)).containsExactly(0L, 2L);
        assertThat(compute("x = NULL", 1)).containsOnlyNulls();
        assertThat(compute("f = 0.1", 1)).containsExactly(0.1f);
        assertThat(compute("day = '2024-01-31'", 1)).containsExactly(LocalDate.of(2024, 1, 31));
        for (String lossy :
                List.of("x = id / 2", "x = id + 3000000000", "f = id / 3", "day = TIMESTAMP '2024-01-31 10:00'")) {
            assertThatThrownBy(() -> compute(lossy, 2), lossy)
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining("exactly");
        }
    }

    @Test
    void reportsAFailureOnSomeRow() {
        assertThatThrownBy(() -> compute("out = if(id = 4000, error('no good'), id)", 5000))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("no good");
    }

    @Test
    void aFieldOfAStructIsAssignedOnlyThroughItsColumn() {
        assertThatThrownBy(() -> compile("s.x = 1"))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("struct_update");
        assertThat(compile("s = struct_update(s, x := 1)", "s.y = 1").inputs()).containsExactly("s");
    }

    @Test
    void columnsThatDifferOnlyInCaseAreNotMixedUp() {
        Schema twins = new Schema(
                SqlTypes.parse("row", "STRUCT(ab INTEGER, AB INTEGER)").getChildren());
        assertThat(SqlFunction.compile(List.of("c = AB"), twins, allocator).inputs())
                .containsExactly("AB");
        for (String assignment : List.of("c = ab + AB", "c = Ab")) {
            assertThatThrownBy(() -> SqlFunction.compile(List.of(assignment), twins, allocator))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining("cannot tell 'AB'");
        }
    }
}
