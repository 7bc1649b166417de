package dev.sarissa.sql.input;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.ObjIntConsumer;
import java.util.function.ToLongFunction;
import org.apache.commons.io.function.Erase;
import org.jspecify.annotations.Nullable;

/**
 * Parses a file's next records on another thread while the caller works on those before them. A failure is thrown in
 * its place, after the records that came before it, so the first fault of a file is the one that is reported.
 */
final class ParsedAhead<T> implements Closeable {
    /** Two chunks are held at a time. Each ends with the record that takes it beyond this. */
    static final long CHUNK_CHARS = 1 << 17;

    private static final int BATCH_ROWS_MAX = 16_384;
    /** The number of characters after which a batch takes no further row. */
    private static final long BATCH_CHARS_MAX = 16 << 20;

    private static final Executor THREADS = Executors.newCachedThreadPool(work -> {
        Thread thread = new Thread(work, "sarissa-parser");
        thread.setDaemon(true);
        return thread;
    });

    private final Parser<T> parser;
    private final ToLongFunction<T> chars;
    private Chunk<T> chunk = new Chunk<>(List.of(), false, null);
    private int position;
    private @Nullable CompletableFuture<Chunk<T>> following;

    /** One pass over a file. */
    interface Parser<T> extends Closeable {
        /** Returns null at the end. */
        @Nullable
        T next() throws IOException;
    }

    private record Chunk<T>(
            List<T> records, boolean last, @Nullable Throwable failure) {}

    /** It closes the parser. {@code chars} gives roughly the size of a record, and never 0. */
    ParsedAhead(Parser<T> parser, ToLongFunction<T> chars) {
        this.parser = parser;
        this.chars = chars;
    }

    /** Returns the record that has {@code index} before it, and closes the parser. */
    static <T> T recordAt(Parser<T> parser, long index) throws IOException {
        try (parser) {
            long before = 0;
            for (T record = parser.next(); record != null; record = parser.next()) {
                if (before++ == index) {
                    return record;
                }
            }
            throw new IOException("it has changed while it was read");
        }
    }

    /** Returns null at the end. */
    @Nullable
    T next() throws IOException {
        while (position == chunk.records().size()) {
            if (chunk.failure() != null) {
                throw Erase.rethrow(chunk.failure());
            } else if (chunk.last()) {
                return null;
            }
            // The first chunk is parsed here, so a small file takes no thread.
            chunk = following == null ? parse() : following.join();
            position = 0;
            following = chunk.last() ? null : CompletableFuture.supplyAsync(this::parse, THREADS);
        }
        return chunk.records().get(position++);
    }

    /** Cuts the records into batches. {@code writer} puts a record in a row of the batch. */
    InputSource.Pass batches(ObjIntConsumer<T> writer) {
        return new InputSource.Pass(() -> fill(writer), this);
    }

    private int fill(ObjIntConsumer<T> writer) throws IOException {
        int count = 0;
        for (long size = 0; count < BATCH_ROWS_MAX && size < BATCH_CHARS_MAX; count++) {
            T record = next();
            if (record == null) {
                break;
            }
            writer.accept(record, count);
            size += chars.applyAsLong(record);
        }
        return count;
    }

    private Chunk<T> parse() {
        List<T> records = new ArrayList<>();
        try {
            for (long size = 0; size < CHUNK_CHARS; ) {
                T record = parser.next();
                if (record == null) {
                    return new Chunk<>(records, true, null);
                }
                records.add(record);
                size += chars.applyAsLong(record);
            }
            return new Chunk<>(records, false, null);
        } catch (IOException | RuntimeException | Error e) {
            return new Chunk<>(records, true, e);
        }
    }

    @Override
    public void close() throws IOException {
        try (parser) {
            if (following != null) {
                following.join();
            }
        }
    }
}
