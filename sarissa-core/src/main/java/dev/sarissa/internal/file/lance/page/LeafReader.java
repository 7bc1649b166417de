package dev.sarissa.internal.file.lance.page;

import dev.sarissa.internal.file.lance.decode.Decoding;
import dev.sarissa.internal.file.lance.decode.ValueSink;
import dev.sarissa.internal.file.lance.range.Ranges;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** Reads the levels and values of one leaf of a column. It is thread-safe. */
interface LeafReader {
    /** The levels and values of a read's rows. */
    record Decoded(Nesting nesting, ValueSink values) {}

    /** Hands over some rows in one of the next rounds. Their values may be filled in only by the last. */
    void read(Ranges rows, Decoding decoding, Consumer<Decoded> use);

    void measure(Ranges rows, Decoding decoding, LongConsumer bytes);
}
