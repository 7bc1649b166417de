package dev.sarissa;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.testing.api.Baseline;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class CoreCompatibilityTest {
    @Test
    void theJavaApiKeepsWhatWasReleased() throws IOException {
        Baseline.checkJava("java-core", Session.class);
    }

    /** The compiler copies these into the programs that use them. */
    @Test
    void constantsKeepTheirValues() {
        assertThat(Scan.ROW_ID).isEqualTo("_rowid");
        assertThat(Scan.ROW_ADDRESS).isEqualTo("_rowaddr");
        assertThat(RowMap.DELETED).isEqualTo(-1);
    }
}
