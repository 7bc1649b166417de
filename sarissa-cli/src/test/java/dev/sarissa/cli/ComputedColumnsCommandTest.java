package dev.sarissa.cli;

import static dev.sarissa.cli.Run.csv;
import static dev.sarissa.cli.Run.error;
import static dev.sarissa.cli.Run.fields;
import static dev.sarissa.cli.Run.json;
import static dev.sarissa.cli.Run.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ComputedColumnsCommandTest {
    @TempDir
    Path dir;

    private Path table;

    @BeforeEach
    void createTable() throws IOException {
        table = dir.resolve("table");
        text("create", table, csv(dir, 0, 10), "--rows-per-fragment", 4);
    }

    private String status(int column, String... names) throws IOException {
        JsonNode status = json("status", table).get("columns").get(column);
        return Stream.of(names).map(name -> status.get(name).toString()).collect(Collectors.joining(" "));
    }

    @Test
    void anUpdateSaysWhatItMadeStaleAndARefreshComputesOnlyThat() throws IOException {
        text("backfill", table, "--set", "n = length(name)", "--set", "twice = 2 * id");
        text("backfill", table, "--set", "odd = n % 2");

        assertThat(text("update", table, "--set", "name = if(id = 1, 'abc', 'ab')", "--where", "id IN (1, 2)"))
                .contains("2 computed cells stale");
        text("column", "rename", table, "name", "title");
        text("compact", table);

        assertThat(text("status", table))
                .containsPattern("n +title +1 +\\[#{16}ssss] +8 +2 ")
                .containsPattern("odd +n +1 +\\[#{16}wwww]");
        assertThat(status(1, "name", "inputs", "fresh")).isEqualTo("\"twice\" [\"id\"] 10");
        assertThat(fields("computed_rows", "refresh", table)).isEqualTo("computed_rows=3");
        assertThat(text("scan", table, "--columns", "n,odd", "--where", "id = 1 AND is_fresh(odd)", "--format", "csv"))
                .isEqualTo("n,odd\n3,1\n");
    }

    @Test
    void theSameExpressionInAnotherLayoutMakesNoVersionAndAnotherIsRefused() throws IOException {
        text("backfill", table, "--set", "n = length(name)", "--set", "twice = 2 * id");
        text("column", "rename", table, "name", "title");

        assertThat(fields("version computed_rows", "backfill", table, "--set", "TWICE=2*ID -- doubles"))
                .isEqualTo("version=3 computed_rows=0");
        assertThat(fields("computed_rows", "backfill", table, "--set", "n = LENGTH( title )"))
                .isEqualTo("computed_rows=0");
        assertThat(error(2, "backfill", table, "--set", "twice = id + id"))
                .contains("2 * id", "--keep-values", "--function-version");
        assertThat(fields("computed_rows", "backfill", table, "--set", "twice = id + id", "--keep-values"))
                .isEqualTo("computed_rows=0");
        assertThat(fields("computed_rows", "backfill", table, "--set", "twice = id * 3", "--function-version", "b"))
                .isEqualTo("computed_rows=10");
        assertThat(status(1, "function_version", "description")).isEqualTo("\"b\" \"id * 3\"");
    }

    @Test
    void aNameInAnotherCaseIsTheExistingColumn() {
        text("backfill", table, "--set", "NAME = upper(name)", "--recompute", "--where", "id = 0");

        assertThat(text("scan", table, "--limit", 2, "--format", "csv")).isEqualTo("id,name\n0,N0\n1,n1\n");
    }

    @Test
    void badRowsAreRecordedListedAndRetried() throws IOException {
        String set = "a = if(name = 'n5', error('no good'), id)";
        assertThat(error(2, "backfill", table, "--set", set, "--where", "id % 2 = 1"))
                .contains("no good", "_rowid 4294967297", "--on-error");
        assertThat(json("status", table).get("jobs").get(0).get("failed_rows").asLong())
                .isEqualTo(1);

        assertThat(fields(
                        "published_rows failed_rows",
                        "backfill",
                        table,
                        "--set",
                        set,
                        "--where",
                        "id % 2 = 1",
                        "--on-error",
                        "record"))
                .isEqualTo("published_rows=4 failed_rows=1");
        assertThat(status(0, "fresh", "failed", "excluded")).isEqualTo("4 1 5");
        assertThat(json("errors", table, "a").get("data").get(0).get("message").asText())
                .contains("no good");
        assertThat(error(2, "refresh", table, "--retry-failed")).contains("no good");
        text("update", table, "--set", "name = 'fine'", "--where", "id = 5");
        assertThat(fields("computed_rows", "refresh", table, "a")).isEqualTo("computed_rows=1");
        assertThat(json("status", table).get("jobs")).isEmpty();
    }

    @Test
    void anExpressionThatFailsCostsTheOthersNothingAndTheyKeepNoneOfItsMessage() throws IOException {
        String failing = "a = if(name = 'n5', error(name), 1)";
        text("backfill", table, "--set", failing, "--set", "b = id * 2", "--on-error", "record");
        assertThat(text("errors", table, "a")).contains("n5");
        assertThat(json("errors", table, "b").get("data")).isEmpty();
        assertThat(fields("rows", "count", table, "--where", "b = id * 2")).isEqualTo("rows=10");

        text(
                "backfill",
                table,
                "--set",
                "c" + failing,
                "--set",
                "d = id",
                "--on-error",
                "record",
                "--job",
                "j",
                "--no-publish");
        text("publish", table, "j");
        assertThat(text("errors", table, "d"))
                .contains("One of several expressions")
                .doesNotContain("n5");
    }

    @Test
    void anEditedExpressionFindsTheJobThatItsFirstFormLeftOpen() throws IOException {
        String counts = "computed_rows published_rows";
        error(2, "backfill", table, "--set", "a = if(id = 5, error('no good'), id)");
        assertThat(fields(counts, "backfill", table, "--set", "a = if(id = 5, 0, id)", "--keep-values"))
                .isEqualTo("computed_rows=1 published_rows=10");
        text("backfill", table, "--set", "b = id + 1", "--max-fragments", 1, "--no-publish");
        assertThat(fields(counts, "backfill", table, "--set", "b = ID+1 -- the same"))
                .isEqualTo("computed_rows=6 published_rows=10");
        text("backfill", table, "--set", "c = id + 1", "--max-fragments", 1, "--no-publish");
        assertThat(fields(counts, "backfill", table, "--set", "c = id + 2", "--function-version", "2"))
                .isEqualTo("computed_rows=10 published_rows=10");
        assertThat(json("status", table).get("jobs")).isEmpty();

        text("backfill", table, "--set", "d = id + 1", "--max-fragments", 1, "--no-publish");
        assertThat(Run.of("backfill", table, "--set", "d = id + 2").err()).contains("id + 1", "stays open");
        assertThat(fields("rows", "count", table, "--where", "c = id + 2 AND d = c"))
                .isEqualTo("rows=10");
    }

    @Test
    void droppedInputsAreNamed() {
        text("backfill", table, "--set", "n = length(name) + id");
        text("column", "drop", table, "name");
        text("column", "drop", table, "id");

        String notice = "'n' can no longer be refreshed, since the table no longer has 'id', 'name'.";
        assertThat(text("status", table)).contains(notice);
        assertThat(Run.of("refresh", table).err()).contains(notice);
    }

    @Test
    void aBarShowsEveryStateThatHasACell() {
        assertThat(StatusCommand.bar(1_000_000_000, 1, 0, 0, 1, 0)).isEqualTo("[##################s!]");
        assertThat(StatusCommand.bar(0, 0, 0, 0, 0, 0)).isEqualTo("[]");
    }
}
