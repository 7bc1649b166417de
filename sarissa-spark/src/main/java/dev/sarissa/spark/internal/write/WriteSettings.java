package dev.sarissa.spark.internal.write;

import dev.sarissa.WriteOptions;
import dev.sarissa.spark.internal.session.Options;
import java.util.List;
import java.util.stream.Stream;

/**
 * A write's options.
 *
 * @param tasks the number of write tasks, or 0 to leave that to Spark
 * @param omitted the columns to leave unwritten, which Spark has filled with nulls
 * @param bufferBytes the most that a task gathers before it hands rows to a file
 */
public record WriteSettings(
        int tasks, List<String> sortBy, List<String> omitted, long bufferBytes, WriteOptions fragments) {
    public static final long BUFFER_BYTES = 8 << 20;
    public static final List<String> NAMES = List.of(
            "write_tasks", "sort_by", "omit_columns", "write_buffer_bytes", "rows_per_fragment", "bytes_per_fragment");

    /** Arrow's offsets within a batch have 32 bits. */
    private static final long BUFFER_BYTES_MAX = 1 << 30;

    public static WriteSettings of(Options options) {
        WriteOptions usual = WriteOptions.defaults();
        return new WriteSettings(
                options.count("write_tasks", 0),
                options.names("sort_by"),
                options.names("omit_columns"),
                Math.min(BUFFER_BYTES_MAX, options.bytes("write_buffer_bytes", BUFFER_BYTES)),
                usual.withRowsPerFragment(options.count("rows_per_fragment", usual.rowsPerFragment()))
                        .withBytesPerFragment(options.bytes("bytes_per_fragment", usual.bytesPerFragment())));
    }

    public WriteSettings omitting(List<String> more) {
        return new WriteSettings(
                tasks,
                sortBy,
                Stream.concat(omitted.stream(), more.stream()).distinct().toList(),
                bufferBytes,
                fragments);
    }
}
