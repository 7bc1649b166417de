package dev.sarissa.spark;

import static dev.sarissa.spark.SparkFixture.SPARK;
import static dev.sarissa.spark.SparkFixture.assertRefused;
import static dev.sarissa.spark.SparkFixture.numbers;
import static dev.sarissa.spark.SparkFixture.path;
import static dev.sarissa.spark.SparkFixture.rows;
import static dev.sarissa.spark.SparkFixture.scanOf;
import static dev.sarissa.spark.SparkFixture.session;
import static dev.sarissa.spark.SparkFixture.sql;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.Table;
import dev.sarissa.spark.internal.read.BatchScan;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ReadTest {
    @RegisterExtension
    final SparkFixture fixture = new SparkFixture();

    private static org.apache.spark.sql.DataFrameReader reader() {
        return SPARK.read().format("sarissa");
    }

    @Test
    void pushesDownColumnsFiltersLimitsAndCounts() {
        numbers("t", 100, 10).delete("id = 25");
        Dataset<Row> filtered = SPARK.sql("SELECT x FROM t WHERE id BETWEEN 24 AND 31");
        assertThat(scanOf(filtered).scan().readSchema().fieldNames()).containsExactly("x");
        assertThat(scanOf(filtered).supportsColumnar()).isTrue();
        assertThat(estimatedRows(filtered)).isEqualTo(19);
        assertThat(rows(filtered)).containsExactly("240", "260", "270", "280", "290", "300", "310");

        Dataset<Row> limited = SPARK.sql("SELECT * FROM t LIMIT 12");
        assertThat(scanOf(limited).scan().description()).isEqualTo("version 2 limit 12");
        assertThat(limited.collectAsList()).hasSize(12);

        Dataset<Row> count = SPARK.sql("SELECT count(*), count(1) FROM t");
        assertThat(count.queryExecution().executedPlan().toString()).doesNotContain("BatchScan");
        assertThat(rows(count)).containsExactly("99,99");
        assertThat(sql("SELECT count(*) FROM t WHERE x < 300")).containsExactly("29");
        assertThat(sql("SELECT * FROM t WHERE id > 1000")).isEmpty();
        assertThat(sql("SELECT _rowid, _rowaddr, _fragment FROM t WHERE id = 13"))
                .containsExactly("4294967299,4294967299,1");
    }

    private static long estimatedRows(Dataset<Row> frame) {
        return ((BatchScan) scanOf(frame).scan()).estimateStatistics().numRows().orElseThrow();
    }

    @Test
    void packsSmallFragmentsAndSplitsLargeOnes() {
        numbers("small", 100, 1);
        assertThat(scanOf(SPARK.table("small")).inputPartitions().size()).isEqualTo(2);
        assertThat(sql("SELECT sum(x) FROM small")).containsExactly("49500");

        numbers("large", 10_000, 10_000).delete("id < 2500 OR id = 7000");
        Dataset<Row> large = reader().option("split_rows", 1000).load(path("large"));
        assertThat(scanOf(large).inputPartitions().size()).isEqualTo(8);
        assertThat(rows(large.selectExpr("count(DISTINCT id)", "count(x)"))).containsExactly("7499,7499");
        assertThat(scanOf(reader().option("split_bytes", "4k").load(path("large")))
                        .inputPartitions()
                        .size())
                .isGreaterThan(2);
    }

    @Test
    void travelsInTimeAndResolvesTheVersionOnce() {
        Table table = numbers("t", 4, 2);
        Instant first = table.latest().time();
        Dataset<Row> loaded = reader().load(path("t")).select("id");
        table.delete("id < 3");
        table.tag("few", 2);
        table.delete("id = 3");

        assertThat(rows(loaded)).hasSize(4);
        assertThat(sql("SELECT id FROM t")).isEmpty();
        assertThat(sql("SELECT id FROM t VERSION AS OF 1 EXCEPT SELECT id FROM t VERSION AS OF 'few'"))
                .containsExactly("0", "1", "2");
        assertThat(sql("SELECT id FROM t TIMESTAMP AS OF '%s'".formatted(first)))
                .hasSize((int) table.asOf(first).rowCount());
        assertThat(reader().option("versionAsOf", 2).load(path("t")).count()).isEqualTo(1);
        assertThat(SPARK.read().option("versionAsOf", 1).table("t").count()).isEqualTo(4);
        assertThat(reader().option("timestampAsOf", first.toString())
                        .load(path("t"))
                        .count())
                .isEqualTo(table.asOf(first).rowCount());
        assertRefused("SELECT * FROM t VERSION AS OF 9", "has no version 9");
    }

    @Test
    void refusesWrongOptions() {
        numbers("t", 1, 1);
        assertRefused(() -> reader().load(path("none")), "There is no table at");
        assertRefused(() -> reader().load(), "Give the location");
        assertRefused(() -> rows(reader().option("split_byte", 1).load(path("t"))), "Did you mean 'split_bytes'?");
        assertRefused(() -> rows(reader().option("split_rows", "many").load(path("t"))), "but is 'many'");
        assertRefused(() -> reader().option("timestampAsOf", "noon").load(path("t")), "must be a time");
        assertRefused(() -> rows(SPARK.read().option("staged", "job").table("t")), "load(path)");
    }

    @Test
    void readsAndWritesArrowTypesThatSparkLacks() {
        Field item = Field.nullable("item", new ArrowType.FloatingPoint(FloatingPointPrecision.HALF));
        Schema schema = new Schema(List.of(
                Field.nullable("u8", new ArrowType.Int(8, false)),
                Field.nullable("u16", new ArrowType.Int(16, false)),
                Field.nullable("u32", new ArrowType.Int(32, false)),
                Field.nullable("u64", new ArrowType.Int(64, false)),
                Field.nullable("wide", new ArrowType.Decimal(10, 2, 256)),
                Field.nullable("day", new ArrowType.Date(DateUnit.MILLISECOND)),
                Field.nullable("at", new ArrowType.Timestamp(TimeUnit.SECOND, "Asia/Tokyo")),
                Field.nullable("span", new ArrowType.Duration(TimeUnit.MILLISECOND)),
                Field.nullable("text", ArrowType.LargeUtf8.INSTANCE),
                Field.nullable("hash", new ArrowType.FixedSizeBinary(2)),
                Field.nullable("void", ArrowType.Null.INSTANCE),
                new Field("halves", FieldType.nullable(new ArrowType.FixedSizeList(2)), List.of(item)),
                new Field("many", FieldType.nullable(ArrowType.LargeList.INSTANCE), List.of(item))));
        Table table = session().createTable(path("t"), schema);
        sql("""
                INSERT INTO t VALUES (255, 65535, 4294967295, 18446744073709551615, -1.25, DATE '1969-12-31',
                  TIMESTAMP '2020-01-01 00:00:01', INTERVAL '0 0:0:1.5' DAY TO SECOND, 'é', X'00ff', NULL, array(0.5, -2), array(1)),
                (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)""");

        assertThat(table.latest()
                        .scan()
                        .where("u8 = 255 AND u64 = 18446744073709551615 AND at = TIMESTAMPTZ '2020-01-01 00:00:01Z'")
                        .count())
                .isEqualTo(1);
        assertThat(sql("SELECT STRING(struct(* EXCEPT (hash), hex(hash))) FROM t"))
                .containsExactly(
                        "{255, 65535, 4294967295, 18446744073709551615, -1.25, 1969-12-31, 2020-01-01 00:00:01,"
                                + " INTERVAL '0 00:00:01.5' DAY TO SECOND, é, null, [0.5, -2.0], [1.0], 00FF}",
                        "{" + "null, ".repeat(12) + "null}");
        assertRefused("INSERT INTO t (u8) VALUES (256)", "'u8' is uint8, and cannot hold 256 exactly, in row 0");
        assertRefused(
                "INSERT INTO t (at) VALUES (TIMESTAMP '2020-01-01 00:00:00.5')", "cannot hold 2020-01-01T00:00:00.500");
        assertRefused("INSERT INTO t (halves) VALUES (array(1))", "cannot hold a list of 1 item");
        assertRefused("INSERT INTO t (halves) VALUES (array(1, 70000))", "cannot hold 70000.0");
        assertRefused("INSERT INTO t (text) VALUES (STRING(X'C3'))", "not valid UTF-8");
        assertThat(table.latest().rowCount()).isEqualTo(2);
    }

    @Test
    void mapsAreArrowsOwnAndMarkedListsStillRead() {
        sql("CREATE TABLE t AS SELECT 1 AS id, map('a', array(1), 'b', NULL) AS m");
        Table table = session().open(path("t"));
        Field map = table.latest().schema().findField("m");
        assertThat(map.getType()).isEqualTo(new ArrowType.Map(false));
        table.addColumn(new Field(
                "marked",
                new FieldType(true, ArrowType.List.INSTANCE, null, Map.of("spark.type", "map")),
                map.getChildren()));

        sql("INSERT INTO t VALUES (2, map(), NULL), (3, NULL, NULL)");
        sql("UPDATE t SET marked = m, m = map('c', array(id)) WHERE id < 3");

        assertThat(sql("SELECT STRING(struct(m, marked)) FROM t"))
                .containsExactlyInAnyOrder("{{c -> [1]}, {a -> [1], b -> null}}", "{{c -> [2]}, {}}", "{null, null}");
    }

    @Test
    void aColumnOfAnExtensionTypeIsReadAndWrittenAsItsStorage() {
        Map<String, String> uuid = Map.of("ARROW:extension:name", "arrow.uuid", "ARROW:extension:metadata", "");
        Field id = new Field("id", new FieldType(true, new ArrowType.FixedSizeBinary(16), null, uuid), List.of());
        Field at = Field.nullable("at", new ArrowType.Timestamp(TimeUnit.MICROSECOND, "+05:30"));
        Table table = session().createTable(path("t"), new Schema(List.of(id, at)));

        sql("INSERT INTO t VALUES (unhex(repeat('AB', 16)), timestamp_seconds(7))");

        assertThat(sql("SELECT hex(id) || unix_seconds(at) FROM t")).containsExactly("AB".repeat(16) + 7);
        assertRefused("INSERT INTO t (id) VALUES (X'00')", "cannot hold X'00'");
        assertThat(table.latest().schema().getFields()).containsExactly(id, at);
    }

    @Test
    void refusesOrHidesAColumnThatSparkCannotHold() {
        numbers("t", 2, 2).addColumn(Field.nullable("nanos", new ArrowType.Timestamp(TimeUnit.NANOSECOND, null)));
        assertRefused("SELECT id FROM t", "the column 'nanos', which is timestamp(ns)");
        sql("SET `spark.sarissa.skip-unsupported-columns` = true");
        try {
            sql("UPDATE t SET x = 7 WHERE id = 1");
            assertThat(sql("SELECT * FROM t")).containsExactly("0,0", "1,7");
        } finally {
            SPARK.conf().unset("spark.sarissa.skip-unsupported-columns");
        }
    }
}
