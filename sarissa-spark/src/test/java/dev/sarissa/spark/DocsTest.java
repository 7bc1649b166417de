package dev.sarissa.spark;

import static dev.sarissa.spark.SparkFixture.SPARK;
import static dev.sarissa.spark.SparkFixture.path;
import static dev.sarissa.spark.SparkFixture.sql;
import static dev.sarissa.spark.SparkFixture.table;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs the SQL and Java examples of docs/spark.md. */
class DocsTest {
    private static final Path PAGE = Path.of("../docs/spark.md");
    private static final Path SOURCE = Path.of("src/test/java/dev/sarissa/spark/DocsTest.java");

    /** A statement, and the comments after it, which are the rows that it returns. */
    private static final Pattern STATEMENT = Pattern.compile("([^;]+);\n((?:-- .*\n)*)");

    @RegisterExtension
    final SparkFixture fixture = new SparkFixture();

    static List<String> examples(String language) throws IOException {
        return Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(PAGE))
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    @Test
    void sqlExamplesGiveTheRowsShown() throws IOException {
        String script = String.join("", examples("sql")).replace("/data/", path("") + "/");
        assertThat(STATEMENT.matcher(script).results()).hasSizeGreaterThan(15).allSatisfy(statement -> {
            List<String> rows = sql(statement.group(1));
            if (!statement.group(2).isEmpty()) {
                assertThat(rows)
                        .as(statement.group(1))
                        .containsExactlyInAnyOrder(statement
                                .group(2)
                                .replace("-- ", "")
                                .replace(" | ", ",")
                                .split("\n"));
            }
        });
    }

    @Test
    void javaExamplesAreTheOnesRunHere() throws IOException {
        SparkSession spark = SPARK;
        String path = path("events");

        spark.range(1000).write().format("sarissa").option("write_tasks", 4).save(path);
        Dataset<Row> events = spark.read().format("sarissa").load(path);

        Backfill.of(events).compute(expr("id * id").as("square"));

        assertThat(table("events").latest().fragmentCount()).isEqualTo(4);
        assertThat(table("events").latest().scan().where("square = 998001").count())
                .isEqualTo(1);
        String source = Files.readString(SOURCE).replaceAll("\\s", "");
        assertThat(examples("java"))
                .isNotEmpty()
                .allSatisfy(example -> assertThat(source).contains(example.replaceAll("\\s", "")));
    }
}
