package dev.sarissa.cli;

import static dev.sarissa.cli.Run.csv;
import static dev.sarissa.cli.Run.error;
import static dev.sarissa.cli.Run.fields;
import static dev.sarissa.cli.Run.json;
import static dev.sarissa.cli.Run.of;
import static dev.sarissa.cli.Run.text;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackfillCommandTest {
    private static final String PROGRESS = "computed_rows pending_rows";

    @TempDir
    Path dir;

    private Path table;

    @BeforeEach
    void createTable() throws IOException {
        table = dir.resolve("table");
        text("create", table, csv(dir, 0, 10), "--rows-per-fragment", 2);
    }

    @Test
    void resumesOnTheLatestVersion() throws IOException {
        assertThat(fields(PROGRESS, "backfill", table, "--set", "b = id * 2", "--max-fragments", 2))
                .isEqualTo("computed_rows=4 pending_rows=6");
        assertThat(text("count", table, "--where", "b IS NOT NULL")).isEqualTo("4\n");
        text("append", table, csv(dir, 10, 12));
        assertThat(fields(PROGRESS, "backfill", table, "--set", "b=id * 2"))
                .isEqualTo("computed_rows=8 pending_rows=0");
        assertThat(text("scan", table, "--columns", "b", "--format", "csv")
                        .lines()
                        .skip(1))
                .containsExactlyElementsOf(IntStream.range(0, 12)
                        .mapToObj(id -> Integer.toString(id * 2))
                        .toList());
        assertThat(json("job", "list", table).get("jobs")).isEmpty();
    }

    @Test
    void fillsOnlyUnwrittenCellsUnlessAskedToRecompute() throws IOException {
        text("append", table, Files.writeString(dir.resolve("ids.csv"), "id\n10\n"));
        assertThat(fields(PROGRESS, "backfill", table, "--set", "name = 'filled'"))
                .isEqualTo("computed_rows=1 pending_rows=0");
        assertThat(fields(PROGRESS, "backfill", table, "--set", "id = id + 100", "--recompute"))
                .isEqualTo("computed_rows=11 pending_rows=0");
        assertThat(text("scan", table, "--where", "id >= 109", "--format", "csv"))
                .isEqualTo("id,name\n109,n9\n110,filled\n");
    }

    @Test
    void publishesStagedJobsInOneVersion() throws IOException {
        text("backfill", table, "--set", "a = id + 1", "--job", "a", "--no-publish");
        assertThat(fields("version", "backfill", table, "--set", "b = upper(name)", "--job", "b", "--no-publish"))
                .isEqualTo("version=1");
        assertThat(fields("inputs staged_rows", "job", "show", table, "b"))
                .isEqualTo("inputs=[\"name\"] staged_rows=10");
        String staged = text("scan", table, "--staged", "a", "--staged", "b", "--format", "csv");
        assertThat(staged).startsWith("id,name,a,b\n0,n0,1,N0\n");
        assertThat(fields("version pending_rows", "publish", table, "a", "b")).isEqualTo("version=2 pending_rows=0");
        assertThat(text("scan", table, "--format", "csv")).isEqualTo(staged);
    }

    @Test
    void refusesToResumeWithOtherExpressions() {
        text("backfill", table, "--set", "a = id + 1", "--job", "j", "--no-publish");
        assertThat(of("backfill", table, "--set", "a = id + 2", "--job", "j").status())
                .isIn(2, 3);
        text("job", "abort", table, "j");
        text("backfill", table, "--set", "a = id + 2", "--job", "j");
        assertThat(text("count", table, "--where", "a = 11")).isEqualTo("1\n");
    }

    @Test
    void aConflictCanBeSettled() {
        text("backfill", table, "--set", "name = 'late'", "--recompute", "--job", "late", "--no-publish");
        text("backfill", table, "--set", "name = 'early'", "--recompute");
        assertThat(error(3, "publish", table, "late")).contains("late", "--on-conflict");
        text("publish", table, "late", "--on-conflict", "overwrite");
        assertThat(text("count", table, "--where", "name = 'late'")).isEqualTo("10\n");
    }

    @Test
    void aFailureKeepsTheOtherRowsStaged() throws IOException {
        assertThat(error(2, "backfill", table, "--set", "a = if(id = 5, error('no good'), id)", "--job", "j"))
                .contains("no good");
        assertThat(fields("version staged_rows pending_rows", "job", "show", table, "j"))
                .isEqualTo("version=1 staged_rows=9 pending_rows=1");
    }

    @Test
    void theDemoComputesNothingTwiceAndOverwritesNothing() throws IOException {
        assertThat(fields("computed_values recomputed_values", "demo", dir, "--rows", 200))
                .isEqualTo("computed_values=2000 recomputed_values=0");
        assertThat(error(2, "demo", dir)).contains("exists");
        assertThat(text("count", dir.resolve("docs"), "--where", "score IS NOT NULL"))
                .isEqualTo("200\n");
    }
}
