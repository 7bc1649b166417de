package dev.sarissa.spark;

import static dev.sarissa.spark.SparkFixture.SPARK;
import static dev.sarissa.spark.SparkFixture.assertRefused;
import static dev.sarissa.spark.SparkFixture.call;
import static dev.sarissa.spark.SparkFixture.name;
import static dev.sarissa.spark.SparkFixture.numbers;
import static dev.sarissa.spark.SparkFixture.path;
import static dev.sarissa.spark.SparkFixture.rows;
import static dev.sarissa.spark.SparkFixture.scanOf;
import static dev.sarissa.spark.SparkFixture.sql;
import static dev.sarissa.spark.SparkFixture.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.Table;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ChangesReadTest {
    @RegisterExtension
    final SparkFixture fixture = new SparkFixture();

    private static DataFrameReader since(Object version) {
        return SPARK.read().format("sarissa").option("changes_since", version.toString());
    }

    private static String named(Object since) {
        return "lake.%s.changes_since_%s".formatted(name("t"), since);
    }

    @Test
    void readsNetChangesInSeveralTasks() {
        Table table = numbers("t", 8, 2);
        table.tag("start", 1);
        sql("UPDATE t SET x = -1 WHERE id IN (1, 6)");
        sql("DELETE FROM t WHERE id = 2");
        sql("INSERT INTO t VALUES (8, 80)");
        table.compact();

        assertThat(rows(since("start").load(path("t")).drop("_rowid")))
                .containsExactly("1,-1,update", "2,20,delete", "6,-1,update", "8,80,insert");
        assertThat(sql("SELECT t.id FROM t JOIN %s c ON t._rowid = c._rowid".formatted(named(1))))
                .containsExactly("1", "6", "8");
        assertThat(rows(since(1).option("changed_in", "id").load(path("t")).select("_change", "x")))
                .containsExactly("delete,20", "insert,80");
        Dataset<Row> updates =
                since(1).option("changes_until", 3).load(path("t")).select("id");
        assertThat(rows(updates)).containsExactly("1", "6");
        assertThat(scanOf(updates).scan().readSchema().fieldNames()).containsExactly("id");
        assertThat(since(1).option("changes_until", 3)
                        .option("split_rows", 2)
                        .load(path("t"))
                        .rdd()
                        .getNumPartitions())
                .isEqualTo(2);
        assertThat(since(1).load(path("t")).count()).isEqualTo(4);
        assertThat(since(6).load(path("t")).count()).isZero();

        assertThat(sql("SELECT id FROM %s EXCEPT SELECT id FROM %s".formatted(named("start"), named(4))))
                .containsExactly("1", "2", "6");
        assertThat(sql("SELECT id FROM %s VERSION AS OF 4 WITH (changed_in = 'id')".formatted(named(1))))
                .containsExactly("2");
        sql("CREATE TEMPORARY VIEW changed USING sarissa OPTIONS (path '%s', changes_since 4)".formatted(path("t")));
        assertThat(sql("SELECT id FROM changed")).containsExactly("8");
    }

    @Test
    void showsTheLaterColumnsAndNestedFields() {
        sql("CREATE TABLE t AS SELECT id, named_struct('a', id, 'b', 'x') AS m FROM range(2)");
        sql("UPDATE t SET m.b = 'y' WHERE id = 1");
        sql("DELETE FROM t WHERE id = 0");
        sql("ALTER TABLE t ADD COLUMN later INT");

        assertThat(sql("SELECT m.b, later, _change FROM " + named(1)))
                .containsExactly("x,null,delete", "y,null,update");
    }

    @Test
    void refusesWhatItCannotMean() {
        numbers("t", 1, 1).delete("id = 0");

        assertRefused(() -> since(2).option("changes_until", 1).load(path("t")), "version 2 is after version 1");
        assertRefused(() -> since("none").load(path("t")), "'none'");
        assertRefused(() -> since(1).option("changed_in", "y").load(path("t")).count(), "'y'");
        assertRefused(() -> since(1).option("pending", "job").load(path("t")).count(), "'pending'");
        assertRefused("SELECT * FROM t WITH (changes_since = 1)", "TABLE.changes_since_VERSION");
        assertRefused("SELECT * FROM %s WITH (changes_until = 1)".formatted(named(1)), "'changes_until'");
        assertRefused("DELETE FROM " + named(1), "does not support");
    }

    @Test
    void eachMentionOfANameKeepsItsOwnOptions() {
        numbers("t", 2, 2);
        sql("UPDATE t SET x = -1 WHERE id = 1");
        String all = "SELECT id FROM " + named(1);
        String none = all + " WITH (changed_in = 'id')";

        assertThat(sql(all + " UNION ALL " + none)).containsExactly("1");
        assertThat(sql(none + " UNION ALL " + all)).containsExactly("1");
        assertThat(sql("WITH c AS (%s) %s WHERE id NOT IN (FROM c)".formatted(none, all)))
                .containsExactly("1");
        assertThat(sql("%s WHERE id NOT IN (%s)".formatted(all, none))).containsExactly("1");

        call("backfill", "t", "column => 'y', expression => 'x', job => 'j', publish => false");
        assertThat(rows(SPARK.read().option("pending", "j").table("t").select("_rowaddr")))
                .isEmpty();
        assertThat(rows(SPARK.read().option("pending", "new").table("t").select("_rowaddr")))
                .containsExactly("0", "1");
        assertThat(sql("SELECT id FROM t WITH (pending = 'j') UNION ALL SELECT id FROM t"))
                .containsExactly("0", "1");
    }
}
