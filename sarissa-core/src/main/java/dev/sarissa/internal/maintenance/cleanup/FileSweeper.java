package dev.sarissa.internal.maintenance.cleanup;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.runtime.Parallel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Deletes files in batches, and counts them. In a dry run it only counts. */
final class FileSweeper {
    private static final int BATCH = 1000;

    private final TableStorage storage;
    private final boolean dryRun;
    private long files;
    private long bytes;

    FileSweeper(TableStorage storage, boolean dryRun) {
        this.storage = storage;
        this.dryRun = dryRun;
    }

    long files() {
        return files;
    }

    long bytes() {
        return bytes;
    }

    /** The size of the data files whose ids pass a test. */
    static long dataBytes(TableStorage storage, Predicate<ObjectId> counted) {
        FileSweeper counter = new FileSweeper(storage, true);
        counter.sweepData(counted);
        return counter.bytes();
    }

    /** The size of the data files whose ids pass a test, by the owners in those. */
    static Map<Integer, Long> dataBytesByOwner(TableStorage storage, Predicate<ObjectId> counted) {
        Map<Integer, FileSweeper> counters = new HashMap<>();
        Map<Integer, List<String>> batches = new HashMap<>();
        try (Stream<String> names = storage.store().list(DataFile.DIRECTORY)) {
            names.map(name -> DataFile.DIRECTORY + "/" + name)
                    .forEach(path -> DataFile.idOf(path).filter(counted).ifPresent(id -> {
                        FileSweeper counter =
                                counters.computeIfAbsent(id.owner(), any -> new FileSweeper(storage, true));
                        List<String> batch = batches.computeIfAbsent(id.owner(), any -> new ArrayList<>());
                        batch.add(path);
                        if (batch.size() == BATCH) {
                            counter.deleteBatch(batch);
                        }
                    }));
        }
        Map<Integer, Long> bytes = new HashMap<>();
        counters.forEach((owner, counter) -> {
            counter.deleteBatch(requireNonNull(batches.get(owner)));
            bytes.put(owner, counter.bytes());
        });
        return bytes;
    }

    /** Deletes the files in a directory whose names are {@code unwanted}. */
    void sweep(String directory, Predicate<String> unwanted) {
        try (Stream<String> names = storage.store().list(directory)) {
            delete(names.filter(name -> !name.endsWith("/") && unwanted.test(name))
                    .map(name -> directory + "/" + name));
        }
    }

    /**
     * Deletes the data files whose ids are {@code unwanted}, with the block checksums beside them. A file that Sarissa
     * did not name is left alone.
     */
    void sweepData(Predicate<ObjectId> unwanted) {
        sweep(
                DataFile.DIRECTORY,
                name -> DataFile.idOf(DataFile.DIRECTORY + "/" + name)
                        .filter(unwanted)
                        .isPresent());
    }

    /** Deletes everything in and below a directory. */
    void sweepTree(String directory) {
        List<String> subdirectories = new ArrayList<>();
        try (Stream<String> names = storage.store().list(directory)) {
            names.filter(name -> name.endsWith("/")).forEach(name -> subdirectories.add(name.replace("/", "")));
        }
        subdirectories.forEach(name -> sweepTree(directory + "/" + name));
        sweep(directory, name -> true);
    }

    void delete(Stream<String> paths) {
        List<String> batch = new ArrayList<>();
        paths.forEach(path -> {
            batch.add(path);
            if (batch.size() == BATCH) {
                deleteBatch(batch);
            }
        });
        deleteBatch(batch);
    }

    private void deleteBatch(List<String> batch) {
        for (OptionalLong size : Parallel.map(storage.environment().executor(), batch, storage.store()::size)) {
            files += size.isPresent() ? 1 : 0;
            bytes += size.orElse(0);
        }
        if (!dryRun && !batch.isEmpty()) {
            storage.store().delete(batch);
        }
        batch.clear();
    }
}
