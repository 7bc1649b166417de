package dev.sarissa.sql.input;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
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
