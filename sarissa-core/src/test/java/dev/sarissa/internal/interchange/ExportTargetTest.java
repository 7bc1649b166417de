package dev.sarissa.internal.interchange;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.UnsupportedFeatureException;
import dev.sarissa.internal.storage.Faults;
import dev.sarissa.internal.storage.FaultyStore;
import dev.sarissa.internal.storage.MemoryStore;
import dev.sarissa.internal.storage.runtime.Environment;
import dev.sarissa.internal.storage.runtime.SystemEnvironment;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.PutResult;
import dev.sarissa.testing.DistantStore;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExportTargetTest {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aStoreThatRejectsOrIgnoresConditionsKeepsTheFirstManifest(boolean rejects) {
        ObjectStore strict = new FaultyStore(new MemoryStore("memory://dataset"), (operation, path) -> {
            if (operation == Faults.Operation.PUT_IF_ABSENT) {
                throw new UnsupportedFeatureException("There is no conditional put.");
            }
            return Faults.Fault.NONE;
        });
        ObjectStore store = new DistantStore(strict, strict.location(), rejects);
        ExportTarget target = new ExportTarget(store, null, store, 1, true, null);
        try (Environment environment = new SystemEnvironment(1)) {
            assertThat(target.commit(new byte[] {1}, environment)).isEqualTo(PutResult.CREATED);
            assertThat(target.commit(new byte[] {2}, environment)).isEqualTo(PutResult.EXISTS);
        }
        assertThat(store.read(ManifestFile.path(1, true)).orElseThrow()).containsExactly(1);
    }
}
