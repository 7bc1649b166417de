package dev.sarissa.spark;

import static dev.sarissa.spark.SparkFixture.SPARK;
import static dev.sarissa.spark.SparkFixture.assertRefused;
import static dev.sarissa.spark.SparkFixture.call;
import static dev.sarissa.spark.SparkFixture.name;
import static dev.sarissa.spark.SparkFixture.numbers;
import static dev.sarissa.spark.SparkFixture.sql;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.Table;
import java.util.List;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ComputedColumnsSparkTest {
    @RegisterExtension
    final SparkFixture fixture = new SparkFixture();

    private static List<String> status() {
        return sql("SELECT name, fresh, missing, stale, waiting, failed, excluded FROM %s.status".formatted(name("t")));
    }

    @Test
    void aRefreshComputesWhatUpdatesAndMergesHaveLeftOutOfDate() {
        Table table = numbers("t", 6, 2);
        call("backfill", "t", "column => 'y', expression => 'x + 1'");
        call("backfill", "t", "column => 'z', expression => 'y * 2', filter => 'id > 0'");
        sql(
                "MERGE INTO t USING (SELECT * FROM VALUES (1, 500), (9, 90) AS s(id, x)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET x = s.x WHEN NOT MATCHED THEN INSERT (id, x) VALUES (s.id, s.x)");
        table.renameColumn("x", "input");
        assertThat(status()).containsExactly("y,5,1,1,0,0,0", "z,4,0,0,2,0,1");

        assertThat(call("refresh", "t", "task_rows => 2").<Long>getAs("computed_rows"))
                .isEqualTo(4);

        assertThat(sql("SELECT id, z FROM t WHERE id IN (0, 1, 9) ORDER BY id"))
                .containsExactly("0,null", "1,1002", "9,182");
        long version = table.latest().version();
        assertThat(call("backfill", "t", "column => 'z', expression => 'y*2 /* twice */', filter => 'id > 0'")
                        .<Long>getAs("version"))
                .isEqualTo(version);
        assertRefused(() -> call("backfill", "t", "column => 'z', expression => 'y * 3'"), "function_version");
        assertThat(call("backfill", "t", "column => 'z', expression => 'y * 3', function_version => '2'")
                        .<Long>getAs("computed_rows"))
                .isEqualTo(7);
    }

    @Test
    void anEditInsideASubqueryOrATextIsAnotherFunction() {
        numbers("t", 2, 2);
        String arguments = "column => 'y', expression => \"concat(x + (SELECT %s(id) FROM range(3)), '%s')\"";
        call("backfill", "t", arguments.formatted("max", "a -- b"));

        assertThat(call("backfill", "t", arguments.formatted("/* top */ MAX", "a -- b"))
                        .<Long>getAs("computed_rows"))
                .isZero();
        assertRefused(() -> call("backfill", "t", arguments.formatted("min", "a -- b")), "function_version");
        assertRefused(() -> call("backfill", "t", arguments.formatted("max", "a -- B")), "function_version");
    }

    @Test
    void aFilterOnGivenValuesIsRefusedAndLeavesTheirJobAlone() {
        Table table = numbers("t", 4, 2);
        sql("CREATE OR REPLACE TEMPORARY VIEW given AS SELECT _rowaddr, id AS y FROM t");
        call("backfill", "t", "source => 'given', job => 'j', publish => false");

        assertRefused(() -> call("backfill", "t", "source => 'given', job => 'j', filter => 'id > 0'"), "no filter");

        assertThat(table.openJob("j").progress().stagedRows()).isEqualTo(4);
    }

    @Test
    void badRowsAreRecordedWithinABudget() {
        numbers("t", 12, 4);
        String arguments = "column => 'y', expression => '100 div (id % 5)', on_error => 'record', max_errors => ";
        assertRefused(() -> call("backfill", "t", arguments + 0), "limit of 0");

        assertThat(call("backfill", "t", arguments + 3).<Long>getAs("failed_rows"))
                .isEqualTo(3);

        assertThat(status()).containsExactly("y,9,0,0,0,3,0");
        assertThat(sql("SELECT t.id FROM t JOIN " + name("t")
                        + ".errors e ON t._rowid = e._rowid WHERE message LIKE '%DIVIDE_BY_ZERO%'"))
                .containsExactlyInAnyOrder("0", "5", "10");

        Backfill.of(SPARK.table("t"))
                .recordErrors(2)
                .compute(functions.expr("100 div (id % 6)").as("z"));
        assertThat(status()).containsExactly("y,9,0,0,0,3,0", "z,10,0,0,0,2,0");
    }

    @Test
    void aCachedTableShowsWhatAProcedureHasChanged() {
        Table table = numbers("t", 2, 2);
        long version = table.latest().version();
        sql("CACHE TABLE t");

        call("backfill", "t", "column => 'x', expression => '-id', recompute => true");
        assertThat(sql("SELECT x FROM t")).containsExactlyInAnyOrder("0", "-1");
        call("restore", "t", "version => " + version);
        assertThat(sql("SELECT x FROM t")).containsExactly("0", "10");
        Backfill.of(SPARK.table("t"))
                .recompute()
                .compute(functions.expr("id + 5").as("x"));
        assertThat(sql("SELECT x FROM t")).containsExactly("5", "6");
        sql("UNCACHE TABLE t");
    }

    @Test
    void aCachedTableShowsWhatAFailedProcedureHasPublished() {
        numbers("t", 1, 1);
        call("backfill", "t", "column => 'y', expression => 'x + 1'");
        call("backfill", "t", "column => 'z', expression => '1 div y'");
        sql("UPDATE t SET x = -1");
        sql("CACHE TABLE t");

        assertRefused(() -> call("refresh", "t", ""), "DIVIDE_BY_ZERO");

        assertThat(sql("SELECT y FROM t")).containsExactly("0");
        sql("UNCACHE TABLE t");
    }

    @Test
    void aRowThatMovesToAnotherClusterHasStaleValuesAndNotCorrections() {
        sql("CREATE TABLE t (id BIGINT, part BIGINT) PARTITIONED BY (part)");
        sql("INSERT INTO t VALUES (1, 1), (2, 1)");
        call("backfill", "t", "column => 'y', expression => 'part * 10'");

        sql("UPDATE t SET part = 2 WHERE id = 2");

        assertThat(status()).containsExactly("y,1,0,1,0,0,0");
        call("refresh", "t", "task_rows => 2");
        assertThat(sql("SELECT id, y FROM t")).containsExactly("1,10", "2,20");
    }

    @Test
    void anEditedExpressionKeepsTheStagedWorkIfToldTo() {
        Table table = numbers("t", 4, 2);
        assertRefused(() -> call("backfill", "t", "column => 'y', expression => '12 div id'"), "_rowid 0");

        assertThat(call("backfill", "t", "column => 'y', expression => '12 div greatest(id, 1)', keep_values => true")
                        .<Long>getAs("computed_rows"))
                .isEqualTo(1);
        assertThat(table.jobs()).isEmpty();
    }
}
