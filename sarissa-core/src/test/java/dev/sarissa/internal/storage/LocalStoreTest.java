package dev.sarissa.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.StorageException;
import dev.sarissa.spi.ObjectStoreContract;
import dev.sarissa.spi.PutResult;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalStoreTest extends ObjectStoreContract {
    @TempDir
    Path directory;

    @Override
    protected LocalStore newStore() {
        return new LocalStore(directory.resolve("not/yet/made"));
    }

    @Test
    void readingMakesNothing() {
        newStore().read("a/b");
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void anObjectIsWrittenBesideTheWorkThatItFollowsAndNamedAfterIt() {
        LocalStore store = newStore();
        IoCounters counters = new IoCounters();
        Runnable first = () -> {
            assertThat(store.resolve("v")).isNotEmptyDirectory();
            assertThat(names(store, "v")).isEmpty();
            store.tidy("v", Long.MAX_VALUE, path -> false);
        };
        TwoStepStore counted = new CountingStore(store, counters);

        assertThat(counted.putIfAbsentAfter(first, Runnable::run, "v/1", new byte[] {1}))
                .isEqualTo(PutResult.CREATED);
        assertThat(counted.putIfAbsentAfter(() -> {}, Runnable::run, "v/1", new byte[] {2}))
                .isEqualTo(PutResult.EXISTS);

        assertThat(store.read("v/1")).hasValue(new byte[] {1});
        assertThat(store.resolve("v").toFile().list()).containsExactly("1");
        assertThat(counters.writes.sum()).isEqualTo(2);
    }

    @Test
    void anObjectIsNamedOnlyAfterTheBytesAndNamesOfThoseThatItFollowsAreSynced() throws IOException {
        LocalStore store = newStore();
        store.put("a/0", new byte[1]);
        store.put("b/0", new byte[1]);
        store.put("v/0", new byte[1]);
        Runnable first = () -> store.putAll(
                Runnable::run,
                new TreeMap<>(Map.of("a/1", () -> new byte[1], "a/2", () -> new byte[1], "b/1", () -> new byte[1])));

        assertThat(syncs(() -> store.putIfAbsentAfter(first, Runnable::run, "v/1", new byte[1])))
                .containsExactly("v/hidden", "a/hidden", "a/hidden", "b/hidden", "a", "b", "v");
    }

    @Test
    void everyKindOfPutSyncsItsBytesThenItsNameThenThoseOfNewDirectories() throws IOException {
        LocalStore store = newStore();
        store.put("first", new byte[1]);

        assertThat(syncs(() -> store.put("a/b/1", new byte[1]))).containsExactly("a/b/hidden", "a/b", "a", "");
        assertThat(syncs(() -> store.putIfAbsent("a/c/1", new byte[1]))).containsExactly("a/c/hidden", "a/c", "a");
        assertThat(syncs(() -> store.putIfAbsent("a/c/1", new byte[1]))).containsExactly("a/c");
        assertThat(syncs(() -> store.publish(store.reserve("a/2"), "a/2"))).containsExactly("a/hidden", "a");
    }

    /** The files and directories of the store that some work syncs, in order, as the JDK itself reports them. */
    private List<String> syncs(Runnable work) throws IOException {
        Path events = directory.resolve("syncs.jfr");
        try (Recording recording = new Recording()) {
            recording.enable("jdk.FileForce").withoutThreshold();
            recording.start();
            work.run();
            recording.stop();
            recording.dump(events);
        }
        Path root = Path.of(newStore().location());
        return RecordingFile.readAllEvents(events).stream()
                .sorted(Comparator.comparing(RecordedEvent::getStartTime))
                .map(event -> Path.of(event.getString("path")))
                .filter(path -> path.startsWith(root))
                .map(path -> PartialWrites.isHidden(path) ? path.resolveSibling("hidden") : path)
                .map(path -> root.relativize(path).toString())
                .toList();
    }

    @Test
    void nothingIsLeftOfAnObjectIfTheWorkThatItFollowsFails() {
        LocalStore store = newStore();
        StorageException full = new StorageException("The disk is full.");
        Runnable first = () -> {
            throw full;
        };

        assertThatThrownBy(() -> store.putIfAbsentAfter(first, CompletableFuture::runAsync, "v/1", new byte[1 << 22]))
                .isSameAs(full);

        assertThat(store.resolve("v")).isEmptyDirectory();
    }

    @Test
    void objectsThatArePutTogetherAreEachStoredAndCounted() {
        LocalStore store = newStore();
        IoCounters counters = new IoCounters();

        new CountingStore(store, counters)
                .putAll(
                        CompletableFuture::runAsync,
                        Map.of("a/1", () -> new byte[1], "a/2", () -> new byte[2], "b/3", () -> new byte[3]));

        assertThat(List.of("a/1", "a/2", "b/3"))
                .map(path -> store.read(path).orElseThrow().length)
                .containsExactly(1, 2, 3);
        assertThat(store.resolve("a").toFile().list()).containsExactlyInAnyOrder("1", "2");
        assertThat(List.of(counters.writes.sum(), counters.bytesWritten.sum())).containsExactly(3L, 6L);
    }

    @Test
    void anInterruptBeforeTheLinkCreatesNothing() {
        LocalStore store = newStore();
        try {
            assertThatThrownBy(() -> store.putIfAbsentAfter(
                            Thread.currentThread()::interrupt, Runnable::run, "v/1", new byte[1]))
                    .isInstanceOf(StorageException.class);
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
        assertThat(store.resolve("v")).isEmptyDirectory();
    }

    @Test
    void tidyRemovesOnlyStalePartialWrites() throws IOException {
        LocalStore store = newStore();
        Path stale = store.reserve("data/a");
        Path fresh = store.reserve("data/b");
        Files.setLastModifiedTime(stale, FileTime.fromMillis(1_000));
        Files.setLastModifiedTime(fresh, FileTime.fromMillis(3_000));
        assertThat(names(store, "data")).isEmpty();

        store.tidy("", 2_000, path -> false);

        assertThat(stale).doesNotExist();
        Files.write(fresh, new byte[] {7});
        store.publish(fresh, "data/b");
        assertThat(store.read("data/b")).hasValue(new byte[] {7});
    }

    @Test
    void tidyKeepsANeededReservationAndWhatALibraryWritesBesideIt() throws IOException {
        LocalStore store = newStore();
        long day = Duration.ofDays(1).toMillis();
        Path needed = dated(store.reserve("data/deep/a"), 10 * day);
        Path abandoned = dated(store.reserve("data/deep/b"), 10 * day);
        Path beside = dated(Files.createFile(needed.resolveSibling(".tmpAb3xYz")), 10 * day);
        Path earlier = dated(Files.createFile(needed.resolveSibling(".tmpQr5sTu")), 8 * day);

        store.tidy("data", 20 * day, "data/deep/a"::equals);

        assertThat(List.of(needed, abandoned, beside, earlier))
                .filteredOn(Files::exists)
                .containsExactly(needed, beside);
        store.tidy("data", 20 * day, path -> false);
        assertThat(store.resolve("data")).doesNotExist();
    }

    private static Path dated(Path file, long millis) throws IOException {
        return Files.setLastModifiedTime(file, FileTime.fromMillis(millis));
    }

    @Test
    void putsSucceedThoughTheirHiddenFilesAreRemoved() {
        LocalStore store = newStore();
        byte[] content = new byte[1 << 20];
        CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
            for (int i = 0; i < 20; i++) {
                store.put("objects/" + i, content);
                assertThat(store.putIfAbsent("versions/" + i, content)).isEqualTo(PutResult.CREATED);
            }
        });
        for (int tidied = 0; tidied < 500 && !writer.isDone(); tidied++) {
            store.tidy("", Long.MAX_VALUE, path -> false);
        }
        writer.join();
        assertThat(names(store, "objects")).hasSize(20);
        assertThat(store.read("versions/0")).hasValue(content);
    }

    @Test
    void tidyKeepsALinkedDirectory() throws IOException {
        Path link =
                Files.createSymbolicLink(directory.resolve("link"), Files.createDirectory(directory.resolve("real")));
        LocalStore store = new LocalStore(link);
        store.put("a", new byte[1]);
        store.tidy("", Long.MAX_VALUE, path -> false);
        assertThat(store.read("a")).isPresent();
    }

    @Test
    void putsSucceedWhileTheirDirectoryIsBeingRemoved() {
        LocalStore store = newStore();
        CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
            for (int i = 0; i < 200; i++) {
                assertThat(store.putIfAbsent("jobs/j/receipts/r", new byte[1])).isEqualTo(PutResult.CREATED);
                store.delete(List.of("jobs/j/receipts/r"));
            }
        });
        while (!writer.isDone()) {
            store.tidy("jobs", 0, path -> false);
        }
        writer.join();
    }

    @Test
    void aFailedPutLeavesNothing() {
        LocalStore store = newStore();
        store.put("d/taken/child", new byte[1]);
        assertThatThrownBy(() -> store.put("d/taken", new byte[1])).isInstanceOf(StorageException.class);
        assertThat(store.resolve("d").toFile().list()).containsExactly("taken");
    }

    @Test
    void explainsALocationThatIsAFile() throws IOException {
        LocalStore store = new LocalStore(Files.createFile(directory.resolve("file")));
        assertThatThrownBy(() -> store.putIfAbsent("a/b", new byte[1]))
                .isInstanceOf(StorageException.class)
                .hasMessageContaining("is a file, not a directory");
    }

    @Test
    void explainsAFullDisk() {
        Exception full = new FileSystemException("/t/a", null, "No space left on device");
        assertThat(FileErrors.cannot("write", "/t/a", full))
                .hasMessage("Cannot write /t/a: the disk is full. Free some space and try again.");
    }
}
