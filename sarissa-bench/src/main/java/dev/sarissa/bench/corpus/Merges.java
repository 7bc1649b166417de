package dev.sarissa.bench.corpus;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sarissa.MergeOptions;
import dev.sarissa.MergeReport;
import dev.sarissa.Scan;
import dev.sarissa.Session;
import dev.sarissa.TableOptions;
import dev.sarissa.WriteOptions;
import dev.sarissa.bench.fixture.LanceTable;
import dev.sarissa.bench.fixture.PythonScript;
import dev.sarissa.bench.fixture.Rows;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Cost;
import dev.sarissa.bench.harness.Disk;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Measured;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.bench.harness.Text;
import dev.sarissa.cli.internal.corpus.Corpus;
import dev.sarissa.cli.internal.corpus.CorpusColumn;
import dev.sarissa.types.Batches;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.merge.MergeInsertParams;

/** Upserts and attached columns, by key. */
public final class Merges {
    private static final List<CorpusColumn> COLUMNS =
            List.of(CorpusColumn.ID, CorpusColumn.TEXT, CorpusColumn.META, CorpusColumn.WORDS);
    private static final Schema LABELS =
            new Schema(List.of(CorpusColumn.ID.field(), Field.nullable("label", new ArrowType.Int(64, true))));
    private static final MergeOptions UPSERT = MergeOptions.on("id");
    private static final int HEAP_MIB = 512;
    private static final int RUNS = 7;

    private Merges() {}

    /** What an upsert brings for every hundredth row. */
    private enum Source {
        NARROW("whole rows in which one narrow column changes"),
        COLUMN("the key and that column alone"),
        CRAWL("whole rows, of which a tenth are new, and half have another text");

        private final String label;

        Source(String label) {
            this.label = label;
        }
    }

    private static int rows(Bench bench) {
        return bench.scaled(5_000_000, 2000);
    }

    private static String table(Bench bench) {
        Corpus corpus = CorpusSample.corpus(bench);
        int rows = rows(bench);
        return bench.shared(
                "merges",
                location -> bench.prepare(2048, () -> {
                    try (Session session = Session.create();
                            ArrowReader values = corpus.read(session.allocator(), COLUMNS, rows)) {
                        return session.createTable(location, values, TableOptions.defaults(), WriteOptions.defaults())
                                .location();
                    }
                }));
    }

    private static Measured<String> dataset(Bench bench) {
        String table = table(bench);
        return bench.shared(
                "lance merges",
                location -> bench.peer(3600, () -> {
                    try (Session session = Session.create();
                            ArrowReader values =
                                    session.open(table).latest().scan().read()) {
                        new Stopwatch().run(() -> LanceTable.write(location, values, session.allocator()));
                    }
                    return location;
                }));
    }

    public static List<Line> upsert(Bench bench) {
        List<Line> lines = new ArrayList<>();
        String table = table(bench);
        int rows = rows(bench);
        for (Source source : Source.values()) {
            String file = bench.scratch();
            bench.prepare(2048, () -> writeSource(table, source, rows, file));
            List<String> copies = Stream.generate(() -> Disk.link(table, bench.scratch()))
                    .limit(RUNS)
                    .toList();
            Cost cost = bench.measure(HEAP_MIB, () -> median(copies, copy -> upsert(copy, file, source, rows / 100)));
            Measured<Cost> lance = dataset(bench).then(shared -> {
                List<String> datasets = Stream.generate(() -> Disk.link(shared, bench.scratch()))
                        .limit(RUNS)
                        .toList();
                return bench.peer(300, () -> median(datasets, copy -> upsertInLance(copy, file)));
            });
            Line line = new Line("upsert 1%% of %s rows: %s".formatted(Text.number(rows), source.label))
                    .lance(lance)
                    .sarissa(cost)
                    .speed("Lance", lance.map(Cost::seconds), cost.seconds(), 2);
            Cost peer = lance.value();
            if (peer != null && source != Source.CRAWL) {
                line.ratio(Text.times(cost.bytes() / peer.bytes()) + " the bytes")
                        .target("≤ 0.1× the bytes", cost.bytes() <= peer.bytes() / 10);
            }
            lines.add(line);
            if (source == Source.CRAWL) {
                lines.add(again(bench, copies.get(0), file));
            }
        }
        return lines;
    }

