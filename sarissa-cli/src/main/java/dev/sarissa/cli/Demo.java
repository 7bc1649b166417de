package dev.sarissa.cli;

import dev.sarissa.BatchFunction;
import dev.sarissa.Commit;
import dev.sarissa.CompactionOptions;
import dev.sarissa.CompactionReport;
import dev.sarissa.IoStats;
import dev.sarissa.Job;
import dev.sarissa.RunOptions;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.WriteOptions;
import dev.sarissa.cli.internal.input.InputOptions;
import dev.sarissa.cli.internal.input.Inputs;
import dev.sarissa.cli.internal.sql.Assignment;
import dev.sarissa.cli.internal.sql.SqlFunction;
import dev.sarissa.cli.internal.value.CellReader;
import dev.sarissa.cli.internal.value.SqlTypes;
import dev.sarissa.cli.internal.value.Texts;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Sarissa's main job, end to end. Every figure that it prints is measured in the same run. */
final class Demo {
    static final String FILE = "docs.csv";
    static final String TABLE = "docs";
    static final int ROWS_MIN = 1000;

    private static final int FRAGMENTS = 100;
    private static final int ROWS_PER_SMALL_FRAGMENT = 250;
    private static final List<String> WORDS =
            List.of("lance", "arrow", "table", "vector", "column", "fragment", "tree", "patch");

    /** A column, the SQL that computes it, and the same rule in Java, by which the result is checked. */
    private record Feature(String column, String sql, Function<Document, Object> expected) {}

    private record Document(long id, String text) {
        static Document of(long id) {
            SplittableRandom random = new SplittableRandom(id);
            return new Document(
                    id,
                    random.ints(2 + random.nextInt(5), 0, WORDS.size())
                            .mapToObj(WORDS::get)
                            .collect(Collectors.joining(" ")));
        }
    }

    private static final List<Feature> FEATURES = List.of(
            new Feature("chars", "length(text)", doc -> (long) doc.text().length()),
            new Feature(
                    "words",
                    "len(string_split(text, ' '))",
                    doc -> doc.text().chars().filter(c -> c == ' ').count() + 1),
            new Feature("title", "upper(text)", doc -> doc.text().toUpperCase(Locale.ROOT)),
            new Feature(
                    "topic",
                    "split_part(text, ' ', 1)",
                    doc -> doc.text().substring(0, doc.text().indexOf(' '))),
            new Feature("on_lance", "contains(text, 'lance')", doc -> doc.text().contains("lance")),
            new Feature("shard", "id % 16", doc -> doc.id() % 16),
            new Feature("split", "if(id % 10 = 0, 'test', 'train')", doc -> doc.id() % 10 == 0 ? "test" : "train"),
            new Feature("score", "length(text) / 64", doc -> doc.text().length() / 64.0),
            new Feature("path", "'docs/' || id", doc -> "docs/" + doc.id()),
            new Feature(
                    "embedding",
                    "[id % 7, length(text)]::FLOAT[2]",
                    doc -> List.of((float) (doc.id() % 7), (float) doc.text().length())));

    private final Context context;
    private final Path directory;
    private final int rows;
    private final long start = System.nanoTime();
    private final LongAdder computed = new LongAdder();

    Demo(Context context, Path directory, int rows) {
        this.context = context;
        this.directory = directory;
        this.rows = rows;
    }

    void run() throws IOException {
        Table table = load(writeFile());
        long fragments = table.latest().fragmentCount();
        List<Worker> writers = new ArrayList<>();
        ExecutorService threads = Executors.newFixedThreadPool(FEATURES.size());
        try {
            FEATURES.forEach(feature -> writers.add(new Worker(feature, table.location())));
            say("Ten writers, each with a session of its own, begin a column each.");
            inParallel(threads, writers, writer -> writer.stage(fragments / 2));
            say("They have staged %s, half of their work, and published nothing."
                    .formatted(Texts.count(computed.sum(), "value")));
            CompactionReport compaction = table.compaction(
                            CompactionOptions.defaults().withTargetRows(rows / 4 + 1))
                    .run();
            say("A compaction rewrites the table under them: %s become %d in version %d."
                    .formatted(
                            Texts.count(compaction.fragmentsRemoved(), "fragment"),
                            compaction.fragmentsAdded(),
                            compaction.version()));
            inParallel(threads, writers, writer -> writer.finish(table));
        } finally {
            threads.shutdown();
            writers.forEach(Worker::close);
        }
        check(table);
        long cells = (long) rows * FEATURES.size();
        say("The writers computed %s for %s: %d were computed twice."
                .formatted(Texts.count(computed.sum(), "value"), Texts.count(cells, "cell"), computed.sum() - cells));
        context.field("version", table.latest().version())
                .field("rows", rows)
                .field("columns_filled", FEATURES.size())
                .field("computed_values", computed.sum())
                .field("recomputed_values", computed.sum() - cells)
                .field("seconds", (System.nanoTime() - start) / 1e9);
    }

