package dev.sarissa.damage;

import static dev.sarissa.testing.SampleFields.STRING;
import static dev.sarissa.testing.SampleFields.list;
import static dev.sarissa.testing.SampleFields.named;
import static dev.sarissa.testing.SampleFields.of;

import dev.sarissa.BatchFunction;
import dev.sarissa.CompactionOptions;
import dev.sarissa.ExportOptions;
import dev.sarissa.ImportOptions;
import dev.sarissa.IndexType;
import dev.sarissa.Job;
import dev.sarissa.JobResult;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.WriteOptions;
import dev.sarissa.internal.engine.EngineTable;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.TableFixture;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/**
 * Builds a table with few files, but some of every kind, all of them needed. Sarissa decodes its columns itself, except
 * {@code words}. The open jobs {@code a} and {@code b} copy {@code id}, and {@code b} borrows it from {@code a}.
 * The job {@code c} began before the compaction, so cleanup keeps the row maps.
 */
final class DamageSample {
    static final String TAG = "old";
    static final String UNCOMPACTED = "uncompacted";

    private static final List<Field> FIELDS =
            List.of(Longs.field("id"), named("text", of(STRING)), named("words", list(of(STRING))));
    /** A few entries with such a name fill a tree's top, and so give it nodes. */
    private static final String LONG_NAME = "n".repeat(300);

    private final Session session;

    DamageSample(Session session) {
        this.session = session;
    }

    /** Makes {@code table}, and the {@code dataset} that it began as. */
    Table build(Path directory) throws IOException {
        Table table = imported(directory);
        compact(table);
        table.createIndex("id", IndexType.ZONE_MAP);
        table.createIndex("id", IndexType.BLOOM);
        append(table, 100, 400);
        table.delete(table.latest()
                .scan()
                .where("id IN ("
                        + String.join(
                                ",",
                                IntStream.range(50, 250)
                                        .mapToObj(i -> "" + 2 * i)
                                        .toList()) + ")"));
        table.addColumn(new Field(
                "x", new FieldType(true, new ArrowType.Int(64, true), null, Map.of("doc", "d".repeat(5000))), null));
        List<String> patched = List.of("x", "y1", "y2", "y3", "y4", "y5");
        patched.subList(1, patched.size()).forEach(name -> table.addColumn(Longs.field(name)));
        table.update(
                table.latest().scan().where("id < 200").select("id"), patched, copyTo(patched.toArray(String[]::new)));
        table.update(table.latest().scan().where("id = 1").select("words"), List.of("words"), input -> input);

        long old = table.latest().version();
        table.tag(TAG, old);
        for (int i = 0; i < 3; i++) {
            table.tag(LONG_NAME + i, old);
        }
        Job upstream = table.job("a").reads("id").writes(Longs.field("a")).begin();
        upstream.stage(upstream.pending().findFirst().orElseThrow().run(session, copyTo("a")));
        table.publish(upstream);
        append(table, 500, 3);
        table.appendEmpty(7, WriteOptions.defaults().withRowsPerFragment(1));
        table.update(table.latest().scan().where("id IS NULL").select("id"), List.of("x"), copyTo("x"));
        table.openJob("c").refresh();
        upstream.refresh();
        table.tag("late", old);
        table.cleanup(Duration.ZERO);

        stage(upstream);
        Job downstream = table.job("b")
                .after(upstream)
                .reads("a")
                .writes(Longs.field("b"))
                .begin();
        downstream.stage(downstream.pending().findFirst().orElseThrow().run(session, copyTo("b")));
        for (int i = 0; i < 2; i++) {
            table.job(LONG_NAME + i)
                    .reads("id")
                    .writes(Longs.field("never"))
                    .begin()
                    .abort();
        }

        // What a writer that was killed leaves behind: in the queue, and in a publish.
        TableStorage storage = ((EngineTable) table).context().storage();
        storage.objects().writeMarker(storage.layout().markers() + "/turn-1-1-1000");
        storage.objects()
                .writeMarker(storage.layout().staging() + "/"
                        + downstream.remote().id().replaceFirst("-.*", "") + "/finishing-"
                        + downstream.pinnedVersion());
        return table;
    }

    private Table imported(Path directory) throws IOException {
        String dataset = directory.resolve("dataset").toString();
        try (ArrowReader rows = rows(0, 20)) {
            session.createTable("memory://origin", rows, TableOptions.defaults(), WriteOptions.defaults())
                    .export(dataset, ExportOptions.defaults().withCopy(true));
        }
        return session.importTable(
                        directory.resolve("table").toString(),
                        dataset,
                        ImportOptions.defaults().withTableOptions(TableFixture.TINY_NODES))
                .table();
    }

    /** Merges many new fragments into a few, and leaves the imported one. */
    private void compact(Table table) {
        table.tag(
                UNCOMPACTED,
                table.appendEmpty(40, WriteOptions.defaults().withRowsPerFragment(1))
                        .version());
        Job early = table.job("c").reads("id").writes(Longs.field("c")).begin();
        early.stage(early.pending().skip(1).findFirst().orElseThrow().run(session, copyTo("c")));
        table.compaction(CompactionOptions.defaults().withTargetRows(20)).run();
    }

    private void append(Table table, int firstId, int count) throws IOException {
        try (ArrowReader rows = rows(firstId, count)) {
            table.append(rows);
        }
    }

    /** Leaves a folded receipt, a plain one with nodes, and a fragment pending. */
    private void stage(Job job) {
        JobResult first = job.pending().findFirst().orElseThrow().run(session, copyTo("a"));
        for (int repeat = 0; repeat < 40; repeat++) {
            job.stage(first);
        }
        job.progress();
        job.stage(job.pending()
                .skip(1)
                .map(task -> task.run(session, copyTo("a")))
                .toList());
    }

    private ArrowReader rows(int firstId, int count) {
        VectorSchemaRoot batch = new RandomBatches(firstId).next(FIELDS, count, session.allocator());
        IntStream.range(0, count).forEach(row -> ((BigIntVector) batch.getVector(0)).set(row, firstId + row));
        return Longs.reader(batch, session.allocator());
    }

    private BatchFunction copyTo(String... outputs) {
        return input -> Longs.batch(
                session.allocator(),
                input.getRowCount(),
                row -> (Long) input.getVector(0).getObject(row),
                outputs);
    }
}
