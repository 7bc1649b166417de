package dev.sarissa.spark;

import static dev.sarissa.spark.SparkFixture.SPARK;
import static dev.sarissa.spark.SparkFixture.path;
import static dev.sarissa.spark.SparkFixture.rows;
import static dev.sarissa.spark.SparkFixture.sql;
import static dev.sarissa.spark.SparkFixture.table;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Sarissa must answer as Spark does on the same rows in Parquet. */
class ParquetParityTest {
    private static final String ROWS = """
            SELECT id,
              IF(id % 7 = 0, NULL, id % 2 = 0) AS flag,
              CAST(IF(id % 11 = 0, NULL, id % 200 - 100) AS TINYINT) AS tiny,
              CAST(id * 100 - 15000 AS SMALLINT) AS small,
              CAST(IF(id % 5 = 0, NULL, id % 17) AS INT) AS n,
              CAST(id % 13 AS INT) AS m,
              CAST(element_at(array('NaN', 'Infinity', '-Infinity', '-0.0', '0.0', '0.1', NULL, '2.5'), INT(id % 8) + 1) AS FLOAT) AS f,
              CAST(element_at(array('NaN', 'Infinity', '-Infinity', '-0.0', '0.0', '0.1', NULL), INT(id % 7) + 1) AS DOUBLE) AS d,
              CAST(IF(id % 9 = 0, NULL, (id - 150) / 8) AS DECIMAL(9, 3)) AS price,
              CAST((id - 150) * 1234567890123456789012BD AS DECIMAL(38, 5)) AS huge,
              element_at(array('', 'a', 'a%b', 'a_b', 'a\\\\b', 'é', '\\uFFFD', '😀', NULL, 'it\\'s'), INT(id % 10) + 1) AS s,
              element_at(array('a', 'A', 'b'), INT(id % 3) + 1) COLLATE UTF8_LCASE AS loose,
              IF(id % 6 = 0, NULL, unhex(hex(id * 977))) AS bytes,
              date_add(DATE '1582-09-01', INT(id * 600)) AS day,
              IF(id % 8 = 0, NULL, timestamp_micros(1711839600000000 + id * 60000001)) AS at,
              CAST(timestamp_micros((id - 150) * 86400000001) AS TIMESTAMP_NTZ) AS wall,
              make_dt_interval(0, 0, INT(id), 0.5) AS span,
              make_ym_interval(0, INT(id)) AS months,
              IF(id % 4 = 0, NULL, array(FLOAT(id), FLOAT(-id), FLOAT('NaN'))) AS vec,
              IF(id % 5 = 1, NULL, array_repeat(array(STRING(id), NULL), INT(id % 3))) AS lists,
              IF(id % 6 = 1, NULL, named_struct('k', IF(id % 4 = 1, NULL, id % 9), 'in.ner', array(id))) AS `st.r`,
              IF(id % 7 = 1, NULL, map('a', id, STRING(id), NULL)) AS pairs
            FROM range(0, 300, 1, 2)""";

    /** Each is evaluated by Sarissa alone. */
    private static final List<String> PUSHED = List.of(
            "flag",
            "NOT flag",
            "flag IS NULL",
            "tiny < -3",
            "small >= 2000",
            "n IN (1, 2, NULL)",
            "NOT (n IN (1, 2))",
            "n <=> 3",
            "NOT (n <=> 3)",
            "n <> 3",
            "n < m OR n IS NULL",
            "NOT (n <=> m)",
            "f = 0.1F",
            "f > 1e30F",
            "f = FLOAT('NaN')",
            "f < FLOAT('NaN')",
            "d = 0.0D",
            "d < 0.0D",
            "d >= DOUBLE('Infinity')",
            "d IN (0.1D, DOUBLE('NaN'))",
            "price > 1.125",
            "price = -0.125",
            "huge < -1234567890123456789012BD",
            "s = ''",
            "s > '\\uFFFD'",
            "s = 'it\\'s'",
            "startswith(s, 'a%')",
            "endswith(s, '_b')",
            "contains(s, '\\\\')",
            "bytes > X'01'",
            "day < DATE '1582-10-10'",
            "day >= DATE '2000-01-01'",
            "at > TIMESTAMP '2024-03-31 03:00:00'",
            "at <= TIMESTAMP '2024-03-31 00:30:00Z'",
            "wall < TIMESTAMP_NTZ '1970-01-01 00:00:00'",
            "months > INTERVAL '7' MONTH",
            "`st.r`.k = 3",
            "`st.r`.k IS NULL",
            "`st.r` IS NULL",
            "vec IS NULL",
            "id > 100 AND (s = 'a' OR d > 0)");