    private interface Upsert {
        double seconds(String location) throws IOException;
    }

    private static Cost median(List<String> copies, Upsert upsert) throws IOException {
        long before = Disk.size(copies.get(0));
        List<Double> seconds = new ArrayList<>();
        for (String copy : copies) {
            seconds.add(upsert.seconds(copy));
        }
        Collections.sort(seconds);
        return new Cost(seconds.get(seconds.size() / 2), Disk.size(copies.get(0)) - before);
    }

    private static String writeSource(String table, Source source, int rows, String file) throws IOException {
        long[] positions = new SplittableRandom(1)
                .longs(0, rows)
                .distinct()
                .limit(rows / 100)
                .toArray();
        try (Session session = Session.create()) {
            Scan scan = session.open(table).latest().scan();
            try (ArrowReader taken = (source == Source.COLUMN ? scan.select("id", "words") : scan).take(positions);
                    ArrowStreamWriter out = new ArrowStreamWriter(
                            taken.getVectorSchemaRoot(), null, new FileOutputStream(file).getChannel())) {
                for (long first = 0;
                        taken.loadNextBatch();
                        first += taken.getVectorSchemaRoot().getRowCount()) {
                    for (int row = 0; row < taken.getVectorSchemaRoot().getRowCount(); row++) {
                        change(taken.getVectorSchemaRoot(), row, source, first + row, rows);
                    }
                    out.writeBatch();
                }
            }
        }
        return file;
    }

    private static void change(VectorSchemaRoot batch, int row, Source source, long number, int rows) {
        if (source != Source.CRAWL) {
            ((BaseIntVector) batch.getVector("words")).setWithPossibleTruncate(row, -1 - number);
        } else if (number % 10 == 1) {
            ((BigIntVector) batch.getVector("id")).set(row, rows + number);
        } else if (number % 2 == 0) {
            // The first character is overwritten in place, with as many bytes as it has.
            VarCharVector text = (VarCharVector) batch.getVector("text");
            byte[] first = Character.toString(new String(text.get(row), UTF_8).codePointAt(0))
                    .getBytes(UTF_8);
            Arrays.fill(first, (byte) 1);
            text.getDataBuffer().setBytes(text.getStartOffset(row), first);
        }
    }

    private static ArrowReader open(String file, BufferAllocator allocator) throws IOException {
        return new ArrowStreamReader(FileChannel.open(Path.of(file)), allocator);
    }

    private static double upsert(String location, String file, Source source, int given) throws IOException {
        try (Session session = Session.create();
                ArrowReader rows = open(file, session.allocator())) {
            Stopwatch clock = new Stopwatch();
            MergeReport report = clock.time(() -> session.open(location).merge(rows, UPSERT));
            Check.equal("Updated rows", report.updated(), source == Source.CRAWL ? (given + 1) / 2L : given);
            Check.equal("Inserted rows", report.inserted(), source == Source.CRAWL ? (given + 8) / 10L : 0);
            return clock.total();
        }
    }

    private static double upsertInLance(String location, String file) throws IOException {
        try (BufferAllocator allocator = new RootAllocator();
                LanceTable table = new LanceTable(location);
                ArrowArrayStream stream = ArrowArrayStream.allocateNew(allocator)) {
            Data.exportArrayStream(allocator, open(file, allocator), stream);
            MergeInsertParams params = new MergeInsertParams(List.of("id"))
                    .withMatchedUpdateAll()
                    .withNotMatched(MergeInsertParams.WhenNotMatched.InsertAll);
            Stopwatch clock = new Stopwatch();
            clock.run(
                    () -> table.dataset().mergeInsert(params, stream).dataset().close());
            return clock.total();
        }
    }

