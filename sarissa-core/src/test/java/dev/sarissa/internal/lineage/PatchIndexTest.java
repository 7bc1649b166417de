package dev.sarissa.internal.lineage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.RowSets;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;

class PatchIndexTest {
    @Test
    void findsExactlyThePatchesThatShareARow() {
        Random random = new Random(5);
        Supplier<RoaringBitmap> rows = () -> {
            int start = random.nextInt(1000);
            return RoaringBitmap.bitmapOfUnordered(
                    random.ints(5, start, start + 1 + random.nextInt(random.nextBoolean() ? 8 : 900))
                            .toArray());
        };
        for (int size = 0; size < 60; size++) {
            List<Patch> patches = IntStream.range(0, size)
                    .mapToObj(stamp -> Patch.keep(stamp, 1, new RowSet.Inline(rows.get())))
                    .toList();
            RowSets inline = set -> ((RowSet.Inline) set).rows();
            PatchIndex index = new PatchIndex(patches.stream(), inline);
            Stream.generate(rows)
                    .limit(50)
                    .forEach(wanted -> assertThat(index.touching(wanted))
                            .extracting(CellWrite::patch)
                            .containsExactlyInAnyOrderElementsOf(patches.stream()
                                    .filter(patch -> RoaringBitmap.intersects(inline.load(patch.rows()), wanted))
                                    .toList()));
        }
    }
}
