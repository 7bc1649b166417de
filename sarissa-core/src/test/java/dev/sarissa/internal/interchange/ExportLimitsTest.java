package dev.sarissa.internal.interchange;

import dev.sarissa.testing.LimitsPage;
import org.junit.jupiter.api.Test;

/** The limit of docs/limits.md that would take an export of thirty million files to reach. */
class ExportLimitsTest {
    @Test
    void manifest() {
        long max = LimitsPage.value("Exported manifest");
        Export.checkManifestSize(max);
        LimitsPage.assertRefused("too many files", () -> Export.checkManifestSize(max + 1));
    }
}
