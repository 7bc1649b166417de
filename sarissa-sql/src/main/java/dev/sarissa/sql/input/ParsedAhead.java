package dev.sarissa.sql.input;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.apache.commons.io.function.Erase;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.jspecify.annotations.Nullable;

/** Parses a file's next chunk of rows on another thread while the caller works on the one before it. */
final class ParsedAhead<T extends TextSource.Row> implements Closeable {
    /** A chunk ends with the row that takes it beyond this. */
    static final long CHUNK_CHARS = 1 << 17;

    private static final Executor THREADS = Executors.newCachedThreadPool(BasicThreadFactory.builder()
            .namingPattern("sarissa-parser")
            .daemon(true)
            .build());

    private final Parser<T> parser;
    private CompletableFuture<List<T>> following;

    /** One pass over a file. */
    interface Parser<T> extends Closeable {
        /** Returns null at the end. */
        @Nullable
        T next() throws IOException;
    }

    /** It closes the parser. */
    ParsedAhead(Parser<T> parser) {
        this.parser = parser;
        this.following = CompletableFuture.supplyAsync(this::parse, THREADS);
    }

    /** Passes on every row, and closes the parser. */
    static <T extends TextSource.Row> void forEach(Parser<T> parser, Consumer<T> action) throws IOException {
        try (ParsedAhead<T> chunks = new ParsedAhead<>(parser)) {
            for (List<T> chunk = chunks.next(); !chunk.isEmpty(); chunk = chunks.next()) {
                chunk.forEach(action);
            }
        }
    }

    /** Returns no rows at the end, and throws what the parser threw, unchecked. */
    List<T> next() {
        try {
            List<T> chunk = following.join();
            following = CompletableFuture.supplyAsync(this::parse, THREADS);
            return chunk;
        } catch (CompletionException e) {
            throw Erase.<RuntimeException>rethrow(e.getCause());
        }
    }

    private List<T> parse() {
        List<T> rows = new ArrayList<>();
        for (long size = 0; size < CHUNK_CHARS; ) {
            T row = Uncheck.get(parser::next);
            if (row == null) {
                break;
            }
            rows.add(row);
            size += row.chars();
        }
        return rows;
    }

    @Override
    public void close() throws IOException {
        following.exceptionally(unwanted -> List.of()).join();
        parser.close();
    }
}
