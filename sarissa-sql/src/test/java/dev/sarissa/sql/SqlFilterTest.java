package dev.sarissa.sql;

import static dev.sarissa.testing.LimitsPage.assertMax;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.ConflictException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.Scan;
import dev.sarissa.ScanTask;
import dev.sarissa.Session;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.WriteOptions;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.Kind;
import dev.sarissa.sql.value.SqlTypes;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.SampleFields;
import dev.sarissa.testing.TableFixture;
import dev.sarissa.types.Batches;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.duckdb.DuckDBResultSet;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Filters that the core and DuckDB evaluate together. */
class SqlFilterTest {
    private static final int ROWS = 600;

    /** In {@code roll(id, k, n)}, each row gets its own number below n for each k. */
    private static final String RANDOM_ROWS = """
            CREATE OR REPLACE MACRO roll(id, k, n) AS (hash(id || '/' || k || '/%d') %% n)::INT;
            CREATE OR REPLACE TABLE rows AS SELECT id,
              if(roll(id, 1, 6) > 0, roll(id, 2, 20) - 5, NULL) AS n,
              [0.5, -0.0, 'NaN'::DOUBLE, 7, NULL, -3.25][roll(id, 3, 6) + 1]::DOUBLE AS x,
              ['HTTP://A.org/x', 'https://b.de', 'é AND ü', '', NULL, '42', 'it''s'][roll(id, 4, 7) + 1] AS url,
              [['x', 'y'], [], NULL, ['y', NULL], ['x']][roll(id, 5, 5) + 1] AS tags,
              if(roll(id, 6, 4) > 0, MAP {'a': roll(id, 7, 3), ['b', 'c'][roll(id, 8, 2) + 1]: 1}, NULL) AS m,
              if(roll(id, 9, 5) > 0, {'lang': ['de', 'EN', NULL][roll(id, 10, 3) + 1], 'end': roll(id, 11, 9)}, NULL) AS meta,
              TIMESTAMPTZ '2024-01-30 20:00:00+00' + INTERVAL (roll(id, 12, 72)) HOUR AS seen,
              (roll(id, 13, 1000) / 100)::DECIMAL(6, 2) AS "unit price",
              [roll(id, 14, 3), 1]::FLOAT[2] AS v,
              [true, false, NULL][roll(id, 15, 3) + 1] AS ok,
              ('123e4567-e89b-12d3-a456-42661417400' || roll(id, 16, 3))::UUID AS u
            FROM range(%d) AS ids(id)""";

    private static final List<String> PLAIN = List.of(
            "id < #0",
            "id BETWEEN #0 AND 4#0",
            "n >= #",
            "n NOT IN (#, 1, NULL)",
            "x > 0",
            "url LIKE '%//%'",
            "url = 'é AND ü'",
            "tags IS NULL",
            "meta.lang = 'de'",
            "seen < '2024-02-01'",
            "\"unit price\" <= #.5",
            "ok",
            "NULL");

    private static final List<String> BEYOND = List.of(
            "id % 10 = #",
            "(n + 1) * 2 > #",
            "n + 1 BETWEEN 2 AND #",
            "n IN (1, # - 2, NULL)",
            "n IS DISTINCT FROM #",
            "isnan(x)",
            "lower(url) LIKE 'http%'",
            "url ILIKE '%a.ORG%'",
            "url.length() > #",
            "url || 'x' = $q$é AND üx$q$",
            "url = E'it\\'s'",
            "regexp_matches(url, '^h|\\)') /* OR /* ( */ ' */",
            "TRY_CAST(url AS INT) > # -- AND (\n",
            "list_contains(tags, 'x')",
            "tags[1] = 'y'",
            "tags = ['x']",
            "len(list_filter(tags, lambda n: n = 'x' OR n IS NULL)) > 0",
            "array_to_string(tags, '-') = 'x-y'",
            "m['a'] = 1",
            "m.b = 1",
            "upper(meta.lang) = 'EN'",
            "CASE WHEN ok AND meta.end > # THEN n > 0 OR x < 1 ELSE NULL END",
            "hour(seen) < #",
            "seen::DATE = DATE '2024-01-30' + INTERVAL 1 DAY",
            "round(\"unit price\") = #",
            "array_inner_product(v, [1, 1]::FLOAT[2]) >= 2",
            "(n > 3) = (x > 0)",
            "coalesce(ok, n > #)",
            "coalesce(u, NULL) = '123e4567-e89b-12d3-a456-426614174001'",
            "id < 1_00",
            "# + 1 > 5");

