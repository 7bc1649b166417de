package dev.sarissa.cli;

import static dev.sarissa.cli.Run.csv;
import static dev.sarissa.cli.Run.error;
import static dev.sarissa.cli.Run.fields;
import static dev.sarissa.cli.Run.json;
import static dev.sarissa.cli.Run.of;
import static dev.sarissa.cli.Run.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.IndexType;
import dev.sarissa.Session;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.engine.EngineTable;
import dev.sarissa.internal.write.ColumnIndex;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommandsTest {
    @TempDir
    Path dir;

    private Path table;

    @BeforeEach
    void createTable() throws IOException {
        table = dir.resolve("it's a table");
        assertThat(fields("version rows fragments", "create", table, csv(dir, 0, 10), "--rows-per-fragment", 3))
                .isEqualTo("version=1 rows=10 fragments=4");
    }

    @Test
    void scansInEveryFormat() throws IOException {
        assertThat(text("scan", table, "--limit", 2)).isEqualTo("id  name\n 0  n0\n 1  n1\n");
        assertThat(text("scan", table, "--columns", "name, id", "--where", "id = 7", "--format", "csv"))
                .isEqualTo("name,id\nn7,7\n");
        assertThat(text("scan", table, "--where", "id = 7", "--format", "jsonl"))
                .isEqualTo("{\"id\":7,\"name\":\"n7\"}\n");
        assertThat(fields("rows data", "scan", table, "--limit", 1))
                .isEqualTo("rows=1 data=[{\"id\":0,\"name\":\"n0\"}]");
        for (String format : List.of("csv", "jsonl", "arrow", "parquet")) {
            Path file = dir.resolve("out-" + format);
            assertThat(fields("rows", "scan", table, "--format", format, "--output", file))
                    .isEqualTo("rows=10");
            text("create", dir.resolve(format), file);
            assertThat(text("scan", dir.resolve(format))).isEqualTo(text("scan", table));
        }
    }

    @Test
    void indexesAndExplains() throws IOException {
        String counts = "fragments_total fragments_scanned rows_scanned";
        assertThat(fields(counts, "explain", table, "--where", "name = 'n4x'"))
                .isEqualTo("fragments_total=4 fragments_scanned=1 rows_scanned=3");
        assertThat(fields("version rows", "index", table, "name", "--type", "bloom"))
                .isEqualTo("version=3 rows=10");
        assertThat(fields(counts, "explain", table, "--where", "name = 'n4x'"))
                .isEqualTo("fragments_total=4 fragments_scanned=0 rows_scanned=0");
        assertThat(text("explain", table, "--where", "name = 'n4x'")).containsPattern("by indexes and patches +1 +3");

        text("column", "add", table, "score", "BIGINT");
        text("update", table, "--set", "score = 1", "--where", "id < 3");
        assertThat(text("info", table)).containsPattern("name .* 100% .* bloom").containsPattern("score .* 30% ");

        assertThat(Run.error(2, "index", table, "name", "--type", "btree")).contains("--type zonemap");
        assertThat(Run.error(2, "index", table, "name")).contains("needs a type");
        assertThat(Run.error(2, "index", table, "nme", "--drop")).contains("Did you mean 'name'");
        assertThat(text("index", table, "name", "--type", "zonemap"))
                .contains("No file needed it built", "Small files need no zone map")
                .doesNotContain("0 rows");
        assertThat(text("index", table, "name", "--drop"))
                .contains("Dropped the bloom index", "Dropped the zonemap index");
        assertThat(Run.error(2, "index", table, "name", "--drop")).contains("no index");
        assertThat(text("info", table)).doesNotContain("bloom");
    }

    @Test
    void finishesADropOfAnIndexThatWasInterrupted() {
        text("index", table, "name", "--type", "bloom");
        try (Session session = Session.create()) {
            TableContext context = ((EngineTable) session.open(table.toString())).context();
            context.committer()
                    .commit(ColumnIndex.of(context.latest(), "name", IndexType.BLOOM)
                            .undeclare());
        }

        assertThat(text("index", table, "name", "--drop")).contains("Dropped the bloom index");
        assertThat(Run.error(2, "index", table, "name", "--drop")).contains("no index");
    }

    @Test
    void appendsOnceForAKey() throws IOException {
        Path more = csv(dir, 10, 12);
        assertThat(fields("version rows repeated", "append", table, more, "--key", "k"))
                .isEqualTo("version=2 rows=2 repeated=false");
        assertThat(fields("version repeated", "append", table, more, "--key", "k"))
                .isEqualTo("version=2 repeated=true");
        assertThat(text("count", table)).isEqualTo("12\n");
    }

    @Test
    void readsEarlierVersions() throws IOException {
        String created = json("info", table).get("time").asText();
        text("tag", table, "first");
        assertThat(fields("rows", "overwrite", table, csv(dir, 0, 2))).isEqualTo("rows=2");
        assertThat(text("count", table)).isEqualTo("2\n");
        assertThat(text("count", table, "--version", 1)).isEqualTo("10\n");
        assertThat(text("count", table, "--tag", "first")).isEqualTo("10\n");
        assertThat(text("count", table, "--as-of", created)).isEqualTo("10\n");
        assertThat(fields("version", "restore", table, "--version", 1)).isEqualTo("version=4");
        assertThat(text("--json", "count", table)).contains("\"rows\":10");
        assertThat(json("history", table, "--limit", 2).get("versions").findValuesAsText("version"))
                .containsExactly("4", "3");
        assertThat(text("history", table)).contains("overwrite", "restore");
    }

    @Test
    void changesTheSchema() throws IOException {
        assertThat(fields("version", "column", "add", table, "v", "float[3]")).isEqualTo("version=2");
        text("column", "rename", table, "name", "a, \"b\"");
        text("column", "drop", table, "id");
        assertThat(json("info", table, "--full").get("columns").findValuesAsText("type"))
                .containsExactly("VARCHAR", "FLOAT[3]");
        assertThat(text("scan", table, "--columns", "v,\"a, \"\"b\"\"\"", "--limit", 1, "--format", "csv"))
                .isEqualTo("v,\"a, \"\"b\"\"\"\n,n0\n");
    }

    @Test
    void deletesUpdatesCompactsAndCleansUp() throws IOException {
        assertThat(fields("version rows", "delete", table, "--where", "id < 4")).isEqualTo("version=2 rows=4");
        assertThat(fields("version rows", "update", table, "--set", "name = name || '!'", "--where", "id >= 8"))
                .isEqualTo("version=3 rows=2");
        assertThat(fields("rows", "update", table, "--set", "name = NULL", "--where", "id = 4"))
                .isEqualTo("rows=1");
        String rows = text("scan", table, "--format", "csv");
        assertThat(rows).isEqualTo("id,name\n4,\n5,n5\n6,n6\n7,n7\n8,n8!\n9,n9!\n");

        String plan = fields("tasks fragments_removed fragments_added", "compact", table, "--dry-run");
        assertThat(fields("version", "info", table)).isEqualTo("version=4");
        assertThat(fields("tasks fragments_removed fragments_added", "compact", table, "--target-bytes", "4MiB"))
                .isEqualTo(plan)
                .endsWith("fragments_added=1");
        assertThat(json("cleanup", table, "--older-than", "0s")
                        .get("files_removed")
                        .asLong())
                .isPositive();
        assertThat(text("verify", table)).contains("sound");
        assertThat(text("scan", table, "--format", "csv")).isEqualTo(rows);
        error(2, "scan", table, "--version", 1);
    }

    @Test
    void keepsUsersTextAsText() throws IOException {
        Path other = dir.resolve("other");
        text("create", other, Files.writeString(dir.resolve("odd.csv"), "=n\u001b[2J,x\n=1+1\u001b[31m\u009b,-5\n"));
        for (String out : List.of(
                text("scan", other),
                text("info", other),
                text("scan", other, "--format", "jsonl"),
                error(2, "column", "drop", other, "\u001b[2J"))) {
            assertThat(out).doesNotContain("\u001b", "\u009b").containsIgnoringCase("\\u001b");
        }
        assertThat(text("scan", other, "--format", "csv", "--escape-formulas"))
                .isEqualTo("'=n\u001b[2J,x\n'=1+1\u001b[31m\u009b,-5\n");
    }

    @Test
    void aWrongCallChangesNothing() throws IOException {
        assertThat(error(2, "count", dir.resolve("none"))).contains("none");
        assertThat(error(2, "cuont", table)).contains("'count'");
        assertThat(error(2, "create", table, csv(dir, 0, 1))).contains("append");
        assertThat(error(2, "append", table, dir.resolve("none.csv"))).contains("none.csv");
        assertThat(error(2, "append", table, Files.writeString(dir.resolve("wide.csv"), "id,extra\n1,2\n")))
                .contains("'extra'");
        assertThat(error(2, "scan", table, "--columns", "nmae")).contains("'nmae'");
        assertThat(error(2, "update", table, "--set", "nmae = 'x'", "--where", "id = 1"))
                .contains("'name'");
        assertThat(error(2, "update", table, "--set", "id = id / 2", "--where", "id > 0"))
                .contains("0.5");
        assertThat(error(2, "column", "add", table, "x", "BIGNUM")).contains("BIGINT");
        error(2, "count", table, "--where", "id >");
        assertThat(error(2, "count", table, "--where", "name = '😀' AND lower(nmae) = '$1'"))
                .endsWith("Did you mean 'name'? At: nmae) = '$1'\n");
        error(2, "count", table, "--version", 1, "--tag", "t");
        error(2, "delete", table);
        error(2, "compact", table, "--max-source-fragments", 0);
        error(2, "cleanup", table, "--older-than", "7");
        error(2, "publish", table, "none");
        assertThat(of("--verbose", "count", dir.resolve("none")).err()).contains("NotFoundException");
        assertThat(fields("version rows", "info", table)).isEqualTo("version=1 rows=10");
    }

    @Test
    void aBadLastLineCommitsNothing() throws IOException {
        Path bad = Files.writeString(csv(dir, 0, 40_000), "oops,n\n", StandardOpenOption.APPEND);
        assertThat(error(2, "append", table, bad, "--rows-per-fragment", 10_000))
                .contains("line 40002");
        assertThat(fields("version rows", "info", table)).isEqualTo("version=1 rows=10");
        error(2, "create", dir.resolve("new"), bad, "--type", "id=BIGINT");
        error(2, "count", dir.resolve("new"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void reportsDamagedMetadata(boolean truncate) throws IOException {
        try (Stream<Path> files = Files.walk(table.resolve("_sarissa"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                byte[] bytes = Files.readAllBytes(file);
                if (bytes.length > 0) {
                    bytes[bytes.length / 2] ^= 1;
                }
                Files.write(file, truncate ? Arrays.copyOf(bytes, bytes.length / 2) : bytes);
            }
        }
        error(1, "count", table);
        error(1, "append", table, csv(dir, 0, 1));
        error(1, "verify", table);
    }

    @ParameterizedTest
    @ValueSource(strings = {"csv", "parquet"})
    void aFailedScanLeavesItsOutputAsItWas(String format) throws IOException {
        try (Stream<Path> files = Files.walk(table.resolve("data"))) {
            Files.delete(files.filter(Files::isRegularFile).findFirst().orElseThrow());
        }
        Path output =
                Files.writeString(Files.createDirectory(dir.resolve("out")).resolve("rows"), "precious");
        error(1, "scan", table, "--format", format, "--output", output);
        assertThat(output).hasContent("precious");
        assertThat(output.getParent().toFile().list()).hasSize(1);
        assertThat(error(1, "verify", table)).contains(".lance");
    }
}
