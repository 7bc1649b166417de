package dev.sarissa.cli.internal.corpus;

import dev.sarissa.BatchFunction;
import dev.sarissa.Commit;
import dev.sarissa.CompactionOptions;
import dev.sarissa.CompactionReport;
import dev.sarissa.IoStats;
import dev.sarissa.Job;
import dev.sarissa.RunOptions;
import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.WriteOptions;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * Sarissa's main job, end to end: ten writers fill ten columns of a {@link Corpus} through a compaction, and every
 * value is checked.
 */
public record TenWriters(Corpus corpus, SessionOptions options, Listener listener) {
    private static final int FRAGMENTS = 40;
    private static final int ROWS_PER_FRAGMENT_MIN = 25;

    /** Is told of each step as it ends. The writers call it from their own threads. */
    public interface Listener {
        /** Every writer has staged half of its column, and so many of them have published that half. */
        default void halfway(long computedValues, int publishers) {}

        default void compacted(CompactionReport report) {}

        /** A writer has published the last of its column. */
        default void published(CorpusColumn column, Commit commit, Duration time, long metadataBytes) {}
    }

    /** Makes a table of ids, texts and images, in many fragments. */
    public Table load(Session session, String location, int rows) throws IOException {
        WriteOptions small =
                WriteOptions.defaults().withRowsPerFragment(Math.max(ROWS_PER_FRAGMENT_MIN, rows / FRAGMENTS));
        try (ArrowReader input = corpus.read(session.allocator(), CorpusColumn.SOURCES, rows)) {
            return session.createTable(location, input, TableOptions.defaults(), small);
        }
    }

    /**
     * Fills the ten columns, and returns how many values the writers computed. Every other writer publishes before the
     * compaction, which thus has both to rewrite published values and to leave staged ones usable.
     */
    public long fill(Table table) {
        long fragments = table.latest().fragmentCount();
        CompactionOptions quarters =
                CompactionOptions.defaults().withTargetRows(table.latest().rowCount() / 4 + 1);
        LongAdder computed = new LongAdder();
        List<Writer> writers = new ArrayList<>();
        ExecutorService threads = Executors.newFixedThreadPool(CorpusColumn.COMPUTED.size());
        try {
            CorpusColumn.COMPUTED.forEach(column -> writers.add(new Writer(column, table.location(), computed)));
            inParallel(threads, writers, writer -> writer.stage(fragments / 2));
            List<Writer> early = writers.stream()
                    .filter(writer -> writers.indexOf(writer) % 2 == 1)
                    .toList();
            inParallel(threads, early, Writer::publish);
            listener.halfway(computed.sum(), early.size());
            listener.compacted(table.compaction(quarters).run());
            inParallel(threads, writers, Writer::finish);
            return computed.sum();
        } finally {
            threads.shutdown();
            writers.forEach(Writer::close);
        }
    }

    /** Waits for every writer, also when one fails, so that none outlives its session. */
    private static void inParallel(Executor threads, List<Writer> writers, Consumer<Writer> step) {
        try {
            CompletableFuture.allOf(writers.stream()
                            .map(writer -> CompletableFuture.runAsync(() -> step.accept(writer), threads))
                            .toArray(CompletableFuture<?>[]::new))
                    .join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** Throws unless the table has each of its rows once, with the right value in every column. */
    public void check(Table table, int rows) throws IOException {
        BitSet seen = new BitSet();
        long read = 0;
        try (ArrowReader scan = table.latest().scan().read()) {
            while (scan.loadNextBatch()) {
                VectorSchemaRoot batch = scan.getVectorSchemaRoot();
                BigIntVector ids = (BigIntVector) batch.getVector(CorpusColumn.ID.columnName());
                for (CorpusColumn column : CorpusColumn.values()) {
                    corpus.check(column, batch.getVector(column.columnName()), ids::get);
                }
                for (int row = 0; row < batch.getRowCount(); row++) {
                    seen.set(Math.toIntExact(ids.get(row)));
                }
                read += batch.getRowCount();
            }
        }
        if (read != rows || seen.nextClearBit(0) != rows) {
            throw new IllegalStateException("The table has lost or gained rows.");
        }
    }

    /** Fills one column. It shares nothing with the others, as if it ran on another machine. */
    private final class Writer implements AutoCloseable {
        private final Session session;
        private final CorpusColumn column;
        private final BatchFunction function;
        private final Table table;
        private final Job job;

        Writer(CorpusColumn column, String location, LongAdder computed) {
            this.column = column;
            session = Session.create(options);
            function = batch -> {
                computed.add(batch.getRowCount());
                return Corpus.compute(column, batch, session.allocator());
            };
            try {
                table = session.open(location);
                job = table.job(column.columnName())
                        .reads(column.input().orElseThrow().columnName())
                        .writes(column.field())
                        .begin();
            } catch (RuntimeException e) {
                session.close();
                throw e;
            }
        }

        void stage(long fragments) {
            job.run(function, RunOptions.defaults().withThreads(1).withMaxFragments(fragments));
        }

        Commit publish() {
            return table.publish(job);
        }

        void finish() {
            job.refresh();
            stage(Long.MAX_VALUE);
            IoStats before = session.io();
            long began = System.nanoTime();
            Commit commit = publish();
            Duration time = Duration.ofNanos(System.nanoTime() - began);
            listener.published(column, commit, time, session.io().since(before).bytesWritten());
        }

        @Override
        public void close() {
            session.close();
        }
    }
}
