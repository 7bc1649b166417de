package dev.sarissa.sql.input;

import java.io.IOException;
import java.util.function.ObjIntConsumer;
import java.util.function.ToLongFunction;

/** Cuts the records of a text file into batches. */
final class TextBatches<T> implements InputSource.Pass {
    private static final int ROWS_MAX = 16_384;

    /** The number of characters after which a batch takes no further row. */
    private static final long CHARS_MAX = 16 << 20;

    private final ParsedAhead<T> records;
    private final ToLongFunction<T> chars;
    private final ObjIntConsumer<T> writer;

    /** {@code writer} puts a record in a row of the batch. */
    TextBatches(ParsedAhead.Parser<T> parser, ToLongFunction<T> chars, ObjIntConsumer<T> writer) {
        records = new ParsedAhead<>(parser, chars);
        this.chars = chars;
        this.writer = writer;
    }

    @Override
    public int next() throws IOException {
        int count = 0;
        for (long size = 0; count < ROWS_MAX && size < CHARS_MAX; count++) {
            T record = records.next();
            if (record == null) {
                break;
            }
            writer.accept(record, count);
            size += chars.applyAsLong(record);
        }
        return count;
    }

    @Override
    public void close() throws IOException {
        records.close();
    }
}
