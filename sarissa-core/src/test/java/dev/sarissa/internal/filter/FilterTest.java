package dev.sarissa.internal.filter;

import static dev.sarissa.testing.SampleFields.named;
import static dev.sarissa.testing.SampleFields.of;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.file.SortKeys;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.storage.object.Bounds;
import dev.sarissa.testing.SampleFields;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FilterTest {
    private static final List<Column> COLUMNS = List.of(
            new Column(1, named("id", of(SampleFields.LONG))),
            new Column(2, named("title", of(SampleFields.STRING))),
            new Column(3, named("score", of(SampleFields.FLOAT))),
            new Column(4, named("at", of(new ArrowType.Timestamp(TimeUnit.SECOND, "Europe/Berlin")))),
            new Column(5, named("meta", SampleFields.struct(of(SampleFields.INT)))),
            new Column(6, named("Twin", of(SampleFields.INT))),
            new Column(7, named("TWIN", of(SampleFields.INT))),
            new Column(8, named("odd \"`.name", of(SampleFields.INT))),
            new Column(9, named("date", of(SampleFields.INT))),
            new Column(10, named("tags", SampleFields.list(of(SampleFields.STRING)))),
            Column.ROW_ID,
            Column.ROW_ADDRESS);

    private static Filter parse(String sql) {
        return Filter.parse(sql, COLUMNS);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            ID = 1                        | 1
            ((id)) = (1)                  | 1
            TWIN = 1                      | 7
            "odd ""`.name" = 1            | 8
            `odd "``.name` = 1            | 8
            date = 1                      | 9
            META."f0" = 1                 | 5
            tags IS NULL                  | 10
            _rowid = 1 OR _rowid IS NULL  | 0
            1 < _rowaddr                  | -1
            """)
    void findsColumns(String sql, int fieldId) {
        assertThat(parse(sql).columns()).extracting(Column::id).containsExactly(fieldId);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            ~~                            | 1  | Expected a column or a value
            id = 1 AND titel = 'a'        | 12 | There is no column 'titel'. Did you mean 'title'?
            "ID" = 1                      | 1  | Did you mean 'id'?
            title = "hello"               | 9  | put it in single quotes
            odd = 1                       | 1  | in double quotes
            twin = 1                      | 1  | could be 'Twin' or 'TWIN'
            meta.f1 = 1                   | 6  | There is no field 'f1'
            id.x = 1                      | 4  | 'id' is not a struct
            id = 'one'                    | 6  | Cannot compare 'id', which holds numbers, with strings
            id IN (1, 2, 'x', 4)          | 14 | with strings
            id BETWEEN 1 AND TRUE         | 18 | with booleans
            title < id                    | 9  | 'id', which holds numbers
            tags = 'a'                    | 8  | IS NULL
            1 = 'a'                       | 5  | Cannot compare numbers with strings
            id LIKE '1%'                  | 9  | LIKE needs strings
            title LIKE 'a!' ESCAPE '!'    | 12 | cannot end with its escape character
            title LIKE 'a' ESCAPE '!!'    | 12 | single character
            title ILIKE 'a'               | 7  | Expected a comparison
            at > '2024-02-30'             | 6  | Expected a timestamp
            at > DATE 'soon'              | 11 | Expected a date
            title = 'open                 | 9  | never closed
            (id = 1                       | 8  | Expected )
            id = 1)                       | 7  | Expected AND, OR or the end
            id = 1; DROP TABLE t          | 7  | Unexpected ';'
            id = 1 AND                    | 11 | Expected a column or a value
            id IN ()                      | 8  | Expected a column or a value
            id NOT NULL                   | 8  | Expected IN, BETWEEN or LIKE
            id                            | 1  | not a boolean
            id = 1x                       | 6  | not a number
            id = 1e999999999999           | 6  | at most 1100
            length(title) > 3             | 1  | cannot call functions
            """)
    void errorsPointAtThePlace(String sql, int character, String problem) {
        assertThatThrownBy(() -> parse(sql))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("at character " + character + ":")
                .hasMessageContaining(problem)
                .hasMessageEndingWith("\n  " + sql + "\n  " + " ".repeat(character - 1) + "^");
    }

    @Test
    void otherSqlIsRefusedWithTheModuleThatItNeeds() {
        assertThat(List.of("id % 10 = 0", "id = 1 OR lower(title) = 'a'", "tags[1] = 'a'", "tags = tags"))
                .allSatisfy(sql -> assertThatThrownBy(() -> parse(sql))
                        .isInstanceOf(InvalidInputException.class)
                        .hasMessageContaining("sarissa-sql"));
        assertThatThrownBy(() -> parse("titel = 'a'")).hasMessageNotContaining("sarissa-sql");
    }

    @Test
    void errorsAreShortAndHaveNoControlCharacters() {
        String padding = "id = 1 OR ".repeat(1000);
        assertThatThrownBy(() -> parse(padding + "\"\u001b[2J\" = 1 OR " + padding))
                .message()
                .doesNotContain("\u001b")
                .hasSizeLessThan(300);
    }

    @Test
    void refusesWhatIsTooLongOrTooDeep() {
        int depth = Parser.NESTING_MAX;
        assertThat(parse("(".repeat(depth) + "id = 1" + ")".repeat(depth)).columns())
                .hasSize(1);
        assertThatThrownBy(() -> parse("(".repeat(1_000_000))).hasMessageContaining("at most 200 deep");
        assertThatThrownBy(() -> parse("id = " + "(".repeat(1_000_000))).hasMessageContaining("at most 200 deep");
        assertThatThrownBy(() -> parse("NOT ".repeat(depth + 1) + "TRUE")).hasMessageContaining("at most 200 deep");
        assertThatThrownBy(() -> parse(" ".repeat(Parser.LENGTH_MAX + 1))).hasMessageContaining("the limit is");
        assertThatThrownBy(() -> parse("title = '\ud83d'")).hasMessageContaining("not valid Unicode");
    }

    @Test
    void takesLongListsAndChains() {
        List<String> evens =
                IntStream.range(0, 100_000).mapToObj(i -> "" + 2 * i).toList();
        String[] texts = {"0", "1", "199998", "200000"};
        long[] numbers = {0, 1, 199_998, 200_000};
        assertThat(matches(parse("id IN (" + String.join(",", evens) + ")"), numbers))
                .containsExactly(0, 2);
        assertThat(matches(parse("id = " + String.join(" OR id = ", evens)), numbers))
                .containsExactly(0, 2);
        assertThat(matches(parse("title NOT IN ('" + String.join("','", evens) + "')"), texts))
                .containsExactly(1, 3);
    }

    @Test
    void likeDoesNotBacktrackExponentially() {
        Filter filter = parse("title LIKE '" + "%a".repeat(100) + "%b'");
        assertThat(matches(filter, "a".repeat(5000), "a".repeat(100) + "b", "a".repeat(99) + "b"))
                .containsExactly(1);
    }

    @Test
    void comparesIntegersExactly() {
        long[] values = {Long.MIN_VALUE, 1L << 53, (1L << 53) + 1, Long.MAX_VALUE};
        assertThat(matches(parse("id = 9007199254740993e0"), values)).containsExactly(2);
        assertThat(matches(parse("id > -1e1000 AND id < 1e1000 AND id != 1e-1000"), values))
                .hasSize(4);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            id = 10                                          | true
            id = 9                                           | false
            id > 20                                          | false
            id >= 20                                         | true
            id < 10                                          | false
            id = 12.5                                        | false
            id IN (1, 9, 21)                                 | false
            id IN (1, 15, 21)                                | true
            id NOT BETWEEN 10 AND 20                         | false
            id NOT BETWEEN 10 AND 19                         | true
            id NOT IN (1, NULL)                              | false
            id IS NULL                                       | false
            id = 1 OR title = 'c'                            | true
            id = 10 AND title = 'e'                          | false
            title LIKE 'e%x'                                 | false
            title LIKE 'd%x'                                 | true
            title LIKE '%x'                                  | true
            score > 1e9                                      | true
            score < 0                                        | false
            score BETWEEN 2 AND 'Infinity'                   | false
            at = '1970-01-01 00:00:15'                       | true
            at = '1970-01-01 01:00:15+01:00'                 | true
            at = TIMESTAMP '1970-01-01 01:00:15+01:00'       | true
            at = '1970-01-01 01:00:15'                       | false
            meta.f0 = 1 OR meta.f0 IS NOT NULL OR id = date  | false
            meta.f0 IS NULL                                  | true
            """)
    void prunesSharply(String sql, boolean mayMatch) {
        Bounds tenToTwenty = new Bounds(false, false, true, SortKeys.ofLong(10), SortKeys.ofLong(20));
        Map<Integer, Bounds> bounds = Map.of(
                1,
                tenToTwenty,
                2,
                new Bounds(true, false, true, "b".getBytes(UTF_8), "dz".getBytes(UTF_8)),
                3,
                new Bounds(false, true, true, SortKeys.ofDouble(-0.0), SortKeys.ofDouble(1)),
                4,
                tenToTwenty);
        assertThat(FilterSample.mayMatch(parse(sql), id -> bounds.getOrDefault(id, Bounds.ALL_NULL)))
                .isEqualTo(mayMatch);
    }

    @Test
    void combinesAndTravels() throws IOException, ClassNotFoundException {
        Reference id = Reference.to(COLUMNS.get(0), List.of());
        Filter built = Filter.of(Expressions.not(Expressions.isNull(id)), COLUMNS);
        Filter filter = built.and(parse("id > 1")).and(parse("id IN (1, 2, 4)"));
        assertThat(matches(copy(filter), new long[] {1, 2, 3, 4})).containsExactly(1, 3);

        Filter wide = filter.and(parse("title LIKE '%a_' OR meta.f0 = id OR tags IS NULL OR NULL"));
        assertThat(copy(wide).columns())
                .isEqualTo(wide.columns())
                .extracting(Column::id)
                .containsExactly(1, 2, 5, 10);
    }

    private static Filter copy(Filter filter) throws IOException, ClassNotFoundException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(filter);
        }
        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
            return (Filter) in.readObject();
        }
    }

    private static int[] matches(Filter filter, long[] values) {
        try (BufferAllocator allocator = new RootAllocator();
                BigIntVector vector = new BigIntVector("id", allocator)) {
            IntStream.range(0, values.length).forEach(row -> vector.setSafe(row, values[row]));
            vector.setValueCount(values.length);
            return filter.matches(List.of(vector), values.length).toArray();
        }
    }

    private static int[] matches(Filter filter, String... values) {
        try (BufferAllocator allocator = new RootAllocator();
                VarCharVector vector = new VarCharVector("title", allocator)) {
            IntStream.range(0, values.length).forEach(row -> vector.setSafe(row, values[row].getBytes(UTF_8)));
            vector.setValueCount(values.length);
            return filter.matches(List.of(vector), values.length).toArray();
        }
    }
}
