package dev.sarissa.internal.metadata.model;

import org.roaringbitmap.RoaringBitmap;

/** Loads the bitmaps behind row sets. */
public interface RowSets {
    /** The rows of a set. The bitmap may be shared, so callers must not change it. */
    RoaringBitmap load(RowSet rows);
}
