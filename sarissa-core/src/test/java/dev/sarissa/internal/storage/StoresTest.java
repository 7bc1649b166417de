package dev.sarissa.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.InvalidInputException;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.StoreProvider;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoresTest {
    private final Stores stores = new Stores(Map.of("region", "north"));

    @Test
    void aPlainPathIsTakenAsItIs(@TempDir Path directory) {
        Path table = directory.resolve("a b#c%20?'\"語:d");
        assertThat(stores.open(table + "/x/../").location()).isEqualTo(table.toString());
        assertThat(stores.open(table.toUri().toString()).location()).isEqualTo(table.toString());
        assertThat(stores.open("file:/t/語").location()).isEqualTo("/t/語");
        assertThat(stores.open("t").location())
                .isEqualTo(Path.of("t").toAbsolutePath().toString());
    }

    @Test
    void aMemoryStoreBelongsToItsSession() {
        stores.open("memory://t").put("a", new byte[1]);
        assertThat(stores.open("memory://t/").read("a")).isPresent();
        assertThat(stores.open("memory://other").read("a")).isEmpty();
        assertThat(new Stores(Map.of()).open("memory://t").read("a")).isEmpty();
    }

    @Test
    void aProviderGetsThePropertiesAndIsClosedOnce() {
        assertThat(stores.open("SAMPLE://bucket/t/").location()).isEqualTo("sample://bucket/t in north");
        stores.open("sample://bucket/u");
        int before = SampleProvider.CLOSES.get();
        stores.close();
        assertThat(SampleProvider.CLOSES).hasValue(before + 1);
    }

    @Test
    void anUnknownSchemeIsNamedWithoutTheRestOfTheUri() {
        assertThatThrownBy(() -> stores.open("nothing://user:secret@bucket/t"))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll("'nothing://'", "file, memory")
                .hasMessageNotContaining("secret");
        assertThatThrownBy(() -> stores.open("grpc://127.0.0.1:1/t")).hasMessageContaining("do not talk to a server");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "memory://", "file://relative/t", "file:///a b", "file:///a?b", "a\0b"})
    void refusesMalformedLocations(String location) {
        assertThatThrownBy(() -> stores.open(location)).isInstanceOf(InvalidInputException.class);
    }

    public static final class SampleProvider implements StoreProvider {
        static final AtomicInteger CLOSES = new AtomicInteger();

        @Override
        public String scheme() {
            return "sample";
        }

        @Override
        public ObjectStore open(String location, Map<String, String> properties) {
            return new MemoryStore(location + " in " + properties.get("region"));
        }

        @Override
        public void close() {
            CLOSES.incrementAndGet();
        }
    }
}
