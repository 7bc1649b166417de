package dev.sarissa.server.internal.service;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class PartCutterTest {
    private final PartCutter cutter = new PartCutter(PartCutter.PART_ROWS, PartCutter.PART_BYTES);

    @Test
    void aFragmentIsCutByItsBytesOrItsRows() {
        cutter.add(0, 1000, 2L << 30);
        cutter.add(1, 1000, 1000);
        cutter.add(2, 1000, 1000);
        cutter.add(3, 3 << 20, 1000);

        assertThat(cutter.runs()).map(cutter::shares).containsExactly(8L, 1L, 3L);
    }

    @Test
    void aMillionFragmentsOfAnySizeAreCoveredOnceWithinTheLimit() {
        Random random = new Random(1);
        for (int id = 0; id < 1_000_000; id++) {
            cutter.add(id, 1L << random.nextInt(24), 1L << random.nextInt(36));
        }

        long next = 0;
        for (PartCutter.Run run : cutter.runs()) {
            assertThat(run.firstId()).isEqualTo(next);
            next = run.lastId() + 1;
        }
        assertThat(next).isEqualTo(1_000_000);
        assertThat(cutter.runs().stream().mapToLong(cutter::shares).sum()).isBetween(1024L, 4096L);
    }
}
