package dev.sarissa.spark;

import static dev.sarissa.spark.Rivals.always;
import static dev.sarissa.spark.Rivals.append;
import static dev.sarissa.spark.Rivals.assign;
import static dev.sarissa.spark.Rivals.meanwhile;
import static dev.sarissa.spark.SparkFixture.SPARK;
import static dev.sarissa.spark.SparkFixture.assertRefused;
import static dev.sarissa.spark.SparkFixture.call;
import static dev.sarissa.spark.SparkFixture.name;
import static dev.sarissa.spark.SparkFixture.numbers;
import static dev.sarissa.spark.SparkFixture.session;
import static dev.sarissa.spark.SparkFixture.sql;
import static dev.sarissa.spark.SparkFixture.table;
import static dev.sarissa.spark.SparkFixture.withoutExtension;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sarissa.Job;
import dev.sarissa.Table;
import dev.sarissa.testing.Longs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.MergeIntoWriter;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import scala.collection.immutable.Map;

class MergeIntoTest {
    private static final Path PROCESS_IO = Path.of("/proc/self/io");

    /** A source of one row that the optimizer cannot evaluate, so that its rival commits after the target is planned. */
    private static final String NINE = "(SELECT meanwhile(id) AS id, 99L AS x FROM range(9, 10, 1, 1)) s";

    /** A task's own thread cannot run a statement. */
    private static final Executor RIVAL = work -> new Thread(null, work, "rival", 0, false).start();

    @RegisterExtension
    final SparkFixture fixture = new SparkFixture();

    private static long bytesRead() throws IOException {
        return Long.parseLong(Files.readAllLines(PROCESS_IO).get(0).replace("rchar: ", ""));
    }

    private static long bytesReadBy(SparkSession spark, String statement) throws IOException {
        long before = bytesRead();
        spark.sql(statement);
        return bytesRead() - before;
    }

    private static SparkSession spark(boolean extended) {
        return extended ? SPARK : withoutExtension();
    }

