package dev.sarissa.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.InvalidInputException;
import dev.sarissa.StorageException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every store must do. */
public abstract class ObjectStoreContract {
    private static final int RACERS = 4;

    /** A new, empty store. */
    protected abstract ObjectStore newStore();

    /** Whether a listed name is a file that a test server keeps for itself while it takes a put. */
    protected boolean isServerScratch(String name) {
        return false;
    }

    @Test
    public void readsWhatWasPut() {
        ObjectStore store = newStore();
        byte[] content = {1, 2, 3, 4};
        store.put("a/b/c", content);
        content[0] = 9;
        store.read("a/b/c").orElseThrow()[1] = 9;

        assertThat(store.read("a/b/c")).hasValue(new byte[] {1, 2, 3, 4});
        assertThat(store.read("a/b/c", 1, 2)).containsExactly(2, 3);
        assertThat(store.size("a/b/c")).hasValue(4);
    }

    @Test
    public void holdsEmptyAndLargeObjects() {
        ObjectStore store = newStore();
        byte[] large = new byte[(3 << 20) + 1];
        new Random(1).nextBytes(large);
        store.put("empty", new byte[0]);
        store.put("large", large);

        assertThat(store.read("empty").orElseThrow()).isEmpty();
        assertThat(store.read("large").orElseThrow()).isEqualTo(large);
        assertThat(store.read("large", 5, large.length - 5)).isEqualTo(Arrays.copyOfRange(large, 5, large.length));
        ByteBuffer buffer = ByteBuffer.allocateDirect(large.length).position(7);
        store.read("large", 7, buffer);
        assertThat(buffer.hasRemaining()).isFalse();
        assertThat(buffer.position(7)).isEqualTo(ByteBuffer.wrap(large).position(7));
    }

    @Test
    public void reportsAbsence() {
        ObjectStore store = newStore();
        assertThat(store.read("a/b")).isEmpty();
        assertThat(store.size("a/b")).isEmpty();
        assertThat(names(store, "a")).isEmpty();
        assertThat(names(store, "")).isEmpty();
        assertThatThrownBy(() -> store.read("a/b", 0, 1))
                .isInstanceOf(StorageException.class)
                .hasMessageContaining("a/b");
    }

    @Test
    public void refusesARangePastTheEnd() {
        ObjectStore store = newStore();
        store.put("short", new byte[4]);
        assertThatThrownBy(() -> store.read("short", 2, 3))
                .isInstanceOf(StorageException.class)
                .hasMessageContaining("short");
    }

    @Test
    public void putReplacesAndConditionalPutDoesNot() {
        ObjectStore store = newStore();
        assertThat(store.putIfAbsent("v/7", new byte[] {1})).isEqualTo(PutResult.CREATED);
        assertThat(store.putIfAbsent("v/7", new byte[] {2})).isEqualTo(PutResult.EXISTS);
        assertThat(store.read("v/7")).hasValue(new byte[] {1});

        store.put("v/7", new byte[] {3});
        assertThat(store.read("v/7")).hasValue(new byte[] {3});
    }

    @Test
    public void deletedPathsAreFreeAgain() {
        ObjectStore store = newStore();
        store.put("d/1", new byte[1]);
        store.put("d/2", new byte[1]);
        store.delete(List.of("d/1", "d/absent", "absent/too"));

        assertThat(names(store, "d")).containsExactly("2");
        assertThat(store.putIfAbsent("d/1", new byte[1])).isEqualTo(PutResult.CREATED);
    }

    @Test
    public void listsOneLevel() {
        ObjectStore store = newStore();
        List.of("top", "d/a", "d/sub/1", "d/sub/deep/2", "d/sub.x", "d/sub0", "d0", "d.x/y", "d/語 #%?'")
                .forEach(path -> store.put(path, new byte[1]));

        assertThat(names(store, "d")).containsExactlyInAnyOrder("a", "sub/", "sub.x", "sub0", "語 #%?'");
        assertThat(names(store, "d/sub/")).containsExactlyInAnyOrder("1", "deep/");
        assertThat(names(store, "")).containsExactlyInAnyOrder("top", "d/", "d0", "d.x/");
    }

