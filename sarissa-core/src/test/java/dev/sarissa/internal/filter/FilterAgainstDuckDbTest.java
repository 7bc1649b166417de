package dev.sarissa.internal.filter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.testing.RandomPredicates;
import dev.sarissa.testing.StoredTypes;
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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

/** Random predicates over edge values must select the rows that DuckDB selects, and never prune one of them. */
class FilterAgainstDuckDbTest {
    private static final int ROWS = 150;

    private SplittableRandom random = new SplittableRandom(0);

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void selectsTheSameRows(long seed) throws SQLException, IOException {
        random = new SplittableRandom(seed);
        Properties settings = new Properties();
        settings.put("autoinstall_known_extensions", "false");
        settings.put("autoload_known_extensions", "false");
        settings.put("threads", "1");
        try (BufferAllocator allocator = new RootAllocator();
                Connection duck = DriverManager.getConnection("jdbc:duckdb:", settings);
                Statement export = duck.createStatement();
                Statement oracle = duck.createStatement()) {
            oracle.execute("SET TimeZone = 'UTC'");
            oracle.execute(tableSql());
            try (ArrowReader reader = (ArrowReader) export.executeQuery("FROM sample ORDER BY id")
                    .unwrap(DuckDBResultSet.class)
                    .arrowExportStream(allocator, ROWS)) {
                assertThat(reader.loadNextBatch()).isTrue();
                try (VectorSchemaRoot batch = StoredTypes.convert(reader.getVectorSchemaRoot(), allocator)) {
                    Sample sample = new Sample(batch, allocator);
                    for (int i = 0; i < 1200; i++) {
                        String sql = new RandomPredicates(random).predicate(i % 3);
                        sample.check(sql, selectedBy(oracle, sql));
                    }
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

    private String tableSql() {
        String columns = RandomPredicates.SPECS.stream()
                .map(spec -> "TRY_CAST(" + cells(spec.values()) + " AS " + spec.type() + ") AS " + spec.name())
                .collect(Collectors.joining(", "));
        return "CREATE TABLE sample AS SELECT *, CASE WHEN id % 7 > 0 THEN"
                + " {'x': i16, 'inner_': CASE WHEN id % 5 > 0 THEN {'y': t} END} END AS st"
                + " FROM (SELECT range::INTEGER AS id, " + columns + " FROM range(" + ROWS + "))";
    }

    private String cells(List<String> values) {
        return IntStream.range(0, ROWS)
                .mapToObj(row -> values.get(random.nextInt(values.size())).replace("::DOUBLE", ""))
                .map(value -> random.nextInt(8) == 0 ? "NULL" : value.startsWith("'") ? value : "'" + value + "'")
                .collect(Collectors.joining(", ", "[", "][range + 1]"));
    }
}
