package dev.sarissa.internal.file.lance;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ComputedTablesTest {
    @Test
    void aNewTableIsKeptHoweverOftenOthersWereUsed() {
        ComputedTables tables = new ComputedTables(25_000);
        tables.put("first", new byte[10_000]);
        tables.put("second", new byte[10_000]);
        for (int i = 0; i < 20; i++) {
            assertThat(tables.get("second")).isNotNull();
            assertThat(tables.get("first")).isNotNull();
        }

        tables.put("third", new byte[10_000]);
        assertThat(tables.get("second")).isNull();
        assertThat(tables.get("first")).isNotNull();
        assertThat(tables.get("third")).isNotNull();

        tables.put("huge", new byte[30_000]);
        assertThat(tables.get("huge")).isNotNull();
        assertThat(tables.get("third")).isNull();
    }
}
