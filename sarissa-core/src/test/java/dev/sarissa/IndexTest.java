package dev.sarissa;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.internal.engine.EngineTable;
import dev.sarissa.internal.storage.Faults;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.SampleFields;
import dev.sarissa.testing.TableFixture;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class IndexTest {
    private static final int ZONE = 4096;
    private static final int FRAGMENT = 3 * ZONE;
    private static final WriteOptions LARGE_FRAGMENTS = WriteOptions.defaults().withRowsPerFragment(FRAGMENT);

    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    private Table create(int fragments) {
        return fixture.session()
                .createTable(
                        TableFixture.LOCATION,
                        fixture.rows(0, fragments * FRAGMENT),
                        TableFixture.TINY_NODES,
                        LARGE_FRAGMENTS);
    }

    /** Checks that one row matches, and returns how many are read to find it. */
    private static long rowsRead(Table table, String predicate, long id) {
        Scan scan = table.latest().scan().select("id").where(predicate);
        assertThat(Longs.values(scan)).containsExactly(id);
        return scan.explain().rowsScanned();
    }

    private List<String> bloomFiles() {
        return fixture.paths("/objects/").stream()
                .filter(path -> new String(fixture.store.read(path, 0, 4), UTF_8).equals("SRSF"))
                .toList();
    }

    @ParameterizedTest
    @EnumSource
    void everyWriterIndexesItsFiles(IndexType type) {
        Table table = create(1);
        assertThat(rowsRead(table, "x = 5000", 5000)).isEqualTo(FRAGMENT);
        Job job = table.job("j").reads("id").writes("x").recompute().begin();
        assertThat(table.createIndex("x", type).rows()).isEqualTo(FRAGMENT);
        assertThat(rowsRead(table, "x = 5000", 5000)).isEqualTo(ZONE);

        job.run(fixture.function(id -> -id, "x"));
        table.publish(job);
        assertThat(rowsRead(table, "x = -5000", 5000)).isEqualTo(ZONE);

        table.renameColumn("x", "y");
        table.append(fixture.reader(FRAGMENT, row -> 100_000L + row, "id", "y"), LARGE_FRAGMENTS);
        assertThat(rowsRead(table, "y = 105000", 105_000)).isEqualTo(ZONE);

        table.update(
                table.latest().scan().select("id").where("id >= 1000"),
                List.of("y"),
                fixture.function(id -> 7 * id, "y"));
        assertThat(rowsRead(table, "y = 42000", 6000)).isEqualTo(ZONE);
        assertThat(rowsRead(table, "y = 735000", 105_000)).isEqualTo(ZONE);

        table.delete("id < 3000");
        TableFixture.compact(table, 100_000);
        table.cleanup(Duration.ZERO);
        assertThat(table.verify().problems()).isEmpty();
        assertThat(rowsRead(fixture.open(), "y = 735000", 105_000)).isEqualTo(ZONE);
    }

    @Test
    void aBloomFilterFindsScatteredValuesWithOneShortReadForEachPart() {
        int rows = (1 << 20) + 5000;
        IntFunction<Long> scattered = row -> row * 0x9e3779b97f4a7c15L;
        Table table = fixture.session().createTable(TableFixture.LOCATION, Longs.schema("id"));
        table.createIndex("id", IndexType.BLOOM);
        table.append(
                fixture.reader(rows, scattered, "id"), WriteOptions.defaults().withRowsPerFragment(rows));
        table.cleanup(Duration.ZERO);
        assertThat(bloomFiles()).hasSize(2);

        Session session = fixture.session();
        Scan all = session.open(TableFixture.LOCATION).latest().scan();
        IoStats before = session.io();
        assertThat(all.where("id = " + scattered.apply(rows - 1)).explain().rowsScanned())
                .isBetween(1L, 2L * ZONE);
        assertThat(session.io().since(before).reads()).isEqualTo(2);
        assertThat(session.io().since(before).bytesRead()).isLessThan(10_000);
        assertThat(all.where("id = " + scattered.apply(rows - 1)).count()).isEqualTo(1);
        assertThat(session.io().since(before).reads())
                .as("reads after a repeat")
                .isEqualTo(2);

        String listed = IntStream.of(0, 1, 2, 3, 4, 5, 6, 7, 8, (1 << 20) - 1, 1 << 20)
                .mapToObj(row -> scattered.apply(row).toString())
                .collect(Collectors.joining(", ", "id IN (", ")"));
        assertThat(all.where(listed).count()).isEqualTo(11);
        assertThat(all.where(listed).explain().rowsScanned()).isBetween(2L * ZONE, 5L * ZONE);
        long falseRows = IntStream.range(0, 400)
                .mapToLong(i -> all.where("id = " + (i + 1)).explain().rowsScanned())
                .sum();
        assertThat(falseRows).isLessThan(400L * rows / 2000);
    }

    @Test
    void aBuildResumesAndMakesNoJobStale() {
        Table table = fixture.create(4 * 1200);
        Job job = fixture.stageTenTimesX(table, "y", 3);
        fixture.set(table, "x", -1, "id = 4001");
        long version = table.latest().columns().get(1).version();
        String lateFile = ((EngineTable) table)
                .context()
                .latest()
                .fragment(1100)
                .files()
                .get(0)
                .file()
                .path();
        Table failing =
                fixture.open((operation, path) -> path.equals(lateFile) ? Faults.Fault.FAIL : Faults.Fault.NONE);
        assertThatThrownBy(() -> failing.createIndex("x", IndexType.BLOOM)).isInstanceOf(StorageException.class);
        assertThat(table.latest().columnUsage().get(1).unindexedRows()).isEqualTo(4 * 200 + 1);
        assertThat(rowsRead(table, "x = 4790", 4790)).isEqualTo(4);

        assertThat(table.createIndex("x", IndexType.BLOOM).rows()).isEqualTo(4 * 200 + 1);
        long built = table.latest().version();
        assertThat(table.createIndex("x", IndexType.BLOOM)).isEqualTo(new Commit(built, 0));
        assertThat(table.latest().columns().get(1).version()).isEqualTo(version);
        assertThat(table.publish(job).rows()).isEqualTo(12);
    }

    @Test
    void anIndexOfAFileThatWasReplacedMeanwhileIsNotUsed() {
        Table table = create(2);
        table.update(table.latest().scan().select("id"), List.of("x"), fixture.function(id -> id + 1, "x"));
        AtomicBoolean rewritten = new AtomicBoolean();
        Table builder = fixture.open((operation, path) -> {
            if (path.startsWith("data/") && !rewritten.getAndSet(true)) {
                table.update(table.latest().scan().select("id"), List.of("x"), fixture.function(id -> -id, "x"));
            }
            return Faults.Fault.NONE;
        });
        builder.createIndex("x", IndexType.BLOOM);
        assertThat(rewritten).isTrue();
        assertThat(rowsRead(table, "x = -5000", 5000)).isEqualTo(ZONE);
        assertThat(table.latest().scan().where("x = 5001").count()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBuildOutlivesACompactionOfTheFilesThatItReads(boolean cleaned) {
        Table table = create(2);
        table.delete("id < 100");
        Supplier<CompactionReport> unindexed =
                fixture.executeCompaction(table, CompactionOptions.defaults().withTargetRows(100_000));
        AtomicBoolean compacted = new AtomicBoolean();
        Table builder = fixture.open((operation, path) -> {
            if (path.startsWith("data/") && !compacted.getAndSet(true)) {
                assertThat(unindexed.get().fragmentsRemoved()).isEqualTo(2);
                if (cleaned) {
                    table.cleanup(Duration.ZERO);
                }
            }
            return Faults.Fault.NONE;
        });

        builder.createIndex("x", IndexType.BLOOM);

        assertThat(compacted).isTrue();
        assertThat(table.latest().columnUsage()).allMatch(column -> column.unindexedRows() == 0);
        assertThat(rowsRead(table, "x = 15000", 15_000)).isEqualTo(ZONE);
        table.cleanup(Duration.ZERO);
        assertThat(bloomFiles()).hasSize(1);
        assertThat(table.verify().problems()).isEmpty();
    }

    @Test
    void droppingLetsCleanupDeleteTheFiles() {
        Table table = create(2);
        table.createIndex("x", IndexType.BLOOM);
        table.createIndex("x", IndexType.ZONE_MAP);
        fixture.set(table, "x", -1, "id = 7");
        assertThat(bloomFiles()).hasSize(3);
        table.dropIndex("x", IndexType.BLOOM);
        table.cleanup(Duration.ZERO);
        assertThat(bloomFiles()).isEmpty();
        assertThat(table.latest().columns().get(1).indexes()).containsExactly(IndexType.ZONE_MAP);
        assertThat(rowsRead(table, "x = 5000", 5000)).isEqualTo(ZONE);
        assertThatThrownBy(() -> table.dropIndex("x", IndexType.BLOOM)).hasMessageContaining("no bloom filter");

        table.dropColumn("x");
        table.addColumn(Longs.field("x"));
        assertThat(table.latest().columns().get(1).indexes()).isEmpty();
    }

    @Test
    void aDroppedColumnsIndexesGoWithTheLastVersionThatHasIt() {
        Table table = create(2);
        table.createIndex("id", IndexType.BLOOM);
        long indexed = table.createIndex("x", IndexType.BLOOM).version();
        table.dropColumn("x");

        table.cleanup(Duration.ofDays(1));
        table.restore(indexed);
        table.cleanup(Duration.ZERO);
        assertThat(bloomFiles()).hasSize(4);
        assertThat(rowsRead(fixture.open(), "x = 5000", 5000)).isEqualTo(ZONE);

        table.dropColumn("x");
        table.cleanup(Duration.ZERO);
        assertThat(bloomFiles()).hasSize(2);
        assertThat(table.verify().problems()).isEmpty();
        assertThat(rowsRead(fixture.open(), "id = 5000", 5000)).isEqualTo(ZONE);
    }

    @Test
    void anOpenJobsIndexesSurviveCleanup() {
        Table table = create(1);
        table.createIndex("x", IndexType.BLOOM);
        Job job = table.job("j").reads("id").writes("x").recompute().begin();
        job.run(fixture.function(id -> -id, "x"));
        fixture.advance(Duration.ofDays(30));
        table.cleanup(Duration.ZERO);
        assertThat(table.verify().problems()).isEmpty();
        assertThat(table.staged(job).scan().where("x = -5000").explain().rowsScanned())
                .isEqualTo(ZONE);
        table.publish(job);
        assertThat(rowsRead(fixture.open(), "x = -5000", 5000)).isEqualTo(ZONE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"zeroed", "cut", "missing"})
    void aDamagedIndexIsReportedAndCanBeReplaced(String damage) {
        Table table = create(1);
        table.createIndex("x", IndexType.BLOOM);
        String path = bloomFiles().get(0);
        switch (damage) {
            case "zeroed" ->
                fixture.store.put(path, new byte[fixture.store.read(path).orElseThrow().length]);
            case "cut" -> fixture.store.put(path, new byte[10]);
            default -> fixture.store.delete(List.of(path));
        }
        assertThatThrownBy(() -> table.latest().scan().where("x = 5").count())
                .isInstanceOf(CorruptTableException.class)
                .hasMessageContainingAll(path, "only an index");
        assertThat(table.verify().problems()).singleElement().asString().contains(path);
        table.dropIndex("x", IndexType.BLOOM);
        table.createIndex("x", IndexType.BLOOM);
        assertThat(rowsRead(table, "x = 5", 5)).isEqualTo(ZONE);
    }

    @Test
    void refusesColumnsThatCannotBeIndexed() {
        Table table = fixture.create(4);
        table.addColumn(SampleFields.named("tags", SampleFields.list(SampleFields.of(SampleFields.STRING))));
        assertThatThrownBy(() -> table.createIndex("tags", IndexType.BLOOM)).hasMessageContaining("cannot be compared");
        assertThatThrownBy(() -> table.createIndex("idd", IndexType.BLOOM)).hasMessageContaining("Did you mean 'id'");
    }
}
