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
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Deletes files in batches, and counts them. In a dry run it only counts. */
final class FileSweeper {
    private static final int BATCH = 1000;

    private final TableStorage storage;
    private final boolean dryRun;
    private long files;
    private long bytes;

    /** A file, with its size if a listing gave it. */
    private record Found(String path, OptionalLong size) {}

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
        Map<Integer, List<Found>> batches = new HashMap<>();
        try (Stream<Found> found = find(storage, DataFile.DIRECTORY, name -> true)) {
            found.forEach(file -> DataFile.idOf(file.path()).filter(counted).ifPresent(id -> {
                FileSweeper counter = counters.computeIfAbsent(id.owner(), any -> new FileSweeper(storage, true));
                List<Found> batch = batches.computeIfAbsent(id.owner(), any -> new ArrayList<>());
                batch.add(file);
                if (batch.size() == BATCH) {
                    counter.deleteBatch(batch);
                    batch.clear();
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
        try (Stream<Found> found = find(storage, directory, unwanted)) {
            inBatches(found, this::deleteBatch);
        }
    }

    private static Stream<Found> find(TableStorage storage, String directory, Predicate<String> names) {
        return storage.store()
                .listWithSizes(directory)
                .filter(entry -> !entry.name().endsWith("/") && names.test(entry.name()))
                .map(entry -> new Found(directory + "/" + entry.name(), entry.size()));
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

    /** Deletes files of small directories, such as roots. On a distant store each batch lists those for the sizes. */
    void delete(Stream<String> paths) {
        inBatches(paths, batch -> deleteBatch(storage.store().isDistant() ? listed(batch) : unlisted(batch)));
    }

    private static List<Found> unlisted(List<String> paths) {
        return paths.stream().map(path -> new Found(path, OptionalLong.empty())).toList();
    }

    /** Leaves out the files that are gone. */
    private List<Found> listed(List<String> paths) {
        Set<String> wanted = Set.copyOf(paths);
        List<Found> listed = new ArrayList<>();
        paths.stream()
                .map(path -> path.substring(0, path.lastIndexOf('/')))
                .distinct()
                .forEach(directory -> {
                    try (Stream<Found> found =
                            find(storage, directory, name -> wanted.contains(directory + "/" + name))) {
                        found.forEach(listed::add);
                    }
                });
        return listed;
    }

    private static <T> void inBatches(Stream<T> items, Consumer<List<T>> action) {
        List<T> batch = new ArrayList<>();
        items.forEach(item -> {
            batch.add(item);
            if (batch.size() == BATCH) {
                action.accept(batch);
                batch.clear();
            }
        });
        action.accept(batch);
    }

    private void deleteBatch(List<Found> batch) {
        List<String> unsized = batch.stream()
                .filter(file -> file.size().isEmpty())
                .map(Found::path)
                .toList();
        batch.forEach(file -> file.size().ifPresent(this::count));
        Parallel.map(storage.environment().executor(), unsized, storage.store()::size)
                .forEach(size -> size.ifPresent(this::count));
        if (!dryRun && !batch.isEmpty()) {
            storage.store().delete(batch.stream().map(Found::path).toList());
        }
    }

    private void count(long size) {
        files++;
        bytes += size;
    }
}
