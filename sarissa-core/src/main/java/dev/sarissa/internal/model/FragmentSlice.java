package dev.sarissa.internal.model;

import java.io.Serializable;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/**
 * All that is needed to read some columns of a fragment, with no further look at a manifest.
 *
 * @param rows the fragment's physical rows
 * @param hidden the rows to leave out, such as deleted ones
 * @param layers for each column asked for, the values that cover it, oldest first. A cell comes from the last layer
 *     that covers its row. A row that none covers is null, except in {@link Column#ROW_ID} and {@link
 *     Column#ROW_ADDRESS}, where it is the row's address
 */
public record FragmentSlice(long fragmentId, int rows, RowSet hidden, List<List<Values>> layers)
        implements Serializable {
    /** The same slice with all but these rows hidden. */
    public FragmentSlice showing(RoaringBitmap visible) {
        return new FragmentSlice(fragmentId, rows, RowSet.of(RoaringBitmap.flip(visible, 0L, rows)), layers);
    }

    public int visibleRows() {
        return rows - hidden.count();
    }
}
