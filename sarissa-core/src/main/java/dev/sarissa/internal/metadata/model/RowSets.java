package dev.sarissa.internal.metadata.model;

import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** Loads the bitmaps behind row sets. */
public interface RowSets {
    /** The rows of a set. The bitmap may be shared, so callers must not change it. */
    RoaringBitmap load(RowSet rows);

    /** The rows that have a value in any of a column's layers, as a new bitmap. */
    default RoaringBitmap written(List<Values> layers) {
        RoaringBitmap rows = new RoaringBitmap();
        layers.forEach(layer -> rows.or(load(layer.rows())));
        return rows;
    }
}
