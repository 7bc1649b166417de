package dev.sarissa;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.testing.MirroredTable;
import dev.sarissa.testing.MirroredTable.Fill;
import dev.sarissa.testing.RandomPredicates;
import dev.sarissa.testing.TableFixture;
import dev.sarissa.types.Batches;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** However a table came to be, a pruned scan of its Lance files must return the rows that DuckDB does. */
class PruningAgainstDuckDbTest {
    private static final int QUERIES_PER_STEP = 30;
    private static final List<Integer> RUNS = List.of(7, 150, 2500, 4096, 6000);

    private SplittableRandom random = new SplittableRandom(0);
    private RandomPredicates predicates = new RandomPredicates(random);
    private final List<ScanPlan> plans = new ArrayList<>();
    private int queriesWithRows;
    private int flushDepth;

    @ParameterizedTest
    @CsvSource({"1, ZONE_MAP", "2, BLOOM"})
    void returnsTheSameRows(long seed, IndexType type, @TempDir Path directory) throws SQLException, IOException {
        random = new SplittableRandom(seed);
        predicates = new RandomPredicates(random);
        TableOptions options = TableOptions.defaults()
                .withMaxNodeBytes(2048)
                .withMaxChildrenPerNode(4)
                .withSummaryColumns(List.of("id", "i64", "f64", "s", "d30", "ts"));
        try (Session session = Session.create();
                MirroredTable mirror = new MirroredTable(session, directory.toString(), options)) {
            Table table = mirror.table;
            mirror.append(9000, 9000, births());
            mirror.append(1500, 50, births());
            RandomPredicates.SPECS.forEach(column -> table.createIndex(column.name(), type));
            List.of("s", "f64", "d30")
                    .forEach(column -> Stream.of(IndexType.values()).forEach(each -> table.createIndex(column, each)));
            for (int round = 0; round < 2; round++) {
                mirror.append(10_000, 10_000, births());
                mirror.append(500, 50, births());
                check(session, mirror, "");
                change(session, mirror);
                carry(session, mirror, round == 0);
            }
            table.cleanup(Duration.ZERO);
            assertThat(table.verify().problems()).isEmpty();
            assertThat(table.latest().columnUsage()).allMatch(column -> column.unindexedRows() == 0);
            check(session, mirror, "");
        }
        assertThat(flushDepth).as("the depth of buffered messages").isPositive();
        assertThat(queriesWithRows).isGreaterThan(plans.size() / 3);
        assertThat(plans).filteredOn(plan -> plan.skippedBySummaries() > 0).hasSizeGreaterThan(plans.size() / 10);
        assertThat(plans).filteredOn(plan -> plan.skippedByBounds() > 0).hasSizeGreaterThan(plans.size() / 3);
        assertThat(plans)
                .filteredOn(plan -> plan.rowsSkippedByIndexes() >= 4000)
                .hasSizeGreaterThan(plans.size() / 20);
    }

    @Test
    void returnsTheSameRowsOfClusteredStagedRenamedAndImportedTables(@TempDir Path directory)
            throws SQLException, IOException {
        TableOptions options = TableOptions.defaults().withMaxNodeBytes(2048).withMaxChildrenPerNode(4);
        try (Session session = Session.create();
                MirroredTable mirror = new MirroredTable(
                        session,
                        directory.resolve("table").toString(),
                        options.withClusterColumns(List.of("b", "pair")))) {
            Table table = mirror.table;
            table.createIndex("s", IndexType.BLOOM);
            for (int append = 0; append < 2; append++) {
                mirror.append(
                        600,
                        300,
                        MirroredTable.COLUMNS.stream()
                                .map(column -> new Fill(
                                        column.name(), column.name().equals("pair") ? 300 : 60, random.nextInt(32)))
                                .toList());
            }
            mirror.delete(within(mirror, 400, "i8 > 0"));
            check(session, mirror, "pair");
            assertThat(TableFixture.compact(table, 10_000).fragmentsRemoved()).isPositive();
            check(session, mirror, "b");

            Fill fill = new Fill("i64", 200, 3);
            Job job = mirror.stage(fill);
            mirror.assign(fill, "TRUE");
            check(session, mirror, table.staged(job), "i64");
            table.publish(job);

            mirror.swapNames("s", "t");
            mirror.swapNames("i64", "u8");
            check(session, mirror, "t");

            String dataset = directory.resolve("dataset").toString();
            table.export(dataset, ExportOptions.defaults());
            String copy = directory.resolve("copy").toString();
            session.importTable(copy, dataset, ImportOptions.defaults().withTableOptions(options));
            Table imported = session.open(copy);
            List.of("id", "f16", "d76", "ls", "d_ms")
                    .forEach(column -> imported.createIndex(column, IndexType.ZONE_MAP));
            List.of("ls", "pair", "tm_s").forEach(column -> imported.createIndex(column, IndexType.BLOOM));
            plans.clear();
            check(session, mirror, imported.latest(), "ls");
        }
        assertThat(plans).anyMatch(plan -> plan.rowsSkippedByIndexes() > 0);
    }

