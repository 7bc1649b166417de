package dev.sarissa;

import dev.sarissa.testing.api.Baseline;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class CompatibilityTest {
    @Test
    void theJavaApiKeepsWhatWasReleased() throws IOException {
        Baseline.checkJava("java-core", Session.class);
    }
}