    private static Session session;
    private static Connection duck;
    private static Statement oracle;
    private static Table table;

    @BeforeAll
    static void start() throws SQLException, IOException {
        Properties settings = new Properties();
        settings.put("autoinstall_known_extensions", "false");
        settings.put("autoload_known_extensions", "false");
        settings.put("threads", "1");
        session = Session.create();
        duck = DriverManager.getConnection("jdbc:duckdb:", settings);
        oracle = duck.createStatement();
        oracle.execute("SET TimeZone = 'UTC'");
        table = create(0);
    }

    @AfterAll
    static void leaksNothing() throws SQLException {
        duck.close();
        assertThat(session.allocator().getAllocatedMemory()).isZero();
        session.close();
    }

    /** Makes the same random rows in a new table and in the oracle. */
    private static Table create(int seed) throws SQLException, IOException {
        oracle.execute(RANDOM_ROWS.formatted(seed, ROWS));
        String columns =
                "id BIGINT, n INTEGER, x DOUBLE, url VARCHAR, tags VARCHAR[], m MAP(VARCHAR, INTEGER), meta STRUCT(lang"
                        + " VARCHAR, \"end\" INTEGER), seen TIMESTAMPTZ, \"unit price\" DECIMAL(6,2), v FLOAT[2], ok BOOLEAN, u UUID";
        Table made = session.createTable(
                "memory://" + UUID.randomUUID(),
                new Schema(SqlTypes.parse("row", "STRUCT(" + columns + ")").getChildren()));
        try (ArrowReader rows =
                (ArrowReader) oracle.executeQuery("SELECT * REPLACE (u::BLOB AS u) FROM rows ORDER BY id")
                        .unwrap(DuckDBResultSet.class)
                        .arrowExportStream(session.allocator(), ROWS)) {
            made.append(rows, WriteOptions.defaults().withRowsPerFragment(200));
        }
        return made;
    }

    private static String predicate(SplittableRandom random, int depth) {
        if (depth == 0) {
            List<String> forms = random.nextBoolean() ? PLAIN : BEYOND;
            return forms.get(random.nextInt(forms.size())).replace("#", "" + random.nextInt(1, 10));
        }
        String left = predicate(random, random.nextInt(depth));
        String right = predicate(random, depth - 1);
        return List.of("%s AND %s", "%s OR %s", "(%s OR %s)", "%s AND NOT %s", "NOT (%s AND %s)", "NOT (%s OR %s)")
                .get(random.nextInt(6))
                .formatted(left, right);
    }

    private static List<Long> expected(String query) throws SQLException {
        List<Long> values = new ArrayList<>();
        try (ResultSet result = oracle.executeQuery(query)) {
            while (result.next()) {
                values.add(result.getLong(1));
            }
        }
        return values;
    }

    private static Scan where(String predicate) {
        return table.latest().scan().select("id").where(predicate);
    }