    private void change(Session session, MirroredTable mirror) throws SQLException {
        for (int i = 0; i < 3; i++) {
            Fill fill = fill(predicates.pick(RandomPredicates.SPECS).name());
            mirror.delete(within(mirror, 400, predicates.predicate(1)));
            mirror.update(fill, within(mirror, 15_000, i == 0 ? "TRUE" : predicates.predicate(0)));
            mirror.update(fill(fill.column()), within(mirror, 300, predicates.predicate(0)));
            check(session, mirror, fill.column());
        }
    }

    /** A job's files, with their indexes, end up under other fragments and other offsets than they were written for. */
    private void carry(Session session, MirroredTable mirror, boolean compactionFirst) throws SQLException {
        Fill fill = new Fill(predicates.pick(List.of("s", "f64", "d30")), 3000, random.nextInt(32));
        Job job = mirror.stage(fill);
        mirror.delete("id BETWEEN 100 AND 2000 AND " + within(mirror, 100_000, "b IS NOT TRUE")
                + " OR id IN (5, 4500, 12000)");
        Compaction compaction = mirror.table.compaction(
                CompactionOptions.defaults().withTargetRows(14_000).withMinDeletedShare(0.0001));
        List<Compaction.Result> results =
                compaction.plan().map(task -> task.execute(session)).toList();
        if (!compactionFirst) {
            mirror.publish(job, fill);
            check(session, mirror, fill.column());
        }
        assertThat(compaction.commit(results).fragmentsRemoved()).isPositive();
        if (compactionFirst) {
            mirror.publish(job, fill);
        }
        check(session, mirror, fill.column());
    }

    private String within(MirroredTable mirror, int rows, String predicate) {
        long first = random.nextLong(Math.max(1, mirror.nextId() - rows));
        return "id BETWEEN %d AND %d AND (%s)".formatted(first, first + rows, predicate);
    }

    private List<Fill> births() {
        return MirroredTable.COLUMNS.stream()
                .filter(column -> random.nextInt(8) > 0)
                .map(column -> fill(column.name()))
                .toList();
    }

    private Fill fill(String column) {
        return new Fill(column, predicates.pick(RUNS), random.nextInt(32));
    }

    private void check(Session session, MirroredTable mirror, String changed) throws SQLException {
        check(session, mirror, mirror.table.latest(), changed);
    }

    /** Half of the predicates start with the column that has just changed. */
    private void check(Session session, MirroredTable mirror, Snapshot snapshot, String changed) throws SQLException {
        flushDepth = Math.max(flushDepth, snapshot.fragmentTree().flushDepth());
        for (int i = 0; i < QUERIES_PER_STEP; i++) {
            String sql = predicates.predicate(i % 5 / 2);
            while (i % 2 == 0 && !changed.isEmpty() && !sql.startsWith(changed + " ")) {
                sql = predicates.predicate(i % 5 / 2);
            }
            Scan scan = snapshot.scan().select("id").where(sql);
            List<Integer> ids = new ArrayList<>();
            Stream<ArrowReader> readers = i % 7 > 0
                    ? Stream.of(scan.read())
                    : scan.tasks()
                            .flatMap(task -> task.split(5000).stream())
                            .map(task -> TableFixture.copy(task).read(session));
            readers.forEach(reader -> Batches.drain(
                    reader,
                    batch -> IntStream.range(0, batch.getRowCount())
                            .forEach(row -> ids.add((int) ((BigIntVector) batch.getVector(0)).get(row)))));
            int[] expected = mirror.expected(sql).toArray();
            assertThat(Arrays.mismatch(ids.stream().mapToInt(id -> id).sorted().toArray(), expected))
                    .as("the first difference for %s in %s", sql, snapshot)
                    .isEqualTo(-1);
            queriesWithRows += expected.length > 0 ? 1 : 0;
            plans.add(scan.explain());
        }
    }
}
