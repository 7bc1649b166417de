package dev.sarissa.bench.corpus;

import dev.sarissa.InvalidInputException;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.bench.fixture.SharedFiles;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.harness.Disk;
import dev.sarissa.bench.harness.Host;
import dev.sarissa.cli.internal.corpus.Corpus;
import dev.sarissa.cli.internal.corpus.CorpusColumn;
import java.io.IOException;
import java.io.Serializable;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The directory that the scripts of {@link PythonSuite} read: Arrow files of rows, and tables whose fragments share files. */
public record PythonData(String directory, Corpus corpus, double scale) implements Serializable {
    static final String EPOCH = "epoch";
    static final String STREAM = "stream";
    static final String SMALL = "small";
    static final String LARGE = "large";

    private static final double STREAM_BYTES = 20e9;
    private static final int EMBEDDING_BYTES = 768 * Float.BYTES;

    /** The rows of an Arrow file: that of a column, or {@link #EPOCH}. */
    CorpusSample sample(String name) {
        if (name.equals(EPOCH)) {
            return new CorpusSample(corpus, List.of(CorpusColumn.ID, CorpusColumn.TOKENS), scaled(300_000, 2000));
        }
        CorpusColumn column = CorpusColumn.named(name);
        return new CorpusSample(corpus, List.of(column), scaled(CorpusSample.fullRows(column), 100));
    }

    private int scaled(double full, int least) {
        return Math.toIntExact(Math.max(least, Math.round(full * scale)));
    }

    boolean has(String name) {
        return Files.exists(file(name)) || Files.exists(table(name));
    }

    private Path file(String name) {
        return Path.of(directory, name + ".arrows");
    }

    private Path table(String name) {
        return Path.of(directory, "sarissa", name);
    }

    void make(List<String> names) throws IOException {
        Disk.makeDirectory(Path.of(directory, "sarissa"));
        try (Session session = Session.create()) {
            for (String name : names) {
                switch (name) {
                    case SMALL -> makeIds(session, name, scaled(100, 2));
                    case LARGE -> makeIds(session, name, scaled(1_000_000, 20));
                    case STREAM -> makeStream(session);
                    default -> makeFile(session, name);
                }
            }
        }
    }

    private void makeFile(Session session, String name) throws IOException {
        try (ArrowReader rows = sample(name).read(session.allocator());
                FileChannel file =
                        FileChannel.open(file(name), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
                ArrowStreamWriter writer = new ArrowStreamWriter(rows.getVectorSchemaRoot(), null, file)) {
            while (rows.loadNextBatch()) {
                writer.writeBatch();
            }
        }
    }

    /** Fragments are whole at any scale, so that each table fills a window of the loader. */
    private void makeIds(Session session, String name, int fragments) {
        Schema schema = Synthetic.schema(0);
        Table table = session.createTable(table(name).toString(), schema);
        Field id = schema.getFields().get(0);
        SharedFiles.append(table, fragments, SharedFiles.counting(table, id, 0, fragments, Synthetic.ROWS));
    }

    private void makeStream(Session session) {
        CorpusSample sample = sample(CorpusColumn.EMBEDDING.columnName());
        Table table = session.createTable(table(STREAM).toString(), CorpusColumn.schema(sample.columns()));
        int fragments = (int) Math.ceil(STREAM_BYTES * scale / EMBEDDING_BYTES / sample.rows());
        SharedFiles.append(
                table,
                fragments,
                List.of(SharedFiles.write(table, CorpusColumn.EMBEDDING.field(), sample.read(session.allocator()))));
    }

    /** Keeps the data, so that a script can be run by hand. */
    @Command(name = "python-data", description = "Makes the data that the scripts of the suite 'python' read.")
    public static final class Make implements Callable<Integer> {
        @Parameters(paramLabel = "DIR", description = "A new directory.")
        String directory = "";

        @Option(names = "--scale", paramLabel = "S", description = "Multiplies every size.")
        double scale = 1;

        @Override
        public Integer call() throws IOException {
            if (!(scale > 0 && scale <= 100) || Files.exists(Path.of(directory))) {
                throw new InvalidInputException("Give a new directory, and a scale above 0 and at most 100.");
            }
            Stream<String> columns = CorpusSample.MEASURED.stream().map(CorpusColumn::columnName);
            new PythonData(directory, new Corpus(Checkout.passages(Host.HOME)), scale)
                    .make(Stream.concat(columns, Stream.of(EPOCH, SMALL, LARGE, STREAM))
                            .toList());
            return 0;
        }
    }
}
