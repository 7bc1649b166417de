package dev.sarissa.cli;

import static dev.sarissa.cli.Run.child;
import static dev.sarissa.cli.Run.csv;
import static dev.sarissa.cli.Run.fields;
import static dev.sarissa.cli.Run.json;
import static dev.sarissa.cli.Run.text;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What shows only in a process of its own: the libraries that load, signals and pipes. */
@Timeout(180)
class ChildProcessTest {
    @TempDir
    Path dir;

    @Test
    void metadataCommandsAndScansLoadNeitherLanceNorDuckDb() throws Exception {
        Path table = dir.resolve("table");
        text("create", table, csv(dir, 0, 10));
        text("backfill", table, "--set", "a = id", "--job", "j", "--no-publish");
        List<List<Object>> commands = List.of(
                List.of("job", "list", table),
                List.of("publish", table, "j"),
                List.of("info", table),
                List.of("history", table),
                List.of("count", table),
                List.of("scan", table, "--where", "id > 3 OR name LIKE '%a'"),
                List.of("column", "add", table, "b", "BIGINT"));
        for (List<Object> command : commands) {
            assertThat(classesLoadedBy(command.toArray()))
                    .as("%s", command)
                    .noneMatch(name -> name.matches(".* org\\.(lance|duckdb)\\..*"));
        }
        assertThat(classesLoadedBy("backfill", table, "--set", "c = id"))
                .anyMatch(name -> name.contains(" org.lance."))
                .anyMatch(name -> name.contains(" org.duckdb."));
    }

    private List<String> classesLoadedBy(Object... arguments) throws Exception {
        Process process = child(List.of("-verbose:class"), arguments)
                .redirectErrorStream(true)
                .start();
        List<String> lines = process.inputReader().lines().toList();
        assertThat(process.waitFor()).isZero();
        return lines;
    }

    @Test
    void theSameCommandResumesAKilledBackfill() throws Exception {
        Path table = dir.resolve("table");
        text("create", table, csv(dir, 0, 300), "--rows-per-fragment", 1);
        Object[] backfill = {
            "backfill", table, "--set", "a = id + 0 * length(sha256(repeat(name, 20000)))", "--threads", 1
        };
        Process process = child(List.of("-Djava.io.tmpdir=" + dir), backfill).start();
        try {
            while (stagedRows(table) == 0) {
                assertThat(process.isAlive()).isTrue();
                Thread.sleep(20);
            }
        } finally {
            process.destroyForcibly().waitFor();
        }
        long staged = stagedRows(table);
        assertThat(staged).isBetween(1L, 299L);
        assertThat(fields("computed_rows pending_rows", backfill))
                .isEqualTo("computed_rows=%d pending_rows=0".formatted(300 - staged));
        assertThat(text("scan", table, "--columns", "a", "--format", "csv")
                        .lines()
                        .skip(1))
                .containsExactlyElementsOf(
                        IntStream.range(0, 300).mapToObj(Integer::toString).toList());
    }

    private static long stagedRows(Path table) throws IOException {
        return json("job", "list", table).at("/jobs/0/staged_rows").asLong();
    }

    @Test
    void aClosedPipeEndsAScanQuietly() throws Exception {
        Path table = dir.resolve("table");
        text("create", table, csv(dir, 0, 100_000));
        Process process = child(List.of(), "scan", table, "--format", "csv").start();
        try (BufferedReader out = process.inputReader()) {
            assertThat(out.readLine()).isEqualTo("id,name");
        }
        assertThat(process.errorReader().lines().filter(line -> line.startsWith("error")))
                .isEmpty();
        assertThat(process.waitFor()).isZero();
    }
}
