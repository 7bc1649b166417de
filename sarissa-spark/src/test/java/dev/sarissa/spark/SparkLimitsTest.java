package dev.sarissa.spark;

import static dev.sarissa.spark.SparkFixture.SPARK;
import static dev.sarissa.spark.SparkFixture.assertRefused;
import static dev.sarissa.spark.SparkFixture.numbers;
import static dev.sarissa.spark.SparkFixture.sql;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What docs/limits.md says that Spark cannot do with a table. */
class SparkLimitsTest {
    @RegisterExtension
    final SparkFixture fixture = new SparkFixture();

    @Test
    void statements() {
        Table table = numbers("t", 1, 1);
        assertRefused("ALTER TABLE t RENAME TO u", "cannot be renamed");
        assertRefused(
                () -> SPARK.readStream().table("t").writeStream().format("noop").start(), "micro-batch");
        assertRefused(() -> SPARK.table("t").writeTo("t").overwritePartitions(), "dynamic overwrite");
        assertRefused(
                () -> SPARK.sql("SELECT 1L AS id, 2L AS x, 3L AS y")
                        .writeTo("t")
                        .option("mergeSchema", true)
                        .append(),
                "TOO_MANY_DATA_COLUMNS");
        assertThat(table.latest().version()).isEqualTo(1);
    }

    @Test
    void types() {
        assertRefused("CREATE TABLE t AS SELECT parse_json('1') AS v", "'v'");
        assertThat(sql("SHOW TABLES")).isEmpty();
    }
}