    private static final List<String> LEFT_TO_SPARK = List.of(
            "loose = 'a'",
            "id % 2 = 1",
            "span > INTERVAL '10' MINUTE",
            "vec[0] > 5",
            "pairs['a'] = 9",
            "hour(at) = 3",
            "s > CAST(X'C3' AS STRING)");

    @RegisterExtension
    final SparkFixture fixture = new SparkFixture();

    @AfterEach
    void resetTimeZone() {
        SPARK.conf().set("spark.sql.session.timeZone", "UTC");
    }

    @Test
    void valuesFiltersAndAggregatesAgree() {
        SPARK.conf().set("spark.sql.session.timeZone", "America/Los_Angeles");
        SPARK.sql(ROWS).write().parquet(path("parquet"));
        Dataset<Row> parquet = SPARK.read().parquet(path("parquet"));
        parquet.write()
                .format("sarissa")
                .option("rows_per_fragment", 40)
                .option("vector_size.vec", 3)
                .option("write_buffer_bytes", 4096)
                .save(path("t"));
        SPARK.conf().set("spark.sql.session.timeZone", "Europe/Berlin");
        Dataset<Row> sarissa = SPARK.table("t");

        assertThat(sarissa.schema().simpleString()).isEqualTo(parquet.schema().simpleString());
        assertThat(json(sarissa)).hasSize(300).isEqualTo(json(parquet));
        assertThat(rows(summary(sarissa))).isEqualTo(rows(summary(parquet)));

        // One query gives Spark's verdict on every predicate, which spares a query of Parquet for each.
        List<String> predicates =
                Stream.concat(PUSHED.stream(), LEFT_TO_SPARK.stream()).toList();
        List<Row> verdicts = parquet.selectExpr(
                        Stream.concat(predicates.stream(), Stream.of("id")).toArray(String[]::new))
                .collectAsList();
        for (int i = 0; i < predicates.size(); i++) {
            int column = i;
            Dataset<Row> matches = sarissa.where(predicates.get(i)).select("id");
            assertThat(matches.as(Encoders.LONG()).collectAsList())
                    .as(predicates.get(i))
                    .isNotEmpty()
                    .containsExactlyInAnyOrderElementsOf(verdicts.stream()
                            .filter(row -> Boolean.TRUE.equals(row.get(column)))
                            .map(row -> row.<Long>getAs("id"))
                            .toList());
            assertThat(matches.queryExecution().optimizedPlan().toString().contains("Filter "))
                    .as("Spark evaluates " + predicates.get(i))
                    .isEqualTo(i >= PUSHED.size());
        }

        // An update of one cell must find every other column unchanged, whatever its type.
        sql("UPDATE t SET m = m + 1");
        assertThat(table("t").latest().columns())
                .filteredOn(column -> column.patches() > 0)
                .extracting(column -> column.field().getName())
                .containsExactly("m");
        assertThat(json(SPARK.table("t").drop("m"))).isEqualTo(json(parquet.drop("m")));
    }

    private static List<String> json(Dataset<Row> frame) {
        return rows(frame.select(functions.to_json(functions.struct("*"))));
    }

    private static Dataset<Row> summary(Dataset<Row> frame) {
        return frame.groupBy("flag")
                .agg(
                        functions.expr("max(f)"),
                        Stream.of("min(d)", "sum(price)", "max(s)", "min(at)", "count(vec)", "sum(`st.r`.k)")
                                .map(functions::expr)
                                .toArray(org.apache.spark.sql.Column[]::new));
    }
}
