package dev.sarissa.spark;

import static dev.sarissa.spark.SparkFixture.SPARK;
import static dev.sarissa.spark.SparkFixture.assertRefused;
import static dev.sarissa.spark.SparkFixture.call;
import static dev.sarissa.spark.SparkFixture.name;
import static dev.sarissa.spark.SparkFixture.numbers;
import static dev.sarissa.spark.SparkFixture.path;
import static dev.sarissa.spark.SparkFixture.rows;
import static dev.sarissa.spark.SparkFixture.session;
import static dev.sarissa.spark.SparkFixture.sql;
import static dev.sarissa.spark.SparkFixture.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sarissa.Table;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CatalogTest {
    @RegisterExtension
    final SparkFixture fixture = new SparkFixture();

    @Test
    void createsAltersReplacesAndDrops() {
        sql("""
                CREATE TABLE t (id BIGINT NOT NULL COMMENT 'key', lang VARCHAR(2), v ARRAY<FLOAT>)
                PARTITIONED BY (lang) COMMENT 'texts' TBLPROPERTIES ('vector_size.v' = '2')""");
        assertThat(table("t").latest().schema().findField("v").getType()).isEqualTo(new ArrowType.FixedSizeList(2));
        assertThat(sql("DESCRIBE EXTENDED t")).contains("id,bigint,key", "Comment,texts,");
        sql("INSERT INTO t VALUES (1, 'de', array(1, 2)), (2, 'en', NULL)");
        sql("CREATE TABLE copy AS SELECT v FROM t");
        assertThat(table("copy").latest().schema().findField("v").getType()).isEqualTo(new ArrowType.FixedSizeList(2));
        assertRefused("INSERT INTO t VALUES (NULL, 'de', NULL)", "NULL");

        sql("ALTER TABLE t ADD COLUMNS (a INT, b STRING)");
        sql("ALTER TABLE t RENAME COLUMN lang TO language");
        sql("ALTER TABLE t DROP COLUMNS (v, a)");
        assertThat(sql("SELECT * FROM t")).containsExactly("1,de,null", "2,en,null");

        long before = table("t").latest().version();
        sql("REPLACE TABLE t PARTITIONED BY (n) AS SELECT 'x' AS id, 5 AS n");
        assertThat(table("t").latest().version()).isEqualTo(before + 1);
        assertThat(sql("SELECT * FROM t")).containsExactly("x,5");
        assertThat(sql("SELECT id FROM t VERSION AS OF " + before)).containsExactly("1", "2");
        call("restore", "t", "version => " + before);
        sql("INSERT INTO t VALUES (3, 'fr', 'b')");
        assertThat(sql("SHOW CREATE TABLE t").get(0)).contains("PARTITIONED BY (language)");
        assertThat(table("t").verify().problems()).isEmpty();

        sql("TRUNCATE TABLE t");
        assertThat(sql("SELECT * FROM t")).isEmpty();
        sql("DROP TABLE t");
        assertThat(session().exists(path("t"))).isFalse();
        assertRefused("SELECT * FROM t", "TABLE_OR_VIEW_NOT_FOUND");
    }

    @Test
    void listsNamespacesTablesAndMetadata() {
        numbers("t", 5, 3).delete("id = 4");
        String inner = "lake." + name("inner");
        sql("CREATE NAMESPACE " + inner);
        sql("CREATE TABLE %s.u (id INT)".formatted(inner));
        assertThat(rows(SPARK.sql("SHOW TABLES").select("tableName"))).containsExactly("t");
        assertThat(sql("SHOW NAMESPACES IN lake." + name("").replace(".", ""))).containsExactly(name("inner"));
        assertRefused("DROP NAMESPACE " + inner, "SCHEMA_NOT_EMPTY");
        sql("DROP NAMESPACE %s CASCADE".formatted(inner));
        assertThat(session().exists(path("inner/u"))).isFalse();

        String t = "lake." + name("t");
        assertThat(sql("SELECT version, operation, rows FROM %s.history".formatted(t)))
                .containsExactly("1,create,5", "2,delete,1");
        assertThat(sql("SELECT count(*) FROM %s.history WHERE author = ''".formatted(t)))
                .containsExactly("2");
        assertThat(sql("SELECT id, physical_rows, deleted_rows FROM lake.`%s`.fragments".formatted(path("t"))))
                .containsExactly("0,3,0", "1,2,1");
        assertThat(sql("SELECT sum(deleted_rows) FROM %s.fragments VERSION AS OF 1".formatted(t)))
                .containsExactly("0");
        call("tag", "t", "name => 'v'");
        assertThat(sql("SELECT * FROM %s.tags".formatted(t))).containsExactly("v,2");
    }

    @Test
    void refusesWhatATableCannotHave() {
        Table table = numbers("t", 1, 1);
        assertRefused("CREATE TABLE t (id INT)", "TABLE_OR_VIEW_ALREADY_EXISTS");
        assertRefused("CREATE TABLE u (id INT) USING parquet", "not parquet ones");
        assertRefused("CREATE TABLE u (id INT) PARTITIONED BY (bucket(4, id))", "Cannot partition by");
        assertRefused("CREATE TABLE u (id INT) TBLPROPERTIES ('max_node_byte' = 1)", "Did you mean");
        assertRefused("CREATE TABLE u (id INT) TBLPROPERTIES ('vector_size.id' = 3)", "Make it an array");
        assertRefused("CREATE TABLE `../u` (id INT)", "cannot be the name of a directory");
        assertRefused("CREATE TABLE lake.%s.data (id INT)".formatted(name("t")), "inside a table");
        assertRefused("ALTER TABLE t ADD COLUMNS (a INT, b INT NOT NULL)", "must be nullable");
        assertRefused("ALTER TABLE t ALTER COLUMN x COMMENT 'c'", "cannot update column comment");
        assertRefused("CALL lake.system.compress('t')", "There is no procedure");
        assertThat(table.latest().version()).isEqualTo(1);
    }

    @Test
    void noPlanListingOrErrorShowsASecret() {
        numbers("t", 2, 2);
        SparkSession spark = SPARK.newSession();
        spark.conf().set("spark.sarissa.s3.secret-access-key", "hush-1");
        spark.conf().set("spark.sql.catalog.lake.s3.session-token", "hush-2");
        spark.conf().set("spark.sarissa.postgres.password", "hush-3");
        String table = "lake." + name("t");

        for (String statement : List.of(
                "SET",
                "SHOW TBLPROPERTIES %s",
                "SHOW CREATE TABLE %s",
                "DESCRIBE EXTENDED %s",
                "EXPLAIN EXTENDED FROM %s.changes_since_1",
                "EXPLAIN FORMATTED FROM %s.history",
                "EXPLAIN FORMATTED SELECT x FROM %s WHERE id = 1",
                "INSERT INTO %s VALUES (2, 20)",
                "REPLACE TABLE %1$s AS FROM %1$s",
                "EXPLAIN FORMATTED INSERT OVERWRITE %s VALUES (2, 20)",
                "EXPLAIN EXTENDED UPDATE %s SET x = 1",
                "EXPLAIN FORMATTED DELETE FROM %s WHERE id = 1",
                "EXPLAIN EXTENDED CALL lake.system.compact('%s')")) {
            Dataset<Row> result = spark.sql(statement.formatted(table));
            assertThat(rows(result) + result.queryExecution().toString())
                    .as(statement)
                    .doesNotContain("hush", "Error occurred");
        }
        Throwable failure = catchThrowable(() -> spark.sql("UPDATE %s SET x = 1 div (id - id)".formatted(table)));
        assertThat(Utils.exceptionString(failure)).contains("DIVIDE_BY_ZERO").doesNotContain("hush");
    }
}
