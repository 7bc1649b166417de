package dev.sarissa.internal.metadata.model;

import java.io.Serializable;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/**
 * All that is needed to read some columns of a fragment, with no further look at a manifest.
 *
 * @param rows the fragment's physical rows
 * @param listed the rows to leave out, such as deleted ones; or, with {@code listsVisible}, the only rows to show. So a
 *     few rows of a large fragment cost little
 * @param layers for each column asked for, the values that cover it, oldest first. A cell comes from the last layer
 *     that covers its row. A row that none covers is null, except in {@link Column#ROW_ID} and {@link
 *     Column#ROW_ADDRESS}, where it is the row's address
 */
public record FragmentSlice(long fragmentId, int rows, RowSet listed, boolean listsVisible, List<List<Values>> layers)
        implements Serializable {
    public FragmentSlice(long fragmentId, int rows, RowSet hidden, List<List<Values>> layers) {
        this(fragmentId, rows, hidden, false, layers);
    }

    /** The same slice with all but these rows hidden. */
    public FragmentSlice showing(RoaringBitmap visible) {
        return visible.getCardinality() <= rows / 2
                ? new FragmentSlice(fragmentId, rows, RowSet.of(visible.clone()), true, layers)
                : new FragmentSlice(fragmentId, rows, RowSet.of(others(visible)), layers);
    }

    public int visibleRows() {
        return listsVisible ? listed.count() : rows - listed.count();
    }

    /** The rows that it shows, in a bitmap that is the caller's to change. */
    public RoaringBitmap visible(RowSets rowSets) {
        if (listsVisible) {
            return shown().clone();
        }
        return listed.count() == 0 ? RoaringBitmap.bitmapOfRange(0, rows) : others(rowSets.load(listed));
    }

    public RowSet hidden() {
        return listsVisible ? RowSet.of(others(shown())) : listed;
    }

    /** Visible rows are only ever listed in memory. */
    private RoaringBitmap shown() {
        return listed instanceof RowSet.Range range ? range.bitmap() : ((RowSet.Inline) listed).rows();
    }

    /** Unlike a flip, this keeps long runs as runs. */
    private RoaringBitmap others(RoaringBitmap some) {
        return RoaringBitmap.andNot(RoaringBitmap.bitmapOfRange(0, rows), some);
    }
}