    private Path writeFile() throws IOException {
        Path file = directory.resolve(FILE);
        try (Writer csv = Files.newBufferedWriter(file, StandardOpenOption.CREATE_NEW)) {
            csv.write("id,text\n");
            for (int id = 0; id < rows; id++) {
                csv.write(id + "," + Document.of(id).text() + "\n");
            }
        }
        say("Wrote %s: %s, %s.".formatted(FILE, Texts.count(rows, "row"), Units.bytes(Files.size(file))));
        return file;
    }

    private Table load(Path file) throws IOException {
        Session session = context.session();
        WriteOptions options =
                WriteOptions.defaults().withRowsPerFragment(Math.max(ROWS_PER_SMALL_FRAGMENT, rows / FRAGMENTS));
        try (ArrowReader input = Inputs.open(
                List.of(file.toAbsolutePath().toString()),
                new InputOptions(),
                null,
                InputStream.nullInputStream(),
                context::warn,
                session.allocator())) {
            Table table =
                    session.createTable(directory.resolve(TABLE).toString(), input, TableOptions.defaults(), options);
            say("Loaded it into a table of %s."
                    .formatted(Texts.count(table.latest().fragmentCount(), "fragment")));
            return table;
        }
    }

    /** Waits for every writer, also when one fails, so that none outlives its session. */
    private static void inParallel(Executor threads, List<Worker> writers, Consumer<Worker> step) {
        try {
            CompletableFuture.allOf(writers.stream()
                            .map(writer -> CompletableFuture.runAsync(() -> step.accept(writer), threads))
                            .toArray(CompletableFuture<?>[]::new))
                    .join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    private void check(Table table) throws IOException {
        BitSet seen = new BitSet();
        try (ArrowReader scan = table.latest().scan().read()) {
            while (scan.loadNextBatch()) {
                VectorSchemaRoot batch = scan.getVectorSchemaRoot();
                for (int row = 0; row < batch.getRowCount(); row++) {
                    Document doc = Document.of(((BigIntVector) batch.getVector("id")).get(row));
                    seen.set(Math.toIntExact(doc.id()));
                    for (Feature feature : FEATURES) {
                        if (!feature.expected()
                                .apply(doc)
                                .equals(CellReader.PLAIN.get(batch.getVector(feature.column()), row))) {
                            throw new IllegalStateException(
                                    "column '%s' is wrong for id %d".formatted(feature.column(), doc.id()));
                        }
                    }
                }
            }
        }
        if (seen.cardinality() != rows || table.latest().rowCount() != rows) {
            throw new IllegalStateException("the table has lost or gained rows");
        }
        say("Read back all %s, and each of their ten new values is right.".formatted(Texts.count(rows, "row")));
    }

    private synchronized void say(String line) {
        try {
            context.say(String.format(Locale.ROOT, "%5.1f s  %s", (System.nanoTime() - start) / 1e9, line));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Fills one column. It shares nothing with the others, as if it ran on another machine. */
    private final class Worker implements AutoCloseable {
        private final Session session = Session.create();
        private final String column;
        private final Table table;
        private final SqlFunction function;
        private final Job job;

        Worker(Feature feature, String location) {
            Assignment assignment = new Assignment(feature.column(), feature.sql());
            column = feature.column();
            table = session.open(location);
            function = SqlFunction.compile(List.of(assignment), table.latest().schema(), session.allocator());
            job = table.job(column)
                    .reads(function.inputs().toArray(String[]::new))
                    .writes(function.outputs().getFields().get(0))
                    .describedAs(assignment.toString())
                    .begin();
        }

        void stage(long fragments) {
            BatchFunction counted = batch -> {
                computed.add(batch.getRowCount());
                return function.apply(batch);
            };
            job.run(counted, RunOptions.defaults().withThreads(1).withMaxFragments(fragments));
        }

        /** Computes the rest, publishes, and reads the column at once through {@code reader}. */
        void finish(Table reader) {
            job.refresh();
            stage(Long.MAX_VALUE);
            IoStats before = session.io();
            long began = System.nanoTime();
            Commit commit = table.publish(job);
            long millis = (System.nanoTime() - began) / 1_000_000;
            long bytes = session.io().since(before).bytesWritten();
            long readable = reader.latest()
                    .scan()
                    .where(SqlTypes.identifier(column) + " IS NOT NULL")
                    .count();
            say("%-9s published as version %2d in %4d ms with %8s of metadata; a reader sees %s."
                    .formatted(column, commit.version(), millis, Units.bytes(bytes), Texts.count(readable, "value")));
        }

        @Override
        public void close() {
            function.close();
            session.close();
        }
    }
}