    private static SqlFunction set(Table in, String assignment) {
        return SqlFunction.compile(List.of(assignment), in.latest().schema(), session.allocator());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void scansCountsDeletesAndUpdatesChooseTheRowsThatDuckDbDoes(int seed) throws SQLException, IOException {
        Table changing = create(seed);
        SplittableRandom random = new SplittableRandom(seed);
        for (int round = 1; round <= 90; round++) {
            String sql = predicate(random, random.nextInt(4));
            Scan scan = changing.latest().scan().select("id").where(sql);
            List<Long> ids = expected("SELECT id FROM rows WHERE (%s) IS TRUE ORDER BY id".formatted(sql));
            assertThat(Longs.values(scan)).as(sql).isEqualTo(ids);
            if (round % 30 == 0) {
                assertThat(scan.count()).as(sql).isEqualTo(ids.size());
                String some = "(%s) AND id %% 7 = %d".formatted(sql, round / 30);
                assertThat(changing.delete(some).rows())
                        .isEqualTo(oracle.executeUpdate("DELETE FROM rows WHERE " + some));
            } else if (round % 15 == 0) {
                assertThat(set(changing, "n = id % 13 - 2")
                                .update(changing, scan)
                                .rows())
                        .isEqualTo(oracle.executeUpdate("UPDATE rows SET n = id % 13 - 2 WHERE " + sql));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void columnsOfEveryTypeReachDuckDbWithTheirNulls(boolean withMaps) throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        List<Field> types = new ArrayList<>(SampleFields.all());
        IntStream.range(0, 40).forEach(i -> types.add(SampleFields.random(random, 3, true)));
        // DuckDB holds these in microseconds, which random seconds or milliseconds overflow, and random nanoseconds
        // fall between.
        types.removeIf(type ->
                type.toString().matches(".*(Duration\\((MILLI|NANO)?SECOND|Timestamp\\((MILLI)?SECOND, (?!null)).*"));
        types.removeIf(type -> Fields.contains(type, Kind.MAP) != withMaps);
        // Longer random maps would repeat keys, which DuckDB refuses.
        RandomBatches values = new RandomBatches(1, depth -> 0.2, withMaps ? 1 : 5);
        List<Field> fields = IntStream.range(0, types.size())
                .mapToObj(i -> SampleFields.named("c" + i, types.get(i)))
                .toList();
        try (ArrowReader rows = Longs.reader(values.next(fields, 40, session.allocator()), session.allocator())) {
            Scan scan = session.createTable("memory://types-" + withMaps, rows)
                    .latest()
                    .scan();
            Scan some = scan.select(Scan.ROW_ID).where("_rowid NOT IN (1, 8, 9)");
            assertThat(fields)
                    .allSatisfy(field -> assertThat(Longs.values(
                                    some.where("if(%s IS NULL, false, hash(%<s) >= 0)".formatted(field.getName()))))
                            .isEqualTo(Longs.values(some.where(field.getName() + " IS NOT NULL"))));
        }
    }

    @Test
    void theCoreStillPrunesAndOnlyTheUsedColumnsAreRead() {
        assertThat(where("id % 10 = 0 AND id >= 400").explain().fragmentsScanned())
                .isEqualTo(1);
        assertThat(where("(id < 5 AND isnan(x)) OR (n + 1 > 0 AND id > 590)")
                        .explain()
                        .fragmentsScanned())
                .isEqualTo(2);
        assertThat(where("NOT (id % 10 = 0 OR id < 400)").explain().fragmentsScanned())
                .isEqualTo(1);
        assertThat(where("lower(URL) = `meta`.lang || 'n'").columnsRead()).containsExactly("id", "url", "meta");
    }

    @Test
    void rowsThatAreDeletedOrAlreadyDecidedRaiseNoError() throws SQLException, IOException {
        Table mixed = create(3);
        long numbers = mixed.latest().scan().where("url = '42'").count();
        Scan all = mixed.latest().scan();
        assertThatThrownBy(all.where("url::INT > 3")::count)
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll("failed on a row", "Could not convert", "TRY(");
        assertThatThrownBy(() -> mixed.delete("url::INT > 3")).isInstanceOf(InvalidInputException.class);
        assertThat(mixed.latest().rowCount()).isEqualTo(ROWS);

        assertThat(all.where("url::INT > 3 AND url LIKE '4_'").count()).isEqualTo(numbers);
        assertThat(all.where("url::INT > 3").where("url LIKE '4_'").count()).isEqualTo(numbers);
        assertThat(all.where("url::INT < 3 OR url <> '42'").count())
                .isEqualTo(all.where("url <> '42'").count());
        mixed.delete("url <> '42'");
        assertThat(mixed.latest().scan().where("url::INT > 3").count()).isEqualTo(numbers);
    }

    @Test
    void aDeleteConflictsIfAColumnThatOnlyDuckDbReadHasChanged() throws SQLException, IOException {
        Table raced = create(4);
        Snapshot before = raced.latest();
        set(raced, "n = 1").update(raced, before.scan());
        assertThatThrownBy(() -> raced.delete(before.scan().where("n % 2 = 0"))).isInstanceOf(ConflictException.class);
    }

    @Test
    void tasksTravelAndRunSideBySide() {
        List<ScanTask> tasks = where("id % 10 = 0 AND NOT (id < 100 OR len(tags) = 99 IS TRUE)")
                .tasks()
                .flatMap(task -> task.split(20).stream())
                .map(TableFixture::copy)
                .toList();
        assertThat(tasks.parallelStream()
                        .mapToLong(task -> {
                            long[] rows = {0};
                            Batches.drain(task.read(session), batch -> rows[0] += batch.getRowCount());
                            return rows[0];
                        })
                        .sum())
                .isEqualTo(50);
    }

    @Test
    void aJobFillsAColumnThatAFilterThenReads() throws SQLException, IOException {
        Table filled = create(5);
        SqlFunction half = set(filled, "half = id // 2");
        Job job = half.job(filled, "half").begin();
        job.run(half);
        assertThat(filled.staged(job).scan().where("half * 2 = id").count()).isEqualTo(ROWS / 2);
        assertThatThrownBy(set(filled, "half = id // 3").job(filled, "half")::begin)
                .hasMessageContaining("half");
        filled.publish(job);
        assertThat(filled.latest().scan().where("half * 2 = id").count()).isEqualTo(ROWS / 2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            id % 2 = 0 AND ulr = 'a'              | 16 | There is no column 'ulr'. Did you mean 'url'?
            lower(ulr) = 'a'                      | 7  | There is no column 'ulr'. Did you mean 'url'?
            lower(url) = "hello"                  | 14 | put it in single quotes
            unit price > 3                        | 1  | "unit price" in double quotes
            id % 2 = 0 AND id = 'one'             | 21 | Cannot compare 'id', which holds numbers, with strings
            id = 1 AN n = 2                       | 8  | Expected AND, OR or the end
            url LIKEE 'a'                         | 5  | Expected a comparison
            id IN ()                              | 8  | Expected a column or a value
            id % 2 = 0 AND                        | 15 | Expected a column or a value
            concat('é') = 'a' n                   | 19 | one expression
            lower(url) LIKE                       | 12 | Syntax error
            lower(url = 'a'                       | 13 | Syntax error
            n > 0 AND lowr(url) = 'a'             | 11 | Did you mean "lower"?
            lower(id) = 'a'                       | 1  | No function matches
            id % 10                               | 1  | not a boolean, but BIGINT
            ok AND length(url)                    | 8  | not a boolean
            id % 2 = 0; SELECT 1                  | 11 | Unexpected ';'
            id % 2 = 0 UNION SELECT true          | 12 | one expression
            id % 2 = 0 LIMIT 1                    | 12 | one expression
            id % 2 = 0) OR (true                  | 11 | Expected AND, OR or the end
            id % 2 = 0 /* OR true                 | 12 | never closed
            id IN (SELECT 1)                      | 1  | subquery
            EXISTS (FROM read_text('notes.txt'))  | 1  | subquery
            id > avg(id)                          | 1  | aggregate
            unnest(tags) = 'x'                    | 1  | UNNEST
            row_number() OVER () < 3              | 1  | window
            id = ?                                | 1  | parameter
            current_setting('threads') = 1        | 1  | only its row
            'threads'.current_setting() = 1       | 1  | only its row
            random() < 0.1                        | 1  | hash(_rowid) % 10 = 0
            seen > now() - INTERVAL 1 DAY         | 1  | cannot read the clock
            seen > current_date - 1               | 8  | cannot read the clock
            seen > current_timestamp              | 8  | cannot read the clock
            seen.age() > INTERVAL 1 DAY           | 1  | cannot read the clock
            len(range(id)) > 3                    | 1  | at most 1000
            url.repeat(n) = ''                    | 1  | at most 1000
            """)
    void refusalsPointAtThePlace(String sql, int character, String problem) {
        assertThatThrownBy(() -> where(sql))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll("at character " + character + ":", problem);
    }

    @Test
    void columnsThatDifferOnlyInCaseAreNotMixedUp() throws IOException {
        Table twins = session.createTable("memory://twins", Longs.schema("a", "A", "sarissa position"));
        try (ArrowReader rows = Longs.reader(
                Longs.batch(session.allocator(), 4, row -> row + 10L, "a", "sarissa position"), session.allocator())) {
            twins.append(rows);
        }
        Scan scan = twins.latest().scan().select("a");
        assertThat(Longs.values(scan.where("\"sarissa position\" % 2 = 1"))).containsExactly(11L, 13L);
        assertThat(scan.where("A + 1 IS NULL AND a > 0").count()).isEqualTo(4);
        assertThatThrownBy(() -> scan.where("A + 1 IS NULL AND a + 1 > 0")).hasMessageContaining("cannot tell");
    }

    @Test
    void fieldsThatDifferOnlyInCaseAreRefused() {
        Schema schema = new Schema(List.of(SqlTypes.parse("s", "STRUCT(t STRUCT(a INTEGER, A INTEGER))")));
        Scan scan = session.createTable("memory://twin-fields", schema).latest().scan();
        assertThat(scan.where("s.t.a = 2").count()).isZero();
        assertThatThrownBy(() -> scan.where("s.t.a + 0 = 2"))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("cannot tell 's.t.A'");
    }

    @Test
    void columnsOfNullsAndOfNegativeScalesReachDuckDb() throws IOException {
        Schema schema = new Schema(List.of(
                Field.nullable("n", ArrowType.Null.INSTANCE), Field.nullable("d", new ArrowType.Decimal(3, -2, 128))));
        VectorSchemaRoot batch = VectorSchemaRoot.create(schema, session.allocator());
        ((DecimalVector) batch.getVector("d")).setSafe(0, BigDecimal.valueOf(999, -2));
        batch.setRowCount(2);
        try (ArrowReader rows = Longs.reader(batch, session.allocator())) {
            Table odd = session.createTable("memory://odd", rows);
            Scan scan = odd.latest().scan();
            assertThat(scan.where("coalesce(n, 1) = 1").count()).isEqualTo(2);
            assertThat(scan.where("coalesce(n, d) + 1 = 99901").count()).isEqualTo(1);
            assertThatThrownBy(() -> set(odd, "n = 'x'").update(odd, scan))
                    .hasMessageContaining("'x' is not of type NULL");
        }
    }

    @Test
    void limits() {
        assertMax(
                "Length of the conditions that DuckDB gets",
                length -> where("abs(id) = 1 AND len('%s') > 0".formatted("a".repeat((int) length - 22))));
        assertMax("Size that a function makes in a filter", size -> where("lpad(url, %d, ' ') = ''".formatted(size)));
        assertThatThrownBy(() -> where("abs(".repeat(20_000))).hasMessageContaining("at most 200 deep");
        assertThatThrownBy(() -> where("id" + " + 1".repeat(5000) + " > 0")).hasMessageContaining("depth limit");
        String words = IntStream.range(0, 300).mapToObj(i -> "id * 2 = " + i).collect(Collectors.joining(" OR "));
        assertThat(where(words).count()).isEqualTo(150);
    }
}
