package dev.sarissa.bench.corpus;

import dev.sarissa.bench.corpus.Client.Read;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Host;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.bench.harness.Text;
import dev.sarissa.cli.internal.corpus.Corpus;
import dev.sarissa.cli.internal.corpus.CorpusColumn;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntToLongFunction;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;

/** The first rows of some columns of the corpus: what a table is made of, and what reads of it are checked against. */
record CorpusSample(Corpus corpus, List<CorpusColumn> columns, int rows) implements Serializable {
    static final List<CorpusColumn> MEASURED = List.of(
            CorpusColumn.TEXT,
            CorpusColumn.TOKENS,
            CorpusColumn.EMBEDDING,
            CorpusColumn.MULTIVECTOR,
            CorpusColumn.META,
            CorpusColumn.IMAGE);

    /** The text is read once and sent to every JVM, so that an edit of the checkout cannot disturb a run. */
    static Corpus corpus(Bench bench) {
        return bench.shared("corpus", unused -> new Corpus(Checkout.passages(Host.HOME)));
    }

    static List<CorpusColumn> chosen(Bench bench) {
        return bench.corpusColumns().isEmpty() ? MEASURED : bench.corpusColumns();
    }

    /** One sample for each chosen column, with as many rows as make its scans long enough to time. */
    static List<CorpusSample> ofEachColumn(Bench bench) {
        return chosen(bench).stream()
                .map(column -> new CorpusSample(corpus(bench), List.of(column), bench.scaled(fullRows(column), 100)))
                .toList();
    }

    static int fullRows(CorpusColumn column) {
        return switch (column) {
            case ID, META, TITLE, WORDS, SCORE, HELD_OUT -> 250_000;
            case TEXT, TOKENS -> 100_000;
            case EMBEDDING -> 50_000;
            case MULTIVECTOR, PATCHES, THUMBNAIL -> 25_000;
            case IMAGE -> 6_000;
        };
    }

    CorpusSample only(CorpusColumn column) {
        return new CorpusSample(corpus, List.of(column), rows);
    }

    List<String> names() {
        return columns.stream().map(CorpusColumn::columnName).toList();
    }

    String name() {
        return String.join("-", names());
    }

    @Override
    public String toString() {
        return "%s rows of `%s`".formatted(Text.number(rows), String.join("`, `", names()));
    }

    ArrowReader read(BufferAllocator allocator) {
        return corpus.read(allocator, columns, rows);
    }

    void write(Client client, String location) throws IOException {
        try (ArrowReader input = read(client.allocator())) {
            client.create(location, input, Client.ROWS_PER_FILE);
        }
    }

    /** Random positions, which are the same for both systems. */
    long[] positions(int count, int run) {
        return new SplittableRandom((long) count << 32 | run)
                .longs(count, 0, rows)
                .toArray();
    }

    /** Throws unless a read gives every value of the sample, in order. */
    void checkScan(Read read) throws IOException {
        check(read, rows, position -> position);
    }

    /** Throws unless a read gives the values at these positions, in order. */
    void checkTake(Read read, long[] positions) throws IOException {
        check(read, positions.length, position -> positions[position]);
    }

    private void check(Read read, int expectedRows, IntToLongFunction ids) throws IOException {
        int seen = 0;
        try (ArrowReader reader = read.start()) {
            while (reader.loadNextBatch()) {
                VectorSchemaRoot batch = reader.getVectorSchemaRoot();
                int first = seen;
                for (int i = 0; i < columns.size(); i++) {
                    Check.equal("Values", batch.getVector(i).getValueCount(), batch.getRowCount());
                    corpus.check(columns.get(i), batch.getVector(i), row -> ids.applyAsLong(first + row));
                }
                seen += batch.getRowCount();
            }
        }
        Check.equal("Rows", seen, expectedRows);
    }

    /** Loads every batch of a read, and only counts the rows. This is the work that is timed. */
    static void drain(Read read, long expectedRows) {
        long seen = 0;
        try (ArrowReader reader = read.start()) {
            while (reader.loadNextBatch()) {
                seen += reader.getVectorSchemaRoot().getRowCount();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Check.equal("Rows", seen, expectedRows);
    }

    /** The fastest of a system's ways to scan the sample, each by its best of some tries. Its values are checked. */
    Read fastestScan(Client.Handle table, int tries) throws IOException {
        List<Read> scans = table.scans(names());
        Read fastest = scans.get(0);
        double least = Double.MAX_VALUE;
        for (int i = 0; i < tries * scans.size(); i++) {
            Read scan = scans.get(i % scans.size());
            Stopwatch clock = new Stopwatch();
            clock.run(() -> drain(scan, rows));
            if (clock.total() < least) {
                least = clock.total();
                fastest = scan;
            }
        }
        checkScan(fastest);
        return fastest;
    }
}
