package dev.sarissa.server;

import static dev.sarissa.server.Served.json;
import static dev.sarissa.server.Served.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.arrow.flight.FlightDescriptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlanPartsTest {
    private static final Map<String, Object> TABLE = Map.of("table", "t");

    @Test
    void aFragmentOfManyBytesHasSeveralEndpoints(@TempDir Path root) throws Exception {
        try (Served served = new Served(root)) {
            served.put(with(TABLE, "op", "create"), served.batch("id", 7, 0));

            assertThat(served.client
                            .getInfo(FlightDescriptor.command(json(with(TABLE, "part_bytes", 1))))
                            .getEndpoints())
                    .as("one for each row, and no more")
                    .hasSize(7);
            for (List<Long> share : List.of(List.of(2L, 2L), List.of(-1L, 2L), List.of(0L), List.of(0L, 1L << 40))) {
                assertThatThrownBy(() -> served.get(with(TABLE, "fragments", List.of(0, 0), "share", share)))
                        .hasMessageContaining("share");
            }
        }
    }
}
