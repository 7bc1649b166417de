package dev.sarissa.internal.file.lance.page;

import dev.sarissa.internal.file.lance.decode.Decoding;
import dev.sarissa.internal.file.lance.decode.RowRuns;
import java.util.function.LongConsumer;

/** Reads the levels and values of one leaf of a column. It is thread-safe. */
interface LeafReader {
    LeafDecoder.Decoded read(RowRuns rows, Decoding decoding);

    void measure(RowRuns rows, Decoding decoding, LongConsumer bytes);
}
