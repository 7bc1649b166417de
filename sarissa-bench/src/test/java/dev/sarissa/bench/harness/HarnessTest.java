package dev.sarissa.bench.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.InvalidInputException;
import dev.sarissa.TableOptions;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HarnessTest {
    @TempDir
    Path directory;

    private Runner runner() {
        return new Runner(
                new SuiteSettings(1, 2, List.of(), directory, null, TableOptions.defaults(), true, true, List.of()),
                new PrintStream(OutputStream.nullOutputStream()));
    }

    @Test
    void failedRowsAreReportedAndTheirDataIsDeleted() throws IOException {
        Runner runner = runner();
        List<Line> lines = runner.run(
                List.of(new Suite(
                        "suite",
                        0,
                        List.of(
                                new Suite.Row(
                                        "heap",
                                        bench -> List.of(new Line("heap")
                                                .sarissa(bench.measure(16, () -> new byte[64 << 20].length)))),
                                new Suite.Row(
                                        "hang",
                                        bench -> List.of(new Line("hang")
                                                .lance(bench.peer(
                                                        1,
                                                        () -> new Stopwatch()
                                                                .time(() -> new CompletableFuture<String>().join()))))),
                                new Suite.Row(
                                        "sum",
                                        bench -> List.of(new Line("sum").sarissa(bench.measure(16, () -> 1 + 2))))))),
                new PrintStream(OutputStream.nullOutputStream()));

        assertThat(runner.failures()).containsExactly("heap");
        assertThat(Report.table(lines)).contains("OutOfMemoryError", "| hang | over 1 s |", "| sum |  | 3 |");
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void suiteThatCannotFitIsRefused() {
        assertThatThrownBy(() -> runner().checkDisk(new Suite("huge", 1L << 60, List.of())))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("--dir");
    }

    @Test
    void speedIsJudgedOnlyWhenThePeerDecidesIt() {
        assertThat(speed(Measured.of(10.0))).endsWith("| met");
        assertThat(speed(Measured.of(9.0))).contains("**missed**");
        assertThat(speed(Measured.over(10))).contains("over 100×").endsWith("| met");
        assertThat(speed(Measured.over(9))).contains("not judged");
        assertThat(speed(Measured.missing("not run"))).contains("not judged");
    }

    private static String speed(Measured<Double> peerSeconds) {
        return new Line("work").speed("Lance", peerSeconds, 0.1, 100).toString();
    }
}
