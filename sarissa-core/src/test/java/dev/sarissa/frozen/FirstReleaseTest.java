package dev.sarissa.frozen;

import static dev.sarissa.frozen.FrozenTable.lines;
import static dev.sarissa.testing.Longs.byId;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.Commit;
import dev.sarissa.Job;
import dev.sarissa.Scan;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.Version;
import dev.sarissa.internal.commit.RootLog;
import dev.sarissa.internal.engine.EngineTable;
import dev.sarissa.testing.Longs;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.LongStream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A table that the first release wrote opens whole, and can be worked on. */
class FirstReleaseTest {
    private static final long FLOOR = 989;
    private static final long LATEST = 1009;
    private static final int ROWS = 347;

    private FrozenTable frozen;
    private Table table;

    @BeforeEach
    void open(@TempDir Path directory) throws Exception {
        frozen = new FrozenTable(FrozenTable.Release.FIRST, directory);
        table = frozen.table;
    }

    @AfterEach
    void close() {
        frozen.close();
    }

    @Test
    void everyRowOfEveryVersionReadsAsItDid() throws IOException {
        assertThat(table.history().map(Version::number).filter(version -> version >= FLOOR))
                .hasSize((int) (LATEST - FLOOR + 1));
        for (long version = FLOOR; version <= LATEST; version++) {
            assertUnchanged(table.version(version));
        }
        assertTagsUnchanged();
        assertThat(table.verify().problems()).isEmpty();
    }

    @Test
    void indexesStillFindTheirRows() throws IOException {
        Scan types = table.tagged("types").scan();
        assertThat(frozen.expected("types")).hasSizeGreaterThan(50).allSatisfy(line -> {
            String[] countAndPredicate = line.split(" ", 2);
            assertThat(types.where(countAndPredicate[1]).count()).isEqualTo(Long.parseLong(countAndPredicate[0]));
        });
        for (int n : new int[] {7, 1090}) { // One in each part of the indexes.
            Scan equal = table.tagged("large").scan().where("n = " + n);
            assertThat(equal.count()).isEqualTo(1000);
            assertThat(equal.explain().rowsScanned()).isLessThanOrEqualTo(2 * 4096);
        }
    }

    @Test
    void stagedWorkIsPublishedWithoutBeingComputedAgain() {
        Job upstream = table.openJob("b");
        Job downstream = table.openJob("c");
        assertThat(table.jobs()).extracting(Job::name).containsExactly("b", "c");
        assertThat(upstream.progress()).isEqualTo(new Job.Progress(9, 147, ROWS - 156));
        long stagedAhead = downstream.progress().stagedRows();
        assertThat(stagedAhead).isPositive();
        table.cleanup(Duration.ZERO);

        assertThat(upstream.run(frozen.compute("b", id -> 10 * id))).isEqualTo(ROWS - 156);
        assertThat(downstream.run(frozen.compute("c", b -> b + 1))).isEqualTo(ROWS - stagedAhead);
        table.publish(upstream, downstream);

        assertThat(byId(table.latest(), "b"))
                .hasSize(ROWS)
                .allSatisfy((id, b) -> assertThat(b).isEqualTo(10 * id));
        assertThat(byId(table.latest(), "c"))
                .allSatisfy((id, c) -> assertThat(c).isEqualTo(10 * id + 1));
        assertThat(table.jobs()).isEmpty();
    }

    /** The first release would take the new receipts for damage, unless the root tells it to upgrade. */
    @Test
    void stagingListsTheFeatureOfNewFilesOnce() {
        RootLog log = ((EngineTable) table).context().log();
        Job job = table.openJob("b");
        assertThat(job.pending()).hasSizeGreaterThan(1);
        assertThat(log.latest().features().reader()).doesNotContain("block-checksums");

        job.run(frozen.compute("b", id -> 10 * id));

        assertThat(log.latest().version()).isEqualTo(LATEST + 1);
        assertThat(log.latest().features().reader()).contains("block-checksums");
        assertThat(log.latest().features().writer()).contains("block-checksums");
    }

    @Test
    void itsImportedFilesTakeBlockChecksums() {
        List<String> imported = lines(table.tagged("imported"));
        table.restore(table.tagged("imported").version());
        long unchecked = table.latest().uncheckedBytes();

        assertThat(table.checksum().bytes()).isPositive().isEqualTo(unchecked);

        assertThat(table.latest().uncheckedBytes()).isZero();
        assertThat(lines(table.latest())).isEqualTo(imported);
        assertThat(table.verify().problems()).isEmpty();
    }

    @Test
    void itTakesEveryKindOfChange() throws IOException {
        SortedMap<Long, Long> x = byId(table.latest(), "x");
        assertThat(x).hasSize(ROWS).containsAllEntriesOf(Map.of(4L, 4L, 5L, -2L, 7L, -1L, 100L, -1L));
        long rowId = Longs.values(table.latest().scan().where("id = 5").select(Scan.ROW_ID))
                .get(0);

        try (ArrowReader repeated = frozen.row(600);
                ArrowReader added = frozen.row(601)) {
            assertThat(table.withKey("second load").append(repeated)).isEqualTo(new Commit(991, 460, 0, true));
            table.append(added);
        }
        table.update(table.latest().scan().where("id = 7").select("id"), List.of("x"), frozen.compute("x", id -> 70));
        table.delete("id = 100");
        table.addColumn(Longs.field("added"));
        table.compact();
        table.cleanup(Duration.ZERO);

        x.putAll(Map.of(601L, 601L, 7L, 70L));
        x.remove(100L);
        assertThat(byId(table.latest(), "x")).isEqualTo(x);
        assertThat(byId(table.latest(), "a"))
                .allSatisfy((id, a) -> assertThat(a).isEqualTo(id < 500 ? 2 * id : null));
        assertThat(Longs.values(table.latest().scan().where("id = 5").select(Scan.ROW_ID)))
                .containsExactly(rowId);
        assertTagsUnchanged();

        table.restore(table.tagged("imported").version());
        assertThat(lines(table.latest())).isEqualTo(lines(table.tagged("imported")));
        assertThat(table.verify().problems()).isEmpty();
    }

    private void assertTagsUnchanged() throws IOException {
        assertUnchanged(table.tagged("imported"));
        assertUnchanged(table.tagged("types"));
        assertUnchanged(table.tagged("deep"));
        long[] large = Longs.values(table.tagged("large").scan()).stream()
                .mapToLong(n -> n)
                .toArray();
        assertThat(large)
                .isEqualTo(LongStream.range(0, 1_100_000).map(row -> row / 1000).toArray());
    }

    private void assertUnchanged(Snapshot version) throws IOException {
        assertThat(lines(version)).as("version %d", version.version()).isEqualTo(frozen.expected(version.version()));
    }
}