    @Test
    void readsTheKeyAndTheLabelAndNoImage() throws IOException {
        assumeTrue(Files.exists(PROCESS_IO));
        sql("""
            CREATE TABLE t AS SELECT id, 0 AS label,
              unhex(array_join(transform(sequence(1, 64), i -> sha2(STRING(id * 64 + i), 512)), '')) AS image FROM range(6000)""");
        long images = 6000 * 4096;
        String merge =
                "MERGE INTO t USING (SELECT * FROM range(6000)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET label = %d";

        // This also loads the classes, whose jars would count.
        assertThat(bytesReadBy(withoutExtension(), merge.formatted(1))).isGreaterThan(images);
        assertThat(bytesReadBy(SPARK, merge.formatted(2))).isLessThan(images / 10);
        assertThat(bytesReadBy(SPARK, "UPDATE t SET label = label + 1")).isLessThan(images / 10);
        assertThat(sql("SELECT sum(label), sum(length(image)) FROM t")).containsExactly("18000," + images);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void clausesAssignDifferentColumns(boolean extended) {
        SparkSession spark = spark(extended);
        sql(
                "CREATE TABLE t (id BIGINT NOT NULL, part INT, a STRING NOT NULL, b INT, m STRUCT<p: INT NOT NULL, q: STRING> NOT NULL) PARTITIONED BY (part)");
        sql("INSERT INTO t SELECT id, 0, 'a', 0, struct(1 AS p, 'q' AS q) FROM range(1, 9, 1, 1)");

        spark.sql("""
            MERGE INTO t USING (FROM VALUES 1, 2, 3, 4, 5, 6, 9 v(id) SELECT *) s ON t.id = s.id
            WHEN MATCHED AND s.id = 1 AND t.b = 0 THEN UPDATE SET a = t.a || m.q
            WHEN MATCHED AND s.id = 2 THEN UPDATE SET b = NULL
            WHEN MATCHED AND s.id = 3 THEN UPDATE SET m.p = 3
            WHEN MATCHED AND s.id = 4 THEN UPDATE SET part = 4
            WHEN MATCHED AND s.id = 5 THEN DELETE
            WHEN NOT MATCHED THEN INSERT (id, part, a, m) VALUES (s.id, 9, 'new', struct(9 AS p, NULL AS q))
            WHEN NOT MATCHED BY SOURCE AND t.id = 7 THEN UPDATE SET b = t.id, a = 'gone'""");
        spark.sql("UPDATE t SET m.q = a, b = (SELECT max(u.part) FROM t u WHERE u.id > t.id) WHERE id IN (SELECT 8)");
        spark.sql("UPDATE t SET part = 6 WHERE id = 6");

        assertThat(sql("SELECT * FROM t"))
                .containsExactly(
                        "1,0,aq,0,[1,q]",
                        "2,0,a,null,[1,q]",
                        "3,0,a,0,[3,q]",
                        "4,4,a,0,[1,q]",
                        "6,6,a,0,[1,q]",
                        "7,0,gone,7,[1,q]",
                        "8,0,a,9,[1,a]",
                        "9,9,new,null,[9,null]");
        assertRefused(() -> spark.sql("UPDATE t SET a = NULL"), "NOT_NULL_ASSERT_VIOLATION");
        assertRefused(
                () -> spark.sql(
                        "MERGE INTO t USING (FROM VALUES 1, 1 v(id) SELECT *) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET b = 1"),
                "MERGE_CARDINALITY_VIOLATION");
    }

    @Test
    void leavesHiddenColumnsAlone() {
        sql("CREATE TABLE t PARTITIONED BY (part) AS SELECT id, 0 AS part, 0 AS x FROM range(2)");
        table("t").addColumn(Field.nullable("nanos", new ArrowType.Timestamp(TimeUnit.NANOSECOND, null)));
        table("t").addColumn(Longs.field("y"));
        String merge = "MERGE INTO t USING (SELECT * FROM range(1, 3)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET ";
        sql("SET `spark.sarissa.skip-unsupported-columns` = true");
        try {
            sql(merge + "y = 7 WHEN NOT MATCHED THEN INSERT (id, part) VALUES (s.id, 1)");
            assertRefused(merge + "part = 5", "lose the columns that Spark cannot hold");
            assertThat(sql("SELECT * FROM t")).containsExactly("0,0,0,null", "1,0,0,7", "2,1,null,null");
            assertThat(sql("SELECT * FROM lake.%s.changes_since_3".formatted(name("t"))))
                    .hasSize(2);
        } finally {
            SPARK.conf().unset("spark.sarissa.skip-unsupported-columns");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aNullLeavesAComputedCellButAnUpdateCorrectsIt(boolean extended) {
        SparkSession spark = spark(extended);
        sql("CREATE TABLE t PARTITIONED BY (part) AS SELECT id, 0 AS part, 'a' AS note FROM range(4)");
        call("backfill", "t", "column => 'c', expression => 'id + 10'");

        spark.sql("""
            MERGE INTO t USING (FROM VALUES (0, 0, NULL, NULL), (1, 1, 'moved', NULL), (2, 0, 'a', 7) v(id, part, note, c) SELECT *) s
            ON t.id = s.id WHEN MATCHED THEN UPDATE SET *""");
        spark.sql("UPDATE t SET c = NULL WHERE id = 3");

        assertThat(sql("SELECT * FROM t")).containsExactly("0,0,null,10", "1,1,moved,11", "2,0,a,7", "3,0,a,null");
        assertThat(sql("SELECT fresh, stale FROM lake.%s.status".formatted(name("t"))))
                .containsExactly("3,1");
    }

    @Test
    void conflictsWithNeitherABackfillOfAnotherColumnNorACompaction() {
        Table table = numbers("t", 10, 2);
        table.addColumn(Longs.field("y"));
        AtomicInteger runs = new AtomicInteger();
        always(() -> {
            long run = runs.incrementAndGet();
            Job job =
                    table.job("fill" + run).writes("y").reads("id").recompute().begin();
            job.run(input -> Longs.batch(session().allocator(), input.getRowCount(), row -> run, "y"));
            table.publish(job);
            table.compact();
        });

        sql("MERGE INTO t USING %s ON t.id = s.id WHEN MATCHED THEN UPDATE SET x = s.x".formatted(NINE));

        // A conflict would have come again in every run.
        assertThat(sql("SELECT x, y FROM t WHERE id = 9")).containsExactly("99," + runs);
        assertThat(table.latest().fragmentCount()).isEqualTo(1);

        meanwhile(() -> assign(table, "id = 1", "y", 7));
        sql("UPDATE t SET x = meanwhile(id) WHERE id = 1");
        assertThat(sql("SELECT * FROM t WHERE id = 1")).containsExactly("1,1,7");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "99 | t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
                "99 | DECIMAL(s.id) <=> t.id AND t.x > 0 WHEN MATCHED THEN UPDATE SET x = s.x WHEN NOT MATCHED THEN INSERT *",
                "7 | t.id = s.id WHEN NOT MATCHED THEN INSERT *",
                "7 | s.id = t.id WHEN NOT MATCHED AND s.x < 0 THEN INSERT (id) VALUES (s.id) WHEN NOT MATCHED THEN INSERT *"
            })
    void racingMergesLeaveOneRowForAKey(String resultAndClauses) {
        String[] parts = resultAndClauses.split(" \\| ", -1);
        Table table = numbers("t", 1, 1);
        meanwhile(() -> append(table, 9, 7));

        sql("WITH unused AS (SELECT 1) MERGE INTO t USING %s ON %s".formatted(NINE, parts[1]));

        assertThat(sql("SELECT * FROM t")).containsExactly("0,0", "9," + parts[0]);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "t.m.id = s.m.id",
                "t.m = s.m",
                "t.absent <=> s.absent",
                "t.id = s.id AND t.absent <=> s.absent",
                "t.id = s.id OR t.name = s.name",
                "t.id BETWEEN s.id - 1 AND s.id + 1",
                "t.id = 9",
                "lower(t.name) = lower(s.name)",
                "t.id = s.id AND t.name COLLATE UTF8_LCASE = s.name",
                "INT(t.score) = INT(s.score)"
            })
    void racingMergesOnAnyConditionLeaveOneRow(String on) {
        sql("CREATE TABLE t (id BIGINT, m STRUCT<id: BIGINT>, absent BIGINT, name STRING, score DOUBLE)");
        String merge = """
            MERGE INTO %s t USING (SELECT %s AS id, struct(id) AS m, BIGINT(NULL) AS absent, '%s' AS name, %s AS score
              FROM range(9, 10, 1, 1)) s ON %s %s WHEN NOT MATCHED THEN INSERT *""";
        String target = "lake." + name("t");
        for (String matched : List.of("", "WHEN MATCHED THEN UPDATE SET score = 2")) {
            sql("DELETE FROM t");
            meanwhile(() -> CompletableFuture.runAsync(
                            () -> SPARK.sql(merge.formatted(target, "id", "ann", "1.25D", on, matched)), RIVAL)
                    .join());

            sql(merge.formatted(target, "meanwhile(id)", "Ann", "1.5D", on, matched));

            assertThat(sql("SELECT name, score FROM t")).containsExactly(matched.isEmpty() ? "ann,1.25" : "ann,2.0");
        }
    }

    @Test
    void aMergeByAddressHasNoRivalAmongNewRows() {
        Table table = numbers("t", 2, 1);
        always(() -> {
            table.delete("id = 1");
            append(table, 7, 7);
        });

        sql("""
            MERGE INTO t USING (SELECT _rowaddr AS row FROM t) s ON t._rowaddr = s.row AND t.x >= 0
            WHEN MATCHED THEN UPDATE SET x = meanwhile(t.id + 5)""");

        assertThat(sql("SELECT * FROM t WHERE id < 7")).containsExactly("0,5");
    }

    @Test
    void runsAgainIfARowThatItMatchedWithoutAKeyIsReplaced() {
        Table table = numbers("t", 10, 1);
        meanwhile(() -> {
            table.delete("id = 9");
            append(table, 9, 7);
        });

        sql("MERGE INTO t USING %s ON abs(t.id) = s.id WHEN MATCHED THEN UPDATE SET x = s.x".formatted(NINE));

        assertThat(sql("SELECT * FROM t WHERE id = 9")).containsExactly("9,99");
    }

    @ParameterizedTest
    @ValueSource(strings = {"DECIMAL(s.id) <=> t.id AND abs(t.x) = s.x", "false"})
    void aRivalThatCannotMatchIsNoConflict(String on) {
        Table table = numbers("t", 1, 1);
        always(() -> append(table, 7, 7));

        sql("MERGE INTO t USING %s ON %s WHEN NOT MATCHED THEN INSERT *".formatted(NINE, on));

        assertThat(sql("SELECT * FROM t WHERE x = 99")).containsExactly("9,99");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UPDATE SET x = s.x | 9,99", "DELETE | "})
    void runsAgainIfAMatchedRowIsReplaced(String clauseAndResult) {
        String[] parts = clauseAndResult.split(" \\| ", -1);
        Table table = numbers("t", 10, 1);
        meanwhile(() -> {
            table.delete("id = 9");
            append(table, 9, 7);
        });

        sql("MERGE INTO t USING %s ON t.id = s.id WHEN MATCHED THEN %s".formatted(NINE, parts[0]));

        assertThat(String.join("", sql("SELECT * FROM t WHERE id = 9"))).isEqualTo(parts[1]);
    }

    @Test
    void mergesADataFrameByAddressOnlyOnce() {
        Table table = numbers("t", 3, 2);
        Dataset<Row> source = SPARK.sql("SELECT _rowaddr AS row, -id AS x FROM t")
                .localCheckpoint()
                .as("s");
        meanwhile(() -> assign(table, "id = 0", "x", 7));
        MergeIntoWriter<Row> merge = source.mergeInto("t", expr("t._rowaddr = s.row"))
                .whenMatched()
                .update(new Map.Map1<>("x", expr("meanwhile(s.x - 1)")));

        assertRefused(merge::merge, "has since written 'x'");
        merge.merge();

        assertThat(sql("SELECT * FROM t")).containsExactly("0,-1", "1,-2", "2,-3");
    }

    @Test
    void aRivalWithAnotherKeyCostsNoSecondRun() {
        Table table = numbers("t", 1, 1);
        always(() -> append(table, 9, 7));

        sql("MERGE INTO t USING %s ON t.id = s.id AND t.x = s.x WHEN NOT MATCHED THEN INSERT *".formatted(NINE));

        assertThat(sql("SELECT * FROM t WHERE x = 99")).containsExactly("9,99");
    }

    @Test
    void runsAgainOnWhatItsSourceReadsOfTheTable() {
        Table table = numbers("t", 1, 1);
        table.addColumn(Longs.field("y"));
        meanwhile(() -> assign(table, "id = 0", "x", 7));

        sql(
                "MERGE INTO t USING (SELECT id, meanwhile(x) + 1 AS y FROM t) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET y = s.y");
        assertThat(sql("SELECT * FROM t")).containsExactly("0,7,8");

        meanwhile(() -> assign(table, "id = 0", "x", 8));
        assertRefused("UPDATE t SET y = (SELECT max(meanwhile(x)) FROM t)", "has since written 'x'");
    }

    @Test
    void givesUpWhenEveryRunConflicts() {
        Table table = numbers("t", 1, 1);
        AtomicInteger runs = new AtomicInteger();
        always(() -> assign(table, "id = 0", "x", runs.incrementAndGet()));

        assertRefused(
                "MERGE INTO t USING (SELECT * FROM range(1)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET x = meanwhile(s.id - 1)",
                "has since written 'x'");

        assertThat(sql("SELECT x FROM t")).containsExactly("10");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void attachesNewColumnsByKey(boolean extended) {
        SparkSession spark = spark(extended);
        Table table = numbers("t", 3, 2);
        String merge =
                "MERGE WITH SCHEMA EVOLUTION INTO t USING (SELECT %s) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET %s";

        spark.sql(merge.formatted("1L AS id, 'cat' AS label", "*"));
        spark.sql(merge.formatted("2L AS id, 0.5D AS score, 0 AS unused", "score = s.score"));

        assertThat(sql("SELECT * FROM t")).containsExactly("0,0,null,null", "1,10,cat,null", "2,20,null,0.5");
        assertRefused(
                () -> spark.sql(merge.formatted("1 AS id, 1 AS other", "*")), "Cannot change the type of 'id' to INT");
        assertThat(table.latest().version()).isEqualTo(5);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void explainingAMergeAddsNoColumn(boolean extended) {
        Table table = numbers("t", 1, 1);
        String explain =
                "EXPLAIN MERGE WITH SCHEMA EVOLUTION INTO t USING (SELECT 0L AS id, 1L AS %s) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET *";

        String adding =
                spark(extended).sql(explain.formatted("y")).collectAsList().toString();

        assertThat(table.latest().version()).isEqualTo(1);
        assertThat(adding).contains("EXPLAIN changes no table", "[y]");
        assertThat(spark(extended).sql(explain.formatted("x")).first().getString(0))
                .contains("WriteDelta");
    }

    @Test
    void aRacedMergeMayLeaveOutItsKey() {
        Table table = numbers("t", 1, 1);
        Rivals.meanwhile(() -> Rivals.append(table, 7, 70));

        sql(
                "MERGE INTO t USING (SELECT meanwhile(id) AS id FROM range(5, 6)) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT (x) VALUES (s.id)");

        assertThat(sql("SELECT * FROM t")).containsExactly("0,0", "7,70", "null,5");
    }
}
