package dev.sarissa.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sarissa.Job;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.bench.fixture.Rows;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.harness.Host;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Runner;
import dev.sarissa.bench.harness.Suite;
import dev.sarissa.bench.harness.SuiteSettings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class SuitesTest {
    @TempDir
    Path directory;

    /** Each row checks its own results. Targets that rest on time mean nothing at this scale. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "backfill",
                "commits",
                "maintenance",
                "upkeep",
                "computed",
                "keys",
                "reads",
                "shapes",
                "interchange",
                "width"
            })
    void rowsRunAndLeaveNothing(String name) throws IOException {
        ByteArrayOutputStream progress = new ByteArrayOutputStream();
        Runner runner = new Runner(
                new SuiteSettings(
                        0.0005, 20, List.of(), directory, null, TableOptions.defaults(), false, false, List.of()),
                new PrintStream(progress, true, UTF_8));
        Suite suite = BenchMain.select(List.of(name)).get(0);

        List<Line> lines = runner.run(List.of(suite), new PrintStream(progress, true, UTF_8));

        assertThat(runner.failures()).as(progress.toString(UTF_8)).isEmpty();
        assertThat(lines).hasSizeGreaterThanOrEqualTo(suite.rows().size());
        assertThat(lines.stream().flatMap(line -> line.missed().stream()))
                .allMatch(target -> target.matches(".*(the time|the bytes|worst wait|the heap|CPU).*"))
                .doesNotContain("≤ 3× the bytes");
        assertThat(directory).isEmptyDirectory();
    }

    /** The suite's other rows need an S3 server, or a JVM for each measurement. */
    @Test
    void localRowsOfTheCorpusRunForEachColumn() throws IOException {
        List<Line> lines = runWithoutFailure("corpus-scan", "corpus-take", "corpus-size", "corpus-append");

        assertThat(lines).hasSize(6 * 5);
    }

    /** Each script starts a JVM, so the suite's other rows take too long. */
    @Test
    void readsAndWritesRunFromPython() throws IOException {
        assumeTrue(launcherIsBuilt(), "Run ./sarissa first, which would otherwise rebuild the jars that are in use.");
        List<Line> lines = runWithoutFailure("py-reads", "py-writes");

        assertThat(lines).hasSize(6 * 4 + 1);
        assertThat(directory).isEmptyDirectory();
    }

    private static boolean launcherIsBuilt() {
        long sources = Stream.of("cli", "core", "postgres", "s3", "server", "sql")
                .flatMap(module -> Stream.of("sarissa-" + module + "/pom.xml", "sarissa-" + module + "/src/main"))
                .mapToLong(SuitesTest::lastChange)
                .reduce(Math.max(lastChange("sarissa"), lastChange("pom.xml")), Math::max);
        return lastChange(".launcher") > sources;
    }

    private static long lastChange(String path) {
        if (!Files.exists(Host.HOME.resolve(path))) {
            return 0;
        }
        try (Stream<Path> paths = Files.walk(Host.HOME.resolve(path))) {
            return paths.mapToLong(each -> each.toFile().lastModified()).max().orElse(0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Test
    void namesAreDistinctAndChecked() {
        assertThat(BenchMain.SUITES.stream()
                        .flatMap(suite -> Stream.concat(
                                Stream.of(suite.name()), suite.rows().stream().map(Suite.Row::name))))
                .doesNotHaveDuplicates();
        assertThat(BenchMain.select(List.of("open")))
                .singleElement()
                .satisfies(suite -> assertThat(suite.rows()).hasSize(1));
        assertThatThrownBy(() -> BenchMain.select(List.of("opne"))).hasMessageContaining("'opne'");
    }

    @Test
    void generatedTableCanBeScannedFilledAndVerified() {
        String location = directory.resolve("table").toString();
        assertThat(new CommandLine(new BenchMain())
                        .execute(
                                "generate",
                                location,
                                "--fragments",
                                "20",
                                "--columns",
                                "2",
                                "--rows-per-fragment",
                                "10"))
                .isZero();

        try (Session session = Session.create()) {
            Table table = session.open(location);
            assertThat(table.latest().rowCount()).isEqualTo(200);
            assertThat(table.latest().scan().where("id = 3 AND c2 = 5").count()).isEqualTo(3);

            Job job = table.job("fill")
                    .reads("c1")
                    .writes(Synthetic.intField("twice"))
                    .begin();
            job.run(input -> Rows.fill(
                    VectorSchemaRoot.create(job.outputs(), session.allocator()),
                    input.getRowCount(),
                    row -> 2 * Rows.value(input, 0, row)));
            table.publish(job);
            table.cleanup(Duration.ZERO);

            assertThat(table.latest().scan().where("id = 3 AND twice = 8").count())
                    .isEqualTo(3);
            assertThat(table.verify().problems()).isEmpty();
        }
    }

    private List<Line> runWithoutFailure(String... rows) throws IOException {
        ByteArrayOutputStream progress = new ByteArrayOutputStream();
        PrintStream out = new PrintStream(progress, true, UTF_8);
        Runner runner = new Runner(
                new SuiteSettings(
                        0.0005, 2, List.of(), directory, null, TableOptions.defaults(), false, false, List.of()),
                out);

        List<Line> lines = runner.run(BenchMain.select(List.of(rows)), out);

        assertThat(runner.failures()).as(progress.toString(UTF_8)).isEmpty();
        return lines;
    }
}
