package dev.sarissa.bench;

import static java.util.Objects.requireNonNull;

import dev.sarissa.BatchFunction;
import dev.sarissa.Compaction;
import dev.sarissa.CompactionOptions;
import dev.sarissa.RunOptions;
import dev.sarissa.Session;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.WriteOptions;
import dev.sarissa.bench.corpus.Merges;
import dev.sarissa.bench.fixture.Rows;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.fixture.UnsyncedStore;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Disk;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.bench.harness.Suite;
import dev.sarissa.bench.harness.Text;
import dev.sarissa.internal.metadata.model.BirthFile;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.work.BackfillOptions;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;

/** Rows by key, and what it costs to read or undo a change. */
final class Histories {
    static final Suite SUITE = new Suite(
            "keys",
            24L << 30,
            List.of(
                    new Suite.Row("upsert", Merges::upsert),
                    new Suite.Row("attach", Merges::attach),
                    new Suite.Row("changes", Histories::changes),
                    new Suite.Row("restore-column", Histories::restore)));

    private static final int FRAGMENT_ROWS = 100;
    private static final int UPDATED = 100;

    /** The fragments that a compaction makes one of. */
    private static final int MERGED = 100;

    private Histories() {}

    static List<Line> changes(Bench bench) {
        int small = bench.scaled(10_000, UPDATED);
        int large = bench.scaled(1_000_000, 2 * UPDATED);
        return Stream.of(false, true)
                .map(scattered -> {
                    long few = changesRead(bench, small, scattered);
                    long many = changesRead(bench, large, scattered);
                    return new Line(
                                    "%s fragments, metadata only: `changes` after %d rows were updated in %s fragments, and all were compacted"
                                            .formatted(
                                                    Text.number(large),
                                                    UPDATED,
                                                    scattered ? "evenly spaced" : "adjacent"))
                            .sarissa("reads " + Text.bytes((double) many))
                            .ratio("%s the bytes at %s fragments"
                                    .formatted(Text.times((double) many / few), Text.number(small)))
                            .target("≤ 3× the bytes read", many <= 3 * few);
                })
                .toList();
    }

    private static BatchFunction constant(Session session, long value) {
        return input -> Rows.fill(
                VectorSchemaRoot.create(
                        new Schema(List.of(Synthetic.intField(Synthetic.column(1)))), session.allocator()),
                input.getRowCount(),
                row -> value);
    }

    private static long changesRead(Bench bench, int fragments, boolean scattered) {
        String location = bench.scratch();
        TableOptions options = bench.tableOptions();
        long since = bench.prepare(4096, () -> {
            try (Session session = UnsyncedStore.session();
                    Rows rows = new Rows(session.allocator(), Synthetic.schema(1), 0, FRAGMENT_ROWS)) {
                Table table = session.createTable(location, rows, options, WriteOptions.defaults());
                long[] updated = LongStream.range(0, UPDATED)
                        .map(i -> scattered ? i * (fragments / UPDATED) : (fragments - UPDATED) / 2 + i)
                        .toArray();
                Set<Long> real =
                        Arrays.stream(updated).map(id -> id / MERGED).boxed().collect(Collectors.toSet());
                load(table, fragments, real);
                Snapshot before = table.latest();
                table.update(
                        before.scan()
                                .atAddresses(Arrays.stream(updated)
                                        .map(id -> Fragment.address(id, 7))
                                        .toArray())
                                .select(),
                        List.of(Synthetic.column(1)),
                        constant(session, -1));
                compact(session, table, real);
                return before.version();
            }
        });
        return bench.measure(256, () -> {
            try (Session session = Session.create()) {
                Check.equal(
                        "Changed rows",
                        ReadProbes.count(session.open(location).changes(since).read()),
                        (long) UPDATED);
                return session.io().bytesRead();
            }
        });
    }

    /** The fragments of the tasks at these places in the plan share the first one's file. The others are metadata only. */
    private static void load(Table table, int fragments, Set<Long> real) {
        Fragment first = requireNonNull(Synthetic.context(table).latest().fragment(0));
        long now = System.currentTimeMillis();
        Synthetic.append(table, fragments - 1L, () -> {
            Supplier<ObjectId> ids = Synthetic.pastIds(1, now, fragments);
            return LongStream.range(1, fragments)
                    .mapToObj(id -> real.contains(id / MERGED) ? first : like(first, ids.get(), id))
                    .iterator();
        });
    }

    private static Fragment like(Fragment real, ObjectId fileId, long index) {
        WrittenFile file = Synthetic.file(
                fileId,
                FRAGMENT_ROWS,
                List.of(Synthetic.idBounds(index, FRAGMENT_ROWS), Synthetic.valueBounds(fileId)));
        return new Fragment(
                FRAGMENT_ROWS, List.of(new BirthFile(file, real.files().get(0).fieldIds())), RowSet.EMPTY, "");
    }

    /** Only the tasks at these places in the plan write real files. */
    private static void compact(Session session, Table table, Set<Long> real) {
        Compaction compaction =
                table.compaction(CompactionOptions.defaults().withTargetRows((long) MERGED * FRAGMENT_ROWS));
        List<Compaction.Result> results = new ArrayList<>();
        compaction
                .plan()
                .forEachOrdered(task -> results.add(
                        real.contains((long) results.size()) ? task.execute(session) : Synthetic.result(table, task)));
        compaction.commit(results);
    }

    private record Restore(double seconds, long dataBytes, long metadataBytes) implements Serializable {}

    static List<Line> restore(Bench bench) {
        int rows = bench.scaled(5_000_000, 1000);
        String location = bench.scratch();
        Restore restore = bench.measure(1024, () -> {
            try (Session session = Session.create();
                    Rows ids = new Rows(session.allocator(), Synthetic.schema(0), 0, rows)) {
                Table table = session.createTable(
                        location,
                        ids,
                        TableOptions.defaults(),
                        WriteOptions.defaults().withRowsPerFragment(rows / 100));
                String name = Synthetic.column(1);
                long good = 0;
                for (long version : List.of(1L, 2L)) {
                    good = table.latest().version();
                    table.job(name)
                            .reads("id")
                            .writes(Synthetic.intField(name))
                            .functionVersion(Long.toString(version))
                            .begin()
                            .backfill(BackfillOptions.defaults())
                            .compute(constant(session, version), RunOptions.defaults());
                }
                table.delete("id = 3");
                table.compact();
                long data = Disk.size(location + "/data");
                long all = Disk.size(location);
                long version = good;
                Stopwatch clock = new Stopwatch();
                clock.run(() -> table.restore(version, List.of(name)));
                Check.equal(
                        "Restored rows",
                        table.latest()
                                .scan()
                                .where("%s = 1 AND is_fresh(%s)".formatted(name, name))
                                .count(),
                        rows - 1L);
                return new Restore(clock.total(), Disk.size(location + "/data") - data, Disk.size(location) - all);
            }
        });
        return List.of(new Line("restore a column of %s rows to its last function, across a compaction"
                        .formatted(Text.number(rows)))
                .sarissa("%s of data, %s of metadata, %s"
                        .formatted(
                                Text.bytes((double) restore.dataBytes()),
                                Text.bytes((double) restore.metadataBytes()),
                                Text.seconds(restore.seconds())))
                .target("no data written", restore.dataBytes() == 0));
    }
}