    @Test
    public void aListingGivesTrueSizesOrNone() {
        ObjectStore store = newStore();
        store.put("d/a", new byte[3]);
        store.put("d/empty", new byte[0]);
        store.put("d/sub/b", new byte[5]);

        try (Stream<ListedName> listing = store.listWithSizes("d")) {
            List<ListedName> entries = listing.toList();
            assertThat(entries).extracting(ListedName::name).containsExactlyInAnyOrder("a", "empty", "sub/");
            assertThat(entries)
                    .filteredOn(entry -> entry.size().isPresent())
                    .isSubsetOf(new ListedName("a", OptionalLong.of(3)), new ListedName("empty", OptionalLong.of(0)));
        }
    }

    @Test
    public void canDeleteWhileListing() {
        ObjectStore store = newStore();
        IntStream.range(0, 40).forEach(i -> store.put("d/" + i, new byte[1]));
        try (Stream<String> names = store.list("d")) {
            names.forEach(name -> store.delete(List.of("d/" + name)));
        }
        assertThat(names(store, "d")).isEmpty();
    }

    @Test
    public void tidyRemovesOnlyWhatIsEmpty() {
        ObjectStore store = newStore();
        store.put("jobs/kept/1", new byte[1]);
        store.put("jobs/gone/deep/1", new byte[1]);
        store.delete(List.of("jobs/gone/deep/1"));
        store.tidy("jobs", Long.MAX_VALUE, path -> false);
        store.tidy("absent", Long.MAX_VALUE, path -> false);

        assertThat(names(store, "jobs")).containsExactly("kept/");
        assertThat(store.read("jobs/kept/1")).isPresent();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "/a", "../a", "a/../../b", "a//b", "a/", "./a", "a/.tmp1", "a\0"})
    public void refusesPathsThatAreNotPlainlyInside(String path) {
        ObjectStore store = newStore();
        assertThatThrownBy(() -> store.put(path, new byte[1])).isInstanceOf(InvalidInputException.class);
        assertThatThrownBy(() -> store.read(path)).isInstanceOf(InvalidInputException.class);
        assertThatThrownBy(() -> store.delete(List.of(path))).isInstanceOf(InvalidInputException.class);
    }

    @Test
    public void oneOfRacingPutsWins() throws Exception {
        ObjectStore store = newStore();
        ExecutorService threads = Executors.newFixedThreadPool(RACERS);
        try {
            for (int round = 0; round < 30; round++) {
                String path = "race/" + round + "/key";
                CyclicBarrier start = new CyclicBarrier(RACERS);
                List<Future<PutResult>> racing = IntStream.range(0, RACERS)
                        .mapToObj(racer -> threads.submit(() -> {
                            start.await();
                            return store.putIfAbsent(path, new byte[] {(byte) racer});
                        }))
                        .toList();
                List<PutResult> results = new ArrayList<>();
                for (Future<PutResult> result : racing) {
                    results.add(result.get());
                }
                assertThat(results).containsOnlyOnce(PutResult.CREATED);
                assertThat(store.read(path)).hasValue(new byte[] {(byte) results.indexOf(PutResult.CREATED)});
            }
        } finally {
            threads.shutdownNow();
        }
    }

    @Test
    public void nobodySeesAPartialWrite() {
        ObjectStore store = newStore();
        store.put("d/key", new byte[100_000]);
        CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
            for (int i = 1; i < 30; i++) {
                byte[] content = new byte[100_000];
                Arrays.fill(content, (byte) i);
                store.put("d/key", content);
            }
        });
        do {
            byte[] seen = store.read("d/key").orElseThrow();
            assertThat(seen).hasSize(100_000).endsWith(seen[0]);
            assertThat(names(store, "d"))
                    .filteredOn(name -> !isServerScratch(name))
                    .containsOnly("key");
        } while (!writer.isDone());
        writer.join();
    }

    protected static List<String> names(ObjectStore store, String directory) {
        try (Stream<String> names = store.list(directory)) {
            return names.toList();
        }
    }
}
