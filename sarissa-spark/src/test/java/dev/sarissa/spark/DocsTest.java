package dev.sarissa.spark;

import static dev.sarissa.spark.SparkFixture.SPARK;
import static dev.sarissa.spark.SparkFixture.path;
import static dev.sarissa.spark.SparkFixture.sql;
import static dev.sarissa.spark.SparkFixture.table;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Runs the SQL and Java examples of docs/spark.md. */
class DocsTest {
    private static final Path PAGE = Path.of("../docs/spark.md");
    private static final String JAVA = """
            import static org.apache.spark.sql.functions.*;
            import dev.sarissa.spark.*;
            import org.apache.spark.sql.*;

            public class Example {
                public static void run(SparkSession spark, String path) throws Exception {
                    %s
                }
            }
            """;

    /** A statement, and the comments after it, which are the rows that it returns. */
    private static final Pattern STATEMENT = Pattern.compile("([^;]+);\n((?:-- .*\n)*)");

    @RegisterExtension
    final SparkFixture fixture = new SparkFixture();

    /** The blocks in a language, but for those that a comment exempts. */
    static List<String> examples(String language) throws IOException {
        return Pattern.compile("(?<!-->\n)```" + language + "\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(PAGE))
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    @Test
    void sqlExamplesGiveTheRowsShown() throws IOException {
        String script = String.join("", examples("sql")).replace("/data/", path("") + "/");
        assertThat(STATEMENT.matcher(script).replaceAll(""))
                .as("SQL that is not run")
                .isBlank();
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
    void javaExamplesFillAColumn(@TempDir Path classes) throws Exception {
        Path source =
                Files.writeString(classes.resolve("Example.java"), JAVA.formatted(String.join("", examples("java"))));
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(
                                null,
                                null,
                                null,
                                "-proc:none",
                                "-cp",
                                System.getProperty("java.class.path"),
                                source.toString()))
                .isZero();

        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {classes.toUri().toURL()})) {
            loader.loadClass("Example")
                    .getMethod("run", SparkSession.class, String.class)
                    .invoke(null, SPARK, path("events"));
        }

        assertThat(table("events").latest().fragmentCount()).isEqualTo(4);
        assertThat(table("events").latest().scan().where("square = 998001").count())
                .isEqualTo(1);
    }
}
