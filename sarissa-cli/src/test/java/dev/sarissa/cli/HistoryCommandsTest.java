package dev.sarissa.cli;

import static dev.sarissa.cli.Run.csv;
import static dev.sarissa.cli.Run.error;
import static dev.sarissa.cli.Run.fields;
import static dev.sarissa.cli.Run.json;
import static dev.sarissa.cli.Run.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sarissa.internal.metadata.Layout;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HistoryCommandsTest {
    @TempDir
    Path dir;

    private Path table;

    @BeforeEach
    void createTable() throws IOException {
        table = dir.resolve("t");
        text("create", table, csv(dir, 0, 3));
        text("update", table, "--set", "name = 'new'", "--where", "id = 1");
        text("delete", table, "--where", "id = 0");
        text("append", table, csv(dir, 3, 5));
    }

    private static InputStream typed(String answer) {
        return new ByteArrayInputStream(answer.getBytes(UTF_8));
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> paths = Files.walk(dir)) {
            return paths.filter(path -> path.startsWith(table) && Files.isRegularFile(path))
                    .toList();
        }
    }

    @Test
    void showsChanges() throws IOException {
        assertThat(text("changes", table, "--since", 1, "--columns", "name", "--format", "csv")
                        .replaceAll(",\\d+,", " "))
                .isEqualTo("name,_rowid,_change\nn0 delete\nnew update\nn3 insert\nn4 insert\n");
        assertThat(fields("version since rows", "changes", table, "--since", 1, "--until", 3, "--columns", "id"))
                .isEqualTo("version=3 since=1 rows=2");
        assertThat(fields("rows", "changes", table, "--since", 1, "--changed-in", "id"))
                .isEqualTo("rows=3");
        assertThat(fields("rows data", "changes", table, "--since", 4)).isEqualTo("rows=0 data=[]");
        assertThat(fields("rows", "changes", table, "--since", 1, "--output", dir.resolve("c.parquet")))
                .isEqualTo("rows=4");
        error(2, "changes", table, "--since", 3, "--until", 2);
        error(2, "changes", table, "--since", 9);
    }

    @Test
    void aWholeRestoreSaysWhatItTookBackAndHowToUndoIt() throws IOException {
        text("column", "add", table, "red\u001b[31m", "INTEGER");
        text("column", "rename", table, "name", "title");
        String before = text("scan", table);
        assertThat(text("restore", table, "--version", 1))
                .contains("had 4 rows, and now has 3", "removed: red", "renamed: title to name", "rewritten: name")
                .contains("restore with --version 6")
                .doesNotContain("\u001b");
        JsonNode undo = json("restore", table, "--version", 6);
        assertThat(undo.path("columns_brought_back")).hasSize(1);
        assertThat(undo.path("undo_version").asLong()).isEqualTo(7);
        assertThat(text("scan", table)).isEqualTo(before);
    }

    @Test
    void restoresColumnsAlone() throws IOException {
        text("backfill", table, "--set", "big = upper(name)");
        assertThat(fields("rows stale_cells", "restore", table, "--version", 1, "--columns", "name"))
                .isEqualTo("rows=1 stale_cells=1");
        assertThat(text("scan", table, "--format", "csv"))
                .isEqualTo("id,name,big\n1,n1,NEW\n2,n2,N2\n3,n3,N3\n4,n4,N4\n");
        error(2, "restore", table, "--version", 1, "--columns", "");
    }

    @Test
    void aPurgeExitsWith3UntilNothingIsHeld() throws IOException {
        text("tag", table, "old", "--version", 1);
        List<Path> before = files();
        assertThat(Run.of("purge", table, "--dry-run").status()).isEqualTo(3);
        assertThat(files()).isEqualTo(before);

        Run young = Run.of("purge", table);
        assertThat(young.status()).isEqualTo(3);
        assertThat(young.out()).contains("too young to expire");
        assertThat(young.err()).contains("not complete").hasLineCount(1);

        Run tagged = Run.of("purge", table, "--older-than", "0s", "--json");
        assertThat(tagged.status()).isEqualTo(3);
        JsonNode holders = new ObjectMapper().readTree(tagged.out()).path("held_by");
        assertThat(holders.findValuesAsText("kind")).containsExactly("tag");
        assertThat(holders.path(0).path("bytes").asLong()).isPositive();
        assertThat(json("cleanup", table, "--older-than", "0s").path("held_by")).isEqualTo(holders);
        assertThat(text("cleanup", table, "--older-than", "0s"))
                .containsPattern("\\d \\w*B  The tag 'old' keeps version 1");

        text("tag", table, "old", "--delete");
        assertThat(fields("complete held_by", "purge", table, "--older-than", "0s"))
                .isEqualTo("complete=true held_by=[]");
        assertThat(text("count", table)).isEqualTo("4\n");
    }

    @Test
    void aClosedPipeDoesNotMakeAPurgePassForComplete() {
        OutputStream closed = new OutputStream() {
            @Override
            public void write(int unused) throws IOException {
                throw new IOException("Broken pipe");
            }
        };
        PrintStream err = new PrintStream(OutputStream.nullOutputStream(), true, UTF_8);
        assertThat(Main.run(new Console(typed(""), closed, err, false, false), "purge", table.toString()))
                .isEqualTo(3);
    }

    @Test
    void aDropNeedsAYes() throws IOException {
        List<Path> before = files();
        assertThat(error(2, "drop", table)).contains("4 rows in 2 columns", "--yes");
        for (String answer : List.of("", "\n", "n\n", "yesterday\n")) {
            Run refused = Run.fed(typed(answer), true, "drop", table);
            assertThat(refused.status()).isEqualTo(2);
            assertThat(refused.err()).contains("4 rows", "[y/N]", "Nothing was deleted");
        }
        assertThat(files()).isEqualTo(before);

        assertThat(Run.fed(typed("Yes\n"), true, "drop", table).status()).isZero();
        assertThat(files()).isEmpty();
        assertThat(error(2, "drop", table, "--yes")).contains("no table");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void dropsADamagedTableAndNoFileOfOthers(boolean identityToo) throws IOException {
        for (Path file : files()) {
            if (identityToo || !file.endsWith(Layout.IDENTITY)) {
                Files.writeString(file, "damage");
            }
        }
        Path notes = Files.writeString(table.resolve("notes.txt"), "mine");
        assertThat(error(2, "drop", table)).contains("damaged");
        assertThat(fields("dropped", "drop", table, "--yes")).isEqualTo("dropped=true");
        assertThat(files()).containsExactly(notes);
    }
}
