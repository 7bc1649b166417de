package dev.sarissa.internal.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.sarissa.fuzz.Fuzz;
import dev.sarissa.fuzz.Mutator;
import dev.sarissa.testing.RandomPredicates;
import dev.sarissa.testing.StoredTypes;
import dev.sarissa.testing.TableFixture;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Properties;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.duckdb.DuckDBResultSet;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;

/** Random predicates over edge values must select the rows that DuckDB selects, and never prune one of them. */
class PredicateFuzzTest {
    private static final int ROWS = 150;

    private static final List<String> WORDS = List.of(
            ("AND OR NOT IN IS LIKE BETWEEN ESCAPE NULL TRUE DATE TIME TIMESTAMP X :: ( ) , . - ' \" ` % _ \\ = < 1e1100"
                            + " 1e-1100 9999999-12-31 24:00 +18:01 \ud83d st inner_ s bin d76 f16 tz tm span_ns")
                    .split(" "));

    private interface Check {
        void run(FilterSample sample, Statement oracle) throws SQLException, IOException;
    }

    @Test
    void selectsTheSameRows() throws SQLException, IOException {
        withSample(
                1,
                (one, oneOracle) -> withSample(
                        2,
                        (other, otherOracle) -> Fuzz.run(2400, mutator -> {
                            String sql = predicate(mutator);
                            boolean first = mutator.oneIn(2);
                            RoaringBitmap expected = selectedBy(first ? oneOracle : otherOracle, sql);
                            assertThatCode(() -> (first ? one : other).check(sql, expected))
                                    .as("%s", sql)
                                    .doesNotThrowAnyException();
                        })));
    }

    /** DuckDB casts where Sarissa refuses or is exact, so an edited predicate is checked against its own negation. */
    @Test
    void editedPredicates() throws SQLException, IOException {
        withSample(
                1,
                (sample, oracle) -> Fuzz.run(1000, mutator -> {
                    String sql = mutator.edit(predicate(mutator), WORDS);
                    Filter filter = Fuzz.parse(sql.length(), () -> sample.parse(sql));
                    RoaringBitmap selected = sample.matches(TableFixture.copy(filter));
                    sample.check(sql, selected);
                    sample.check("(" + sql + "\n) AND NOT (" + sql + "\n)", new RoaringBitmap());
                    sample.check("NOT (NOT (" + sql + "\n) OR FALSE)", selected);
                }));
    }

    private static String predicate(Mutator mutator) {
        return new RandomPredicates(mutator.random()).predicate(mutator.random().nextInt(3));
    }

    private static void withSample(long seed, Check check) throws SQLException, IOException {
        Properties settings = new Properties();
        settings.put("autoinstall_known_extensions", "false");
        settings.put("autoload_known_extensions", "false");
        settings.put("threads", "1");
        try (BufferAllocator allocator = new RootAllocator();
                Connection duck = DriverManager.getConnection("jdbc:duckdb:", settings);
                Statement export = duck.createStatement();
                Statement oracle = duck.createStatement()) {
            oracle.execute("SET TimeZone = 'UTC'");
            oracle.execute(tableSql(new SplittableRandom(seed)));
            try (ArrowReader reader = (ArrowReader) export.executeQuery("FROM sample ORDER BY id")
                    .unwrap(DuckDBResultSet.class)
                    .arrowExportStream(allocator, ROWS)) {
                assertThat(reader.loadNextBatch()).isTrue();
                try (VectorSchemaRoot batch = StoredTypes.convert(reader.getVectorSchemaRoot(), allocator)) {
                    check.run(new FilterSample(batch, allocator), oracle);
                }
            }
        }
    }

    private static RoaringBitmap selectedBy(Statement oracle, String sql) throws SQLException {
        RoaringBitmap rows = new RoaringBitmap();
        try (ResultSet result = oracle.executeQuery("SELECT id, (" + sql + ") IS TRUE FROM sample")) {
            while (result.next()) {
                if (result.getBoolean(2)) {
                    rows.add(result.getInt(1));
                }
            }
        }
        return rows;
    }

    private static String tableSql(SplittableRandom random) {
        String columns = RandomPredicates.SPECS.stream()
                .map(spec -> "TRY_CAST(" + cells(spec.values(), random) + " AS " + spec.type() + ") AS " + spec.name())
                .collect(Collectors.joining(", "));
        return "CREATE TABLE sample AS SELECT *, CASE WHEN id % 7 > 0 THEN"
                + " {'x': i16, 'inner_': CASE WHEN id % 5 > 0 THEN {'y': t} END} END AS st"
                + " FROM (SELECT range::INTEGER AS id, " + columns + " FROM range(" + ROWS + "))";
    }

    private static String cells(List<String> values, SplittableRandom random) {
        return IntStream.range(0, ROWS)
                .mapToObj(row -> values.get(random.nextInt(values.size())).replace("::DOUBLE", ""))
                .map(value -> random.nextInt(8) == 0 ? "NULL" : value.startsWith("'") ? value : "'" + value + "'")
                .collect(Collectors.joining(", ", "[", "][range + 1]"));
    }
}
