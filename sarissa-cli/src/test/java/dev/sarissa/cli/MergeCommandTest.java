package dev.sarissa.cli;

import static dev.sarissa.cli.Run.csv;
import static dev.sarissa.cli.Run.error;
import static dev.sarissa.cli.Run.fields;
import static dev.sarissa.cli.Run.json;
import static dev.sarissa.cli.Run.text;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MergeCommandTest {
    private static final String COUNTS = "updated inserted deleted unchanged unmatched";

    @TempDir
    Path dir;

    private Path table;

    @BeforeEach
    void createTable() throws IOException {
        table = dir.resolve("t");
        text("create", table, file("first.csv", "n,code,name\n1,007,a\n2,7,b\n3,x,c\n"));
    }

    private Path file(String name, String content) throws IOException {
        return Files.writeString(dir.resolve(name), content);
    }

    private List<String> rows() {
        return text("scan", table, "--format", "csv").lines().toList();
    }

    @Test
    void upsertsWithTheTablesTypesAndOnceForAKey() throws IOException {
        text("backfill", table, "--set", "big = upper(name)");
        Path more = file("more.csv", "Name,CODE\nz,007\nb,7\nnew,08\n");
        assertThat(text("merge", table, more, "--on", "code", "--key", "k"))
                .contains("1 row updated, 1 inserted, 0 deleted, 1 unchanged", "1 computed cell stale");
        assertThat(rows()).containsExactly("n,code,name,big", "1,007,z,A", "2,7,b,B", "3,x,c,C", ",08,new,");

        assertThat(fields("updated inserted stale_cells repeated", "merge", table, more, "--on", "code", "--key", "k"))
                .isEqualTo("updated=1 inserted=1 stale_cells=1 repeated=true");
        assertThat(text("merge", table, more, "--on", "code", "--key", "k")).startsWith("Nothing changed");
        String version = fields("version", "count", table);
        assertThat(fields("version unchanged repeated", "merge", table, more, "--on", "code"))
                .isEqualTo(version + " unchanged=3 repeated=false");
    }

    @Test
    void attachesColumnsWithInferredOrDeclaredTypes() throws IOException {
        Path labels = file("labels.jsonl", """
                {"code": "007", "n": 1, "score": 0.1, "zip": "01"}
                {"code": "x", "n": 3, "score": 2}
                {"code": "x", "n": 4, "score": 3}
                """);
        assertThat(error(2, "merge", table, labels, "--on", "code,n")).contains("no column 'score'", "--add-columns");
        assertThat(text("merge", table, labels, "--on", "code,n", "--add-columns", "--type", "score=FLOAT"))
                .contains("2 rows updated, 0 inserted", "Left out 1 row");
        assertThat(rows()).containsExactly("n,code,name,score,zip", "1,007,a,0.1,01", "2,7,b,,", "3,x,c,2.0,");
        assertThat(text("info", table)).containsPattern("score +FLOAT");
        assertThat(error(2, "merge", table, file("alike.csv", "n,Name\n1,q\n"), "--on", "n", "--add-columns"))
                .contains("'Name' could be a new column");
    }

    @Test
    void aDeleteReadsOnlyTheKeys() throws IOException {
        Path parquet = dir.resolve("keys.parquet");
        text("scan", table, "--where", "n = 3", "--columns", "_rowid,name,code", "--output", parquet);
        Path csv = file("keys.csv", "why,n,code\ncopy,no number,007\n");
        Path json = file("keys.jsonl", "{\"why\": [1], \"code\": \"gone\"}");
        assertThat(fields(COUNTS, "merge", table, csv, json, parquet, "--on", "code", "--when-matched", "delete"))
                .isEqualTo("updated=0 inserted=0 deleted=2 unchanged=0 unmatched=1");
        assertThat(rows()).containsExactly("n,code,name", "2,7,b");
        Path bare = file("bare.csv", "7\n");
        assertThat(fields(
                        "deleted",
                        "merge",
                        table,
                        bare,
                        "--on",
                        "code",
                        "--when-matched",
                        "delete",
                        "--header-line",
                        0))
                .isEqualTo("deleted=1");
    }

    @Test
    void mergesByRowId() throws IOException {
        Path edited = file(
                "edited.csv",
                text("scan", table, "--columns", "_rowid,name", "--format", "csv")
                        .replace(",b", ",q"));
        assertThat(fields("updated unchanged", "merge", table, edited, "--on", "_rowid"))
                .isEqualTo("updated=1 unchanged=2");
        assertThat(rows()).contains("2,7,q");
    }

    @Test
    void anAbsentColumnErasesNothingUnlessThatIsAllowed() throws IOException {
        Path names = file("names.csv", "n,name\n1,z\n");
        Path codes = file("codes.csv", "n,code\n2,y\n");
        Path late = file("late.jsonl", "{\"n\": 1}\n{\"n\": 2, \"name\": \"z\"}\n");
        Path early = file("early.jsonl", "{\"n\": 1, \"name\": null}\n{\"n\": 2, \"name\": \"z\"}\n{\"n\": 9}\n");
        assertThat(error(2, "merge", table, names, codes, "--on", "n")).contains("names.csv", "no column 'code'");
        assertThat(error(2, "merge", table, late, "--on", "n")).contains("line 1", "no 'name'", "--absent-is-null");
        assertThat(error(2, "merge", table, early, "--on", "n")).contains("line 3", "no 'name'");
        assertThat(fields("version", "count", table)).isEqualTo("version=1");

        assertThat(fields(COUNTS, "merge", table, early, "--on", "n", "--when-matched", "ignore"))
                .isEqualTo("updated=0 inserted=1 deleted=0 unchanged=2 unmatched=0");
        text("merge", table, late, "--on", "n", "--absent-is-null");
        assertThat(rows()).containsExactly("n,code,name", "1,007,", "2,7,z", "3,x,c", "9,,");
    }

    @Test
    void aScannedFieldOrRowIdDoesNotBecomeAColumn() throws IOException {
        text("backfill", table, "--set", "meta = {'lang': name, 'at': {'x': n}}");
        for (String field : List.of("meta.lang", "meta.at.x")) {
            Path edited = file("edited.csv", text("scan", table, "--columns", "n," + field, "--format", "csv"));
            assertThat(error(2, "merge", table, edited, "--on", "n"))
                    .contains("field of the struct 'meta'")
                    .doesNotContain("--add-columns");
            assertThat(error(2, "merge", table, edited, "--on", "n", "--add-columns"))
                    .contains("field of the struct 'meta'");
        }
        assertThat(error(2, "merge", table, file("ids.csv", "_rowid,n\n0,1\n"), "--on", "n"))
                .contains("--on _rowid")
                .doesNotContain("--add-columns");
        text("merge", table, file("dots.csv", "n,meta.other,name.x\n1,a,b\n"), "--on", "n", "--add-columns");
    }

    @Test
    void aBadKeyIsNamedByItsFileAndLine() throws IOException {
        Path parquet = dir.resolve("a.parquet");
        text("scan", table, "--columns", "n,name", "--output", parquet);
        Path empty = file("b.csv", "n,name\n");
        Path csv = file("c$1.csv", "n,name\n7,\"two\nlines\"\n\n8,x\n");
        Path json = file("d.jsonl", "{\"n\": 9, \"name\": null}\n\n{\"n\": 8, \"name\": null}\n");
        assertThat(error(2, "merge", table, parquet, empty, csv, json, "--on", "n"))
                .contains("c$1.csv, line 5 and at ", "d.jsonl, line 3 have the same key, n = 8");
        assertThat(error(2, "merge", table, file("e.csv", "n,name\n2,x\n"), parquet, "--on", "n"))
                .contains("e.csv, line 2", "a.parquet, row 1 (counting from 0)");
        assertThat(error(2, "merge", table, csv, file("f.csv", "n,name\n1,x\n,y\n"), "--on", "n"))
                .containsPattern("'n' is null in .*f.csv, line 3\\. Nothing was changed");
    }

    @Test
    void saysWhichColumnsItAdded() throws IOException {
        assertThat(text("merge", table, file("none.csv", "n,score\n9,0.5\n"), "--on", "n", "--add-columns"))
                .contains("0 rows updated", "Added column 'score', of type DOUBLE.");
        Path labels = file("labels.csv", "_rowid,score,label\n0,1,good\n");
        assertThat(fields("columns_added", "merge", table, labels, "--on", "_rowid", "--add-columns"))
                .isEqualTo("columns_added=[\"label\"]");
        assertThat(fields("columns_added", "merge", table, labels, "--on", "_rowid", "--add-columns"))
                .isEqualTo("columns_added=[]");
    }

    @Test
    void refusesBadKeysAndValues() throws IOException {
        assertThat(error(2, "merge", table, file("a.csv", "n,name\n1,a\n"), "--on", "cod"))
                .contains("'code'");
        assertThat(error(2, "merge", table, file("b.csv", "n,name\n1,a\n"), "--on", "code"))
                .contains("b.csv", "no key column 'code'");
        assertThat(error(2, "merge", table, file("c.csv", "n,name\n1,a\n1,b\n"), "--on", "n"))
                .contains("key");
        assertThat(error(2, "merge", table, file("d.csv", "n,name\n1,a\n,b\n"), "--on", "n"))
                .contains("null");
        assertThat(error(2, "merge", table, file("e.csv", "code,n\nx,1\n7,1.5\n"), "--on", "code"))
                .contains("line 3");
        assertThat(fields("version", "count", table)).isEqualTo("version=1");
    }
}
