package dev.sarissa.spark;

import static dev.sarissa.spark.SparkFixture.SPARK;
import static dev.sarissa.spark.SparkFixture.assertRefused;
import static dev.sarissa.spark.SparkFixture.call;
import static dev.sarissa.spark.SparkFixture.callIn;
import static dev.sarissa.spark.SparkFixture.numbers;
import static dev.sarissa.spark.SparkFixture.path;
import static dev.sarissa.spark.SparkFixture.rows;
import static dev.sarissa.spark.SparkFixture.sql;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.CompactionOptions;
import dev.sarissa.Job;
import dev.sarissa.Table;
import dev.sarissa.spark.internal.session.Settings;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class BackfillTest {
    private static final Set<Long> COMPUTED = ConcurrentHashMap.newKeySet();
    private static final AtomicLong FAIL_AT = new AtomicLong();

    @RegisterExtension
    final SparkFixture fixture = new SparkFixture();

    /** Registers {@code twice}, which fails on one value, and on any that it is given a second time. */
    private static void registerTwice(long failAt) {
        COMPUTED.clear();
        FAIL_AT.set(failAt);
        SPARK.udf().register("twice", twice(), DataTypes.LongType);
    }

    private static UDF1<Long, Long> twice() {
        return id -> {
            if (id == FAIL_AT.get()) {
                throw new IllegalStateException("The model is down");
            }
            // Spark's own retry of the failed task starts over.
            if (!COMPUTED.add(id) && TaskContext.get().attemptNumber() == 0) {
                throw new AssertionError("Computed " + id + " again");
            }
            return 2 * id;
        };
    }

    @Test
    void resumesInAnotherSessionAfterAFailureAndACompactionWithoutRecomputing() {
        Table table = numbers("t", 12, 4);
        registerTwice(6);
        String arguments = "column => 'y', expression => 'twice(id)'";
        assertRefused(
                () -> call("backfill", "t", arguments),
                "The model is down. That was in the row with _rowid 4294967298");
        assertThat(table.latest().version()).isEqualTo(1);
        assertThat(table.jobs().get(0).progress()).isEqualTo(new Job.Progress(0, 11, 1));

        table.delete("id = 1");
        table.compaction(CompactionOptions.defaults()).run();
        sql("INSERT INTO t VALUES (12, 120)");
        FAIL_AT.set(-1);
        SparkSession second = SPARK.newSession();
        second.conf().set(Settings.PREFIX + "cache-bytes", "1m"); // Other settings make a session that knows nothing.
        second.udf().register("twice", twice(), DataTypes.LongType);
        Row result = callIn(second, "backfill", "t", arguments);
        assertThat(result.mkString(",")).matches("backfill-y-\\w{8},2,12,6,true,0,0");
        assertThat(sql("SELECT count(*) FROM t WHERE y = 2 * id")).containsExactly("12");
        assertThat(call("backfill", "t", arguments).<Long>getAs("computed_rows"))
                .isZero();
    }

    @Test
    void fillsTheColumnsThatAnInsertOmitted() {
        numbers("t", 1, 1);
        sql("INSERT INTO t (id) VALUES (1)");
        sql("INSERT INTO t WITH ('omit_columns' = 'x') (id) VALUES (2)");
        assertRefused("INSERT INTO t WITH ('omit_columns' = 'x') VALUES (3, 3)", "have values for 'x'");
        assertRefused("INSERT INTO t WITH ('omit_columns' = 'xx') VALUES (3, NULL)", "'xx'");
        call("backfill", "t", "column => 'x', expression => '-id'");
        assertThat(sql("SELECT * FROM t")).containsExactly("0,0", "1,-1", "2,-2");
    }

    @Test
    void givenValuesFillWhatAnyStatementLeftOut() throws Exception {
        sql("CREATE TABLE t (id BIGINT, part INT, `a,b` BIGINT) PARTITIONED BY (part)");
        String merge =
                "MERGE INTO t USING (SELECT * FROM VALUES %s v(id)) s ON t.id = s.id %s WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id)";
        sql("INSERT OVERWRITE t (id) VALUES (1)");
        sql("INSERT INTO t VALUES (0, 0, 100)");
        sql("INSERT INTO t (part, id) VALUES (1, 2)");
        SPARK.range(3, 4).writeTo("t").append();
        SPARK.range(4, 5).write().format("sarissa").mode("append").save(path("t"));
        sql(merge.formatted("(5)", ""));
        sql(merge.formatted("(6)", "WHEN NOT MATCHED AND s.id < 0 THEN INSERT (part) VALUES (1)"));
        sql(merge.formatted("(0), (7)", "WHEN MATCHED THEN UPDATE SET part = 9"));
        sql(merge.formatted("(8)", "WHEN NOT MATCHED AND s.id = 8 THEN INSERT (id, `a,b`) VALUES (8, 800)"));
        sql("INSERT INTO t VALUES (9, 0, NULL)");
        sql("CREATE OR REPLACE TEMP VIEW given AS SELECT _rowaddr, -id AS `a,b` FROM t");

        call("backfill", "t", "source => 'given', job => 'j'");

        assertThat(sql("SELECT id, `a,b` FROM t"))
                .containsExactly("0,100", "1,-1", "2,-2", "3,-3", "4,-4", "5,-5", "6,-6", "7,-7", "8,800", "9,null");
    }

    @Test
    void refusesTwoValuesForOneRow() {
        Table table = numbers("t", 2, 2);
        Dataset<Row> values = SPARK.sql("SELECT _rowaddr, explode(array(id, x)) AS y FROM t");
        assertRefused(() -> Backfill.of(SPARK.table("t")).named("job").fillFrom(values), "more than one row");
        Dataset<Row> union =
                SPARK.sql("SELECT _rowaddr, id AS y FROM t UNION ALL SELECT _rowaddr, x AS y FROM t WHERE id = 1");
        assertRefused(() -> Backfill.of(SPARK.table("t")).named("union").fillFrom(union), "more than one row");
        assertThat(table.latest().version()).isEqualTo(1);
    }

    @Test
    void valuesStagedBeforeAReplacementNeverReachTheNewRows() {
        Table table = numbers("t", 4, 2);
        call("backfill", "t", "column => 'y', expression => 'x + 1', job => 'old', publish => false");
        sql("REPLACE TABLE t AS SELECT id, -id AS x FROM range(0, 2, 1, 1)");
        assertRefused(() -> call("publish", "t", "jobs => array('old')"), "'old'");
        table.cleanup(Duration.ZERO);
        assertThat(sql("SELECT * FROM t")).containsExactly("0,0", "1,-1");
        assertThat(table.verify().problems()).isEmpty();
    }

    @Test
    void fillsColumnsSideBySideAndPublishesThemTogether() {
        Table table = numbers("t", 6, 2);
        Backfill backfill = Backfill.of(SPARK.table("t")).stageOnly();
        Stream.of(
                        CompletableFuture.runAsync(() -> backfill.named("v")
                                .vectorSize(2)
                                .taskRows(1)
                                .compute(functions
                                        .expr("array(FLOAT(id), FLOAT(x))")
                                        .as("v"))),
                        CompletableFuture.runAsync(() -> backfill.named("x")
                                .recompute()
                                .compute(
                                        functions.expr("INT(id + 1)").as("X"),
                                        functions.lit("k").as("a.b"))))
                .forEach(CompletableFuture::join);
        assertThat(table.latest().version()).isEqualTo(1);
        Dataset<Row> staged =
                SPARK.read().format("sarissa").option("staged", "v, x").load(path("t"));
        assertThat(rows(staged.where("x = 3").selectExpr("v[1]", "`a.b`"))).containsExactly("20.0,k");
        assertRefused(
                () -> backfill.named("w").fillFrom(staged.selectExpr("_rowaddr", "v AS w")),
                "another job's staged ones");

        assertThat(call("publish", "t", "jobs => array('v', 'x')").getLong(0)).isEqualTo(2);
        assertThat(sql("SELECT x, v[0], `a.b` FROM t WHERE id = 5")).containsExactly("6,5.0,k");
        assertThat(table.latest().schema().findField("v").getType()).isEqualTo(new ArrowType.FixedSizeList(2));
        assertThat(table.jobs()).isEmpty();
    }

    @Test
    void stagesAShuffledQueryWithAFileForEachFragment() {
        Table table = numbers("t", 20, 10);
        sql("CREATE OR REPLACE TEMP VIEW ranked AS SELECT rank() OVER (ORDER BY x DESC) AS r, _rowaddr FROM t");
        assertThat(call("backfill", "t", "source => 'ranked', job => 'ranks'").mkString(","))
                .isEqualTo("ranks,20,20,2,true,0,0");
        assertThat(sql("SELECT count(*) FROM t WHERE r = 20 - id")).containsExactly("20");
        assertThat(table.latest().columns().get(2).patches()).isEqualTo(2);
    }

    @Test
    void aQueryOfPendingRowsResumesAndNeverPublishesStaleValues() {
        Table table = numbers("t", 8, 4);
        registerTwice(-1);
        Backfill backfill = Backfill.of(SPARK.table("t")).named("job");
        Supplier<Dataset<Row>> pending =
                () -> SPARK.read().format("sarissa").option("pending", "job").load(path("t"));
        Dataset<Row> some = pending.get().where("x < 50").selectExpr("_rowaddr", "twice(x) AS y");
        sql("UPDATE t SET x = 11 WHERE id = 1");
        table.compaction(CompactionOptions.defaults()).run();

        assertThat(backfill.fillFrom(some)).isEqualTo(new BackfillResult("job", 5, 4, 4, false, 0, 0));
        assertThat(backfill.fillFrom(pending.get().selectExpr("_rowaddr", "twice(x) AS y")))
                .isEqualTo(new BackfillResult("job", 4, 4, 5, true, 0, 0));
        assertThat(sql("SELECT count(*) FROM t WHERE y = 2 * x")).containsExactly("8");
    }

    @Test
    void takesSavedAddressesWithTheirVersion() {
        Table table = numbers("t", 4, 2);
        table.compaction(CompactionOptions.defaults()).run();
        Backfill backfill = Backfill.of(SPARK.table("t")).named("labels");
        Dataset<Row> labels =
                SPARK.sql("VALUES (4294967297, 'three'), (0, 'zero')").toDF("_rowaddr", "label");

        assertRefused(() -> backfill.fillFrom(labels), "give the version");
        assertRefused(() -> backfill.fillFrom(labels.drop("_rowaddr"), 1), "needs the column _rowaddr");
        assertRefused(() -> backfill.named("wrong").fillFrom(labels, 2), "Version 2 has no row at offset");
        assertRefused(() -> backfill.named("wrong").fillFrom(labels, 1), "began on version 2");
        assertThat(backfill.fillFrom(labels, 1).finished()).isFalse();
        assertThat(sql("SELECT id, label FROM t")).containsExactly("0,zero", "1,null", "2,null", "3,three");
        call("abort_job", "t", "job => 'labels'");
        assertThat(table.jobs()).extracting(Job::name).containsExactly("wrong");
        assertRefused(() -> call("backfill", "t", "column => 'y'"), "Give either");
    }
}
