package dev.sarissa.internal.file.lance.decode;

import dev.sarissa.internal.file.lance.range.Ranges;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.apache.arrow.vector.FieldVector;

/** Reads one column of one file, or a part of one. It is thread-safe, and is kept for as long as the file's metadata is. */
public interface ColumnDecoder {
    /**
     * Starts to read some rows.
     *
     * @return what fills an empty vector of the column's type with them, once the rounds have run
     */
    Consumer<FieldVector> read(Ranges rows, Decoding decoding);

    /** Starts to find what some rows take in memory, without fetching them. It reports that in any number of parts. */
    void measure(Ranges rows, Decoding decoding, LongConsumer bytes);
}
