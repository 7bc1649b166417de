package dev.sarissa.internal.metadata.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;

class RanksTest {
    @Test
    void agreesWithArrays() {
        for (long seed = 0; seed < 150; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            RoaringBitmap from = set(random);
            RoaringBitmap to = set(random);
            int size = Math.min(from.getCardinality(), to.getCardinality());
            from = from.limit(size);
            to = to.limit(size);
            RoaringBitmap rows = set(random);
            int[] sources = from.toArray();
            int[] targets = to.toArray();
            int[] positions = IntStream.range(0, size)
                    .filter(k -> rows.contains(sources[k]))
                    .toArray();
            int[] expected = Arrays.stream(positions).map(k -> targets[k]).toArray();

            assertThat(Ranks.rank(from, rows).toArray()).as("seed %d", seed).isEqualTo(positions);
            assertThat(Ranks.select(to, RoaringBitmap.bitmapOf(positions)).toArray())
                    .as("seed %d", seed)
                    .isEqualTo(expected);
            assertThat(Ranks.translate(rows, from, to).toArray())
                    .as("seed %d", seed)
                    .isEqualTo(expected);
            assertThat(from.toArray()).isEqualTo(sources);
            assertThat(to.toArray()).isEqualTo(targets);
        }
    }

    @Test
    void handlesEmptySetsAndTheLastRow() {
        RoaringBitmap empty = new RoaringBitmap();
        RoaringBitmap set = RoaringBitmap.bitmapOf(0, 70_000, Integer.MAX_VALUE - 1);
        assertThat(Ranks.translate(set, empty, empty).toArray()).isEmpty();
        assertThat(Ranks.translate(empty, set, set).toArray()).isEmpty();
        assertThat(Ranks.rank(set, RoaringBitmap.bitmapOf(0, 5, Integer.MAX_VALUE - 1))
                        .toArray())
                .containsExactly(0, 2);
        assertThat(Ranks.select(set, RoaringBitmap.bitmapOf(0, 2)).toArray()).containsExactly(0, Integer.MAX_VALUE - 1);
    }

    /** A run, a sparse set, a dense one or a run with holes, across several of Roaring's containers. */
    private static RoaringBitmap set(SplittableRandom random) {
        int start = random.nextBoolean() ? 0 : random.nextInt(100_000);
        int end = start + 1 + random.nextInt(200_000);
        RoaringBitmap scattered = new RoaringBitmap();
        random.ints(1 << random.nextInt(17), start, end).forEach(scattered::add);
        RoaringBitmap run = RoaringBitmap.bitmapOfRange(start, end);
        return switch (random.nextInt(4)) {
            case 0 -> run;
            case 1 -> RoaringBitmap.andNot(run, scattered);
            default -> scattered;
        };
    }
}
