package dev.sarissa.internal.metadata.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

class FragmentSliceTest {
    private static final int ROWS = 150_000;
    private static final RowSets IN_MEMORY =
            rows -> rows instanceof RowSet.Range range ? range.bitmap() : ((RowSet.Inline) rows).rows();

    @ParameterizedTest
    @ValueSource(doubles = {0, 0.00001, 0.001, 0.49, 0.51, 0.9999, 1})
    void listsTheFewerRowsAndGivesBoth(double share) {
        Random random = new Random(1);
        RoaringBitmap shown = new RoaringBitmap();
        RoaringBitmap hidden = new RoaringBitmap();
        for (int row = 0; row < ROWS; row++) {
            (random.nextDouble() < share ? shown : hidden).add(row);
        }
        RoaringBitmap given = shown.clone();
        FragmentSlice slice = new FragmentSlice(0, ROWS, RowSet.EMPTY, List.of()).showing(given);
        given.clear();
        slice.visible(IN_MEMORY).clear();

        assertThat(slice.listed().count()).isEqualTo(Math.min(shown.getCardinality(), hidden.getCardinality()));
        assertThat(slice.visibleRows()).isEqualTo(shown.getCardinality());
        assertThat(slice.visible(IN_MEMORY).toArray()).isEqualTo(shown.toArray());
        assertThat(IN_MEMORY.load(slice.hidden()).toArray()).isEqualTo(hidden.toArray());
    }
}
