package dev.sarissa.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.IoStats;
import dev.sarissa.StorageException;
import dev.sarissa.internal.storage.Faults.Fault;
import dev.sarissa.internal.storage.Faults.Operation;
import dev.sarissa.spi.ListedName;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.ObjectStoreContract;
import dev.sarissa.spi.PutResult;
import dev.sarissa.testing.DistantStore;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoreWrappersTest extends ObjectStoreContract {
    private static final byte[] ONE = {1};

    private final MemoryStore memory = new MemoryStore("memory://test");

    @Override
    protected ObjectStore newStore() {
        return wrap(memory);
    }

    private static ObjectStore wrap(ObjectStore store) {
        ObjectStore faultless = new FaultyStore(store, (operation, path) -> Fault.NONE);
        return new CountingStore(new DistantStore(faultless), new IoCounters());
    }

    @Test
    void findsTheLocalStoreBeneath(@TempDir Path directory) {
        LocalStore local = new LocalStore(directory);
        assertThat(LocalStore.beneath(wrap(local))).containsSame(local);
        assertThat(wrap(local).location()).isEqualTo(directory.toString());
        assertThat(LocalStore.beneath(wrap(memory))).isEmpty();
    }

    @Test
    void countsEveryRequest() {
        IoCounters counters = new IoCounters();
        ObjectStore store = new CountingStore(memory, counters);
        store.put("a", new byte[10]);
        store.putIfAbsent("a", new byte[5]);
        store.read("a");
        store.read("absent");
        store.read("a", 0, 3);
        store.size("a");
        names(store, "");
        store.delete(List.of("a", "b"));

        assertThat(counters.snapshot()).isEqualTo(new IoStats(4, 1, 2, 2, 13, 15));
    }

    @Test
    void aFailedCallHasNoEffect() {
        FaultyStore store = new FaultyStore(memory, (operation, path) -> Fault.FAIL);
        assertThatThrownBy(() -> store.putIfAbsent("a", ONE)).isInstanceOf(StorageException.class);
        assertThatThrownBy(() -> store.put("a", ONE)).isInstanceOf(StorageException.class);
        assertThatThrownBy(() -> store.read("a")).isInstanceOf(StorageException.class);
        assertThat(store.deliverLate()).isFalse();
        assertThat(memory.read("a")).isEmpty();
    }

    @Test
    void aLostReplyHidesItsEffect() {
        FaultyStore store = new FaultyStore(memory, (operation, path) -> Fault.LOST_REPLY);
        assertThat(store.putIfAbsent("a", ONE)).isEqualTo(PutResult.UNKNOWN);
        assertThatThrownBy(() -> store.put("b", ONE)).isInstanceOf(StorageException.class);
        assertThat(names(memory, "")).containsExactly("a", "b");
    }

    @Test
    void aLatePutArrivesWhenToldAndStaysConditional() {
        FaultyStore store = new FaultyStore(memory, (operation, path) -> Fault.LATE);
        assertThat(store.putIfAbsent("a", ONE)).isEqualTo(PutResult.UNKNOWN);
        assertThat(store.putIfAbsent("a", new byte[] {2})).isEqualTo(PutResult.UNKNOWN);
        assertThat(memory.read("a")).isEmpty();

        assertThat(store.deliverLate()).isTrue();
        assertThat(store.deliverLate()).isTrue();
        assertThat(memory.read("a")).hasValue(ONE);
    }

    @Test
    void aBulkDeleteCanFailInPart() {
        memory.put("a", ONE);
        memory.put("b", ONE);
        ObjectStore store = new FaultyStore(
                memory,
                (operation, path) -> operation == Operation.DELETE && path.equals("b") ? Fault.FAIL : Fault.NONE);
        assertThatThrownBy(() -> store.delete(List.of("a", "b"))).isInstanceOf(StorageException.class);
        assertThat(names(store, "")).containsExactly("b");
    }

    @Test
    void theSizesOfAListingPassThroughAsOneRequest() {
        ListedName sized = new ListedName("a", OptionalLong.of(7));
        ObjectStore sizing = new StoreWrapper() {
            @Override
            public ObjectStore delegate() {
                return memory;
            }

            @Override
            public Stream<ListedName> listWithSizes(String directory) {
                return Stream.of(sized);
            }
        };
        IoCounters counters = new IoCounters();
        assertThat(new CountingStore(wrap(sizing), counters).listWithSizes("")).containsExactly(sized);
        assertThat(counters.snapshot()).isEqualTo(new IoStats(0, 1, 0, 0, 0, 0));
    }
}
