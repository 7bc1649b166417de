package dev.sarissa.spark;

import static dev.sarissa.spark.SparkFixture.SPARK;
import static dev.sarissa.spark.SparkFixture.numbers;
import static dev.sarissa.spark.SparkFixture.path;
import static dev.sarissa.spark.SparkFixture.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sarissa.testing.api.Baseline;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Options are listed as the refusal of an unknown one names them. */
class SparkCompatibilityTest {
    private static final Pattern KNOWN = Pattern.compile("The known ones are (.*)\\.");

    @RegisterExtension
    final SparkFixture fixture = new SparkFixture();

    private final List<String> lines = new ArrayList<>();

    @Test
    void theJavaApiKeepsWhatWasReleased() throws IOException {
        Baseline.checkJava("java-spark", Backfill.class);
    }

    @Test
    void optionsAndListingsKeepWhatWasReleased() throws IOException {
        numbers("t", 1, 1);
        options(
                "read option",
                () -> SPARK.read()
                        .format("sarissa")
                        .option("unheard_of", 1)
                        .load(path("t"))
                        .count());
        options(
                "write option",
                () -> SPARK.table("t").writeTo("t").option("unheard_of", 1).append());
        options("table property", () -> sql("CREATE TABLE u (id INT) TBLPROPERTIES (unheard_of = 1)"));
        for (String listing : List.of("history", "jobs", "tags", "fragments")) {
            Stream.of(SPARK.table("lake.%s.%s".formatted(SparkFixture.name("t"), listing))
                            .schema()
                            .fields())
                    .forEach(field -> lines.add("TABLE.%s has %s %s"
                            .formatted(listing, field.name(), field.dataType().sql())));
        }
        Baseline.checkLines("spark-options", lines);
    }

    private void options(String kind, ThrowingCallable withUnknownOption) {
        String refusal = String.valueOf(catchThrowable(withUnknownOption));
        Matcher known = KNOWN.matcher(refusal);
        assertThat(known.find()).as("%s: %s", kind, refusal).isTrue();
        Stream.of(known.group(1).split(", ")).forEach(name -> lines.add(kind + " " + name));
    }
}
