package dev.sarissa.internal.file.lance;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.metadata.model.Fragment;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.lance.Dataset;
import org.lance.ReadOptions;

/**
 * A local dataset in the legacy format 0.1, as Lance's own library reads it. An import copies such rows once, and no
 * table's rows are ever read this way. Rows are taken range by range, because Lance's class for a whole scan needs a
 * further library of 78 MB.
 */
public final class LegacyDataset implements AutoCloseable {
    private final String origin;
    private final Dataset dataset;

    /**
     * Opens a dataset that has no deletions and no stable row ids. Only its manifest need be there yet.
     *
     * @param origin the location that errors name
     */
    public LegacyDataset(Path directory, String origin, BufferAllocator allocator) {
        this.origin = origin;
        NativeLibraries.loadLance();
        ReadOptions uncached =
                new ReadOptions.Builder().setMetadataCacheSizeBytes(0).build();
        dataset = call(
                "the manifest",
                () -> Dataset.open()
                        .allocator(allocator)
                        .uri(directory.toString())
                        .readOptions(uncached)
                        .build());
    }

    /** A fragment's rows from one offset up to another. The caller closes the reader. */
    public ArrowReader read(long fragmentId, int start, int end, List<String> columns) {
        List<Long> addresses = IntStream.range(start, end)
                .mapToObj(offset -> Fragment.address(fragmentId, offset))
                .toList();
        return call("fragment " + fragmentId, () -> dataset.takeRows(addresses, columns));
    }

    @Override
    public void close() {
        dataset.close();
    }

    /** Lance's native code throws checked exceptions that its methods do not declare. */
    private <T> T call(String part, Callable<T> work) {
        try {
            return work.call();
        } catch (Exception e) {
            throw new InvalidInputException(
                    "Lance cannot read %s of the legacy dataset at %s: %s".formatted(part, origin, e.getMessage()), e);
        }
    }
}
