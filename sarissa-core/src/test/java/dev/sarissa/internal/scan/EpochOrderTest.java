package dev.sarissa.internal.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.EpochOptions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EpochOrderTest {
    private static long[] places(EpochOrder order, EpochOptions options) {
        LongStream.Builder all = LongStream.builder();
        for (RankPlaces places = new RankPlaces(order, options); places.hasNext(); ) {
            all.add(places.next());
        }
        return all.build().toArray();
    }

    @Test
    void anEpochHasEachRowOnce() {
        SplittableRandom random = new SplittableRandom(1);
        for (int trial = 0; trial < 300; trial++) {
            int rows = trial < 10 ? trial : random.nextInt(1 << random.nextInt(1, 16));
            EpochOrder order =
                    new EpochOrder(rows, 1 + random.nextInt(1 << random.nextInt(8)), random.nextLong(), trial);
            assertThat(Arrays.equals(
                            LongStream.range(0, rows).map(order::rowAt).sorted().toArray(),
                            LongStream.range(0, rows).toArray()))
                    .as("trial %d", trial)
                    .isTrue();
        }
    }

    @Test
    void theRanksShareOutEachStepFromAnyStart() {
        SplittableRandom random = new SplittableRandom(2);
        for (int trial = 0; trial < 300; trial++) {
            int rows = random.nextInt(1, 5000);
            int batch = 1 + random.nextInt(1 << random.nextInt(10));
            int world = random.nextInt(10) == 0 ? 300 : random.nextInt(1, 9);
            long start = random.nextInt(rows);
            EpochOrder order = new EpochOrder(rows, 4, trial, 0);
            List<Long> seen = new ArrayList<>();
            for (int rank = 0; rank < world; rank++) {
                long[] places = places(
                        order, EpochOptions.of(0, batch).withRank(rank, world).withStart(start));
                for (int i = 0; i < places.length; i++) {
                    assertThat((places[i] - start) / ((long) batch * world)).isEqualTo(i / batch);
                    seen.add(places[i]);
                }
                assertThat(places).isSorted();
                assertThat((long) places.length).isBetween((rows - start) / world, (rows - start) / world + 1);
            }
            assertThat(seen.stream().sorted().toList())
                    .isEqualTo(LongStream.range(start, rows).boxed().toList());
        }
    }

    @ParameterizedTest
    @CsvSource({"8, 4, 1.0", "8, 256, 1.0", "3, 32, 1.15", "6, 100, 1.15", "7, 5, 1.8"})
    void aRankKeepsToItsShareOfTheLanes(int world, int batch, double mostTimesItsShare) {
        EpochOrder order = new EpochOrder(256 * 210 * 4, 210, 7, 0);
        long lanes = IntStream.range(0, world)
                .mapToLong(rank -> LongStream.of(
                                places(order, EpochOptions.of(0, batch).withRank(rank, world)))
                        .map(order::laneOf)
                        .distinct()
                        .count())
                .sum();
        assertThat((double) lanes / EpochOrder.LANES).isBetween(1.0, mostTimesItsShare);
    }

    /** A saved state would otherwise resume in another order, and repeat some rows and skip others. */
    @Test
    void theOrderOfASeedNeverChanges() {
        EpochOrder order = new EpochOrder(1_000_000_000_000L, 256, 42, 3);
        assertThat(LongStream.of(0, 1, 500_000_000_000L, 999_999_999_999L).map(order::rowAt))
                .containsExactly(176769371768L, 852774432243L, 871355718187L, 744901562913L);
    }
}