    private static Line again(Bench bench, String location, String file) {
        long size = Disk.size(location);
        double seconds = bench.measure(HEAP_MIB, () -> {
            Stopwatch clock = new Stopwatch();
            for (int run = 0; run < RUNS; run++) {
                try (Session session = Session.create();
                        ArrowReader rows = open(file, session.allocator())) {
                    clock.run(() -> session.open(location).merge(rows, UPSERT));
                }
            }
            return clock.median();
        });
        long written = Disk.size(location) - size;
        return new Line("the same upsert again")
                .sarissa(new Cost(seconds, written))
                .target("no data file and no version", written == 0);
    }

    public static List<Line> attach(Bench bench) {
        int rows = rows(bench);
        String file = bench.scratch();
        bench.prepare(2048, () -> writeLabels(rows, file));
        String table = table(bench);
        List<String> copies = Stream.generate(() -> Disk.link(table, bench.scratch()))
                .limit(RUNS)
                .toList();
        Cost cost = bench.measure(HEAP_MIB, () -> median(copies, copy -> attach(copy, file, rows)));
        Measured<Double> lance = dataset(bench)
                .map(shared -> Stream.generate(() -> {
                            JsonNode result = PythonScript.run(
                                    bench.scratch(), "attach.py", Disk.link(shared, bench.scratch()), file);
                            Check.equal("Labelled rows", result.get("labelled").asLong(), (long) rows);
                            return result.get("seconds").asDouble();
                        })
                        .limit(RUNS)
                        .sorted()
                        .toList()
                        .get(RUNS / 2));

        String large = bench.scratch();
        bench.prepare(2048, () -> {
            try (Session session = Session.create();
                    Rows ids = new Rows(
                            session.allocator(), new Schema(List.of(CorpusColumn.ID.field())), 0, 10L * rows)) {
                session.createTable(large, ids, TableOptions.defaults(), WriteOptions.defaults());
            }
            return writeLabels(10 * rows, file);
        });
        double seconds = bench.measure(HEAP_MIB, () -> attach(large, file, 10 * rows));
        return List.of(
                new Line("attach a label to each of %s rows, from shuffled keys".formatted(Text.number(rows)))
                        .race(lance, cost.seconds(), 1.5),
                new Line("the same with ten times the keys, in a table of keys alone")
                        .sarissa(Text.seconds(seconds))
                        .target("512 MiB heap", true));
    }

    private static String writeLabels(int rows, String file) throws IOException {
        int[] ids = IntStream.range(0, rows).toArray();
        SplittableRandom random = new SplittableRandom(2);
        for (int i = rows - 1; i > 0; i--) {
            int other = random.nextInt(i + 1);
            int id = ids[other];
            ids[other] = ids[i];
            ids[i] = id;
        }
        try (BufferAllocator allocator = new RootAllocator();
                VectorSchemaRoot batch = VectorSchemaRoot.create(LABELS, allocator);
                ArrowStreamWriter out = new ArrowStreamWriter(batch, null, new FileOutputStream(file).getChannel())) {
            for (int first = 0; first < rows; first += batch.getRowCount()) {
                int count = Math.min(1 << 16, rows - first);
                for (int row = 0; row < count; row++) {
                    ((BigIntVector) batch.getVector(0)).setSafe(row, ids[first + row]);
                    ((BigIntVector) batch.getVector(1)).setSafe(row, ids[first + row] % 7);
                }
                batch.setRowCount(count);
                out.writeBatch();
            }
        }
        return file;
    }

    private static double attach(String location, String file, int rows) throws IOException {
        try (Session session = Session.create();
                ArrowReader labels = open(file, session.allocator())) {
            Stopwatch clock = new Stopwatch();
            MergeReport report = clock.time(() -> session.open(location).merge(labels, UPSERT.withAddColumns(true)));
            Check.equal("Labelled rows", report.updated(), (long) rows);
            Batches.drain(
                    session.open(location).latest().scan().select("id", "label").read(),
                    batch -> Check.that(
                            IntStream.range(0, batch.getRowCount())
                                    .allMatch(row -> Rows.value(batch, 0, row) % 7 == Rows.value(batch, 1, row)),
                            "A label is wrong"));
            return clock.total();
        }
    }
}
